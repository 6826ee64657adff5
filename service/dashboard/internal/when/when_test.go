package when

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestTimesAreRoundedToOneUnit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for until, want := range map[time.Duration]string{
			0: "just now", time.Second: "in a moment", -90 * time.Second: "2 minutes ago", -3590 * time.Second: "1 hour ago",
			Day - time.Minute: "in 1 day", 7*Day - time.Hour: "in 7 days",
		} {
			if got := Relative(time.Now().Add(until)); got != want {
				t.Errorf("%v is %q, want %q", until, got, want)
			}
		}
	})
}

func TestDurationsHaveTwoUnitsAtMost(t *testing.T) {
	for d, want := range map[time.Duration]string{
		time.Millisecond: "under 1 s", 59 * time.Second: "59 s", 61 * time.Second: "1 min 1 s", 125 * time.Minute: "2 h 5 min",
	} {
		if got := Duration(d); got != want {
			t.Errorf("%v is %q, want %q", d, got, want)
		}
	}
}
