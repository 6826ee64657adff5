package fetch

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// statusShopifyThrottled is what Shopify sends in place of 429.
const statusShopifyThrottled = 430

// Succeeded reports whether the status is 2xx and the body is the one asked for.
func (r *Response) Succeeded() bool { return r.Status/100 == 2 && !r.Challenged }

// MeansGone reports whether a status says that there is nothing at a URL.
func MeansGone(status int) bool { return status == http.StatusNotFound || status == http.StatusGone }

// Gone reports whether the server itself said so, and no firewall.
func (r *Response) Gone() bool { return MeansGone(r.Status) && !r.Challenged }

// Throttled reports whether the server asked the crawler to slow down.
func (r *Response) Throttled() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == statusShopifyThrottled ||
		r.Status == http.StatusServiceUnavailable && r.Header.Get("Retry-After") != ""
}

// Redirected reports whether the response is a redirect, valid or not.
func (r *Response) Redirected() bool {
	switch r.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return !r.Challenged
	}
	return false
}

// IsTemporaryRedirect reports whether a status redirects only for now.
func IsTemporaryRedirect(status int) bool {
	return status == http.StatusFound || status == http.StatusSeeOther || status == http.StatusTemporaryRedirect
}

// RedirectsForNow reports whether any of a page's redirects is temporary.
func RedirectsForNow(page *storage.Page) bool {
	isTemporary := func(hop storage.Hop) bool { return IsTemporaryRedirect(hop.Status) }
	return IsTemporaryRedirect(page.Status) || slices.ContainsFunc(page.Redirects, isTemporary)
}

// Location returns where a redirect from the URL leads.
func (r *Response) Location(from string) (urls.Target, *Failure) {
	location := r.Header.Get("Location")
	if location == "" {
		return urls.Target{}, Failf(storage.ReasonBadRedirect, "HTTP %d without a Location", r.Status)
	}
	if next, err := urls.NewBase(from).Resolve(location); err == nil && next.Web {
		return next, nil
	}
	if strings.Contains(location, "//") {
		location = urls.Redact(location)
	}
	return urls.Target{}, Failf(storage.ReasonBadRedirect, "redirects to %q, which is not a web address", location)
}

// Problem returns why a response that is not a redirect has no usable body, or nil.
func (r *Response) Problem() *Failure {
	status := StatusLine(r.Status)
	switch {
	case r.Failure != nil:
		return r.Failure
	case r.Challenged:
		return Failf(storage.ReasonChallenge, "a firewall answered with a bot challenge (%s)", status)
	case r.Throttled():
		return Failf(storage.ReasonThrottled, "the server throttled the crawler (%s)", status)
	case r.Status >= 500:
		return Failf(storage.ReasonServerError, "%s", status)
	case r.Status >= 400:
		return Failf(storage.ReasonClientError, "%s", status)
	case !r.Succeeded():
		return Failf(storage.ReasonBadResponse, "unexpected %s", status)
	}
	return nil
}

// StatusLine writes a status as "HTTP 404 Not Found".
func StatusLine(status int) string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))
}

// RetryAfter returns how long the server asked the crawler to wait, or 0.
func (r *Response) RetryAfter() time.Duration {
	wait, _ := RetryAfter(r.Header, r.Started)
	return wait
}

// ContentType returns a response's media type in lower case, or "" if it names none, and
// the parameters that follow it. Of several types the last counts, as in a browser, but
// repeating a type does not lose its charset.
func ContentType(header http.Header) (kind, parameters string) {
	var after []string
	for _, line := range header["Content-Type"] {
		for value := range strings.SplitSeq(line, ",") {
			value = strings.TrimSpace(value)
			end := strings.IndexAny(value+";", "; \t")
			name, rest := strings.ToLower(value[:end]), value[end:]
			switch {
			case strings.Contains(name, "="), !strings.Contains(name, "/"):
				after = append(after, value) // A comma or nothing was written for the semicolon.
			case name == "*/*", name == "unknown/unknown", name == "application/unknown":
			case name != kind || rest != "":
				kind = name
				after = append(after[:0], rest)
			}
		}
	}
	return textutil.Truncate(textutil.Storable(kind), maxDetail), strings.Join(after, " ")
}

// Follow fetches a file that is not a page, through up to limit redirects, and returns where it ended. The error is get's.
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
