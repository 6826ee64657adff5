package sitewalk

import (
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

// NormalizeURL returns the one spelling of an http(s) URL under which a page is
// known. It parses as a browser does, then drops the fragment, credentials, a
// default port, tracking parameters and session ids. Path case, trailing slashes,
// escapes and the order of parameters stay, since a server may tell them apart.
func NormalizeURL(url string) (string, error) { return urls.Normalize(url) }

// ResolveURL resolves a reference against a base as a browser does, and normalises
// the result, which must be http(s).
func ResolveURL(base, ref string) (string, error) {
	base, err := urls.Normalize(base)
	if err != nil {
		return "", err
	}
	url := urls.NewBase(base).ResolveWeb(ref)
	if url == "" {
		return "", fmt.Errorf("%q is %w", urls.Redact(ref), urls.ErrNotWeb)
	}
	if urls.IsCut(url) {
		return "", fmt.Errorf("a reference of %d bytes is too long to resolve", len(ref))
	}
	return url, nil
}

// SiteKey returns the key under which [Crawler.Crawl] stores the crawls of a start
// URL: its host less "www.", with the port if that is not the default.
func SiteKey(startURL string) (string, error) {
	start, err := parseStart(startURL)
	if err != nil {
		return "", err
	}
	return urls.BareHost(start.URL), nil
}

func parseStart(url string) (urls.Typed, error) {
	start, err := urls.ParseTyped(url)
	if err != nil {
		return start, fmt.Errorf("%w URL: %s", ErrInvalid, secret.Redact(err.Error()))
	}
	return start, nil
}

type scope struct {
	urls.Scope
	ignored urls.Ignored
}

func newScope(start string, o *Options) *scope {
	bounds := urls.Bounds{Scope: string(o.Scope), Hosts: o.Hosts, Include: o.Include, Exclude: o.Exclude}
	return &scope{urls.NewScope(start, bounds), o.IgnoreParams}
}

// clean drops the ignored parameters from a URL of the site. It leaves any other as it is.
func (s *scope) clean(url string) string {
	if len(s.ignored) > 0 && urls.IsWeb(url) && s.HasHost(url) {
		return s.ignored.Drop(url)
	}
	return url
}

// admitStart is admit without the patterns.
func (s *scope) admitStart(url string) *fetch.Failure {
	switch {
	case !s.HasHost(url):
		return &fetch.Failure{Reason: storage.ReasonOutOfScope, Detail: "outside the site"}
	case urls.IsEndpoint(url):
		return assetFailure()
	}
	return checkLength(url)
}

// checkAssetName goes by a URL's name alone.
func checkAssetName(url string) *fetch.Failure {
	if urls.IsAsset(url) {
		return assetFailure()
	}
	return nil
}

func assetFailure() *fetch.Failure {
	return &fetch.Failure{Reason: storage.ReasonAsset, Detail: "an image, script, stylesheet, font or media file"}
}

func checkLength(url string) *fetch.Failure {
	if urls.TooLong(url) { // Also the sitemap protocol's limit.
		return fetch.Failf(storage.ReasonURLTooLong, "longer than %d bytes", storage.MaxKeyBytes)
	}
	return nil
}

func (s *scope) admit(url string) *fetch.Failure {
	failure := s.admitStart(url)
	if failure == nil && s.Excludes(url) {
		return &fetch.Failure{Reason: storage.ReasonExcluded, Detail: "left out by a pattern"}
	}
	return failure
}

func (s *scope) resolveList(start string, list []string) ([]string, error) {
	var resolved []string
	base := urls.NewBase(start)
	for _, ref := range list {
		url := base.ResolveWeb(ref)
		if url == "" || strings.TrimSpace(ref) == "" {
			return nil, invalidOption("URLs", "%q is not a web address", secret.Redact(urls.Redact(ref)))
		}
		if !s.HasHost(url) {
			return nil, invalidOption("URLs", "%s is outside the site %s", secret.Conceal(url), s.Host)
		}
		resolved = append(resolved, s.clean(url))
	}
	return resolved, nil
}
