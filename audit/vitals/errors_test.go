package vitals_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

type refusing struct{}

func (refusing) RoundTrip(r *http.Request) (*http.Response, error) {
	return nil, &url.Error{Op: "Post", URL: r.URL.String(), Err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}
}

func TestErrorsKeepTheirCause(t *testing.T) {
	onCrawl(t, origin, Tree(1, 1), func(f fixture) {
		_, _, err := f.measure(fail(503, "down for "+key), vitals.Options{})
		failure, _ := errors.AsType[*sitewalk.APIError](err)
		equal(f.T, &sitewalk.APIError{Problem: "the CrUX API is failing", Status: 503, Message: "down for ***"}, failure)

		survey, _, err := f.measure(silence, vitals.Options{})
		equal(f.T, true, errors.Is(err, context.DeadlineExceeded))
		equal(f.T, true, strings.HasPrefix(survey.Unknown, "the CrUX API did not answer"))

		client, err := vitals.New(vitals.Config{Key: key, Transport: refusing{}})
		f.must(err)
		_, err = client.Measure(f.Context(), f.store, f.crawl)
		request, _ := errors.AsType[*url.Error](err)
		equal(f.T, true, errors.Is(err, syscall.ECONNREFUSED))
		equal(f.T, true, strings.Contains(fmt.Sprint(request), `?key=***"`))
	})
}
