package fetch

import (
	"math"
	"net/http"
	"testing"
	"time"
)

func TestRetryAfterReadsSecondsAndDates(t *testing.T) {
	now := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		value, date string
		want        time.Duration
		asked       bool
	}{
		{"0", "", 0, true},
		{" 7 ", "", 7 * time.Second, true},
		{"99999999999999999999", "", math.MaxUint32 * time.Second, true},
		{"Sat, 01 Jan 2000 00:00:30 GMT", "", 30 * time.Second, true},
		{"Saturday, 01-Jan-00 00:00:30 GMT", "junk", 30 * time.Second, true},
		{"Sat Jan  1 00:00:30 2000", "", 30 * time.Second, true},
		{"Sat, 01 Jan 2000 05:00:30 GMT", "Sat, 01 Jan 2000 05:00:20 GMT", 10 * time.Second, true},
		{"Fri, 31 Dec 1999 00:00:00 GMT", "", 0, false},
		{"", "", 0, false},
		{"-5", "", 0, false},
		{"soon", "", 0, false},
	} {
		got, asked := RetryAfter(http.Header{"Retry-After": {test.value}, "Date": {test.date}}, now)
		if got != test.want || asked != test.asked {
			t.Errorf("%q on %q: got %v, %t; want %v, %t", test.value, test.date, got, asked, test.want, test.asked)
		}
	}
}
