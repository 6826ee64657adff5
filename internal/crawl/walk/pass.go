package walk

import (
	"context"
	"net/http"
	"path"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Pass is the cookies that a visitor is given on the way to the start page. It is shown only where one is turned back.
type Pass struct {
	Cookies *fetch.Cookies
	// entrance is the start URL and where it led.
	entrance []string
}

// NewPass returns the pass that a start URL's records give.
func NewPass(records []*record.Record) Pass {
	var pass Pass
	for _, hop := range records {
		pass.entrance = append(pass.entrance, hop.Page.URL)
		pass.Cookies = pass.Cookies.And(hop.Cookies)
	}
	return pass
}

// IsRefusal reports whether an answer may be for want of a cookie. A URL with a secret in it may repeat one.
func IsRefusal(status int, reason storage.Reason) bool {
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	return denied && reason == storage.ReasonClientError || reason == storage.ReasonSecretInURL
}

// welcome is how far a request got.
type welcome int

const (
	refused welcome = iota
	sentAway
	answered
)

func (p Pass) welcome(answer *record.Record) welcome {
	page, location := &answer.Page, answer.Location.URL
	isPermanent := page.Status == http.StatusMovedPermanently || page.Status == http.StatusPermanentRedirect
	switch {
	case IsRefusal(page.Status, page.Reason):
		return refused
	case location != "" && (!isPermanent || p.isGate(location)):
		return sentAway
	}
	return answered
}

var gateWords = setOf("cookie cookies nocookie nocookies consent gate agegate age verify disclaimer session login signin welcome splash")

// isGate reports whether a URL is one to which visitors are sent back, even by a redirect that claims to be permanent.
func (p Pass) isGate(url string) bool {
	name := parsePhrase(path.Base(urls.Path(url)))
	return urls.Path(url) == "/" || slices.Contains(p.entrance, url) || len(name.words) <= 3 && name.has(gateWords)
}

// Visit requests a URL without following a redirect. If that carried no cookies and is turned back, and gets further with
// the pass, the second answer stands.
func (w *Walker) Visit(ctx context.Context, target urls.Target, cookies *fetch.Cookies) (*record.Record, error) {
	first, err := w.Visitor.Visit(ctx, target, cookies)
	if err != nil || cookies != nil || w.Pass.welcome(first) == answered || w.Pass.Cookies.For(target.URL) == "" {
		return first, err
	}
	second, err := w.Visitor.Visit(ctx, target, w.Pass.Cookies)
	if err != nil || w.Pass.welcome(second) <= w.Pass.welcome(first) {
		return first, err
	}
	second.Page.WithSession = second.Location.URL == ""
	return second, nil
}
