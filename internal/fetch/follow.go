package fetch

import (
	"context"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Follow fetches a file that is not a page, calling get for the request and for each
// of up to limit redirects. It returns where it ended, with that URL's status and
// problem. The error is get's.
func Follow(
	ctx context.Context, req Request, limit int, get func(context.Context, Request) (*Response, error),
) (final string, status int, failure *Failure, err error) {
	for hops := 0; ; hops++ {
		resp, err := get(ctx, req)
		if err != nil {
			return "", 0, nil, err
		}
		if resp.Failure != nil || !resp.Redirected() {
			return req.URL, resp.Status, resp.Problem(), nil
		}
		next, failure := resp.Location(req.URL)
		if failure == nil && hops == limit {
			failure = TooManyRedirects(limit)
		}
		if failure != nil {
			return req.URL, resp.Status, failure, nil
		}
		req.URL = next.URL
		req.Exact = next.Exact
		req.Cookies = resp.Cookies
	}
}

// TooManyRedirects is the failure of a chain that is longer than the limit.
func TooManyRedirects(limit int) *Failure {
	return Failf(storage.ReasonTooManyRedirects, "more than %d redirects", limit)
}
