// Package locate finds the page that a person or an agent means by a typed URL or path.
package locate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Error says why what was typed leads to no page. It is short, and has no words of the store's. It matches
// [sitewalk.ErrInvalid] or [storage.ErrNotFound].
type Error struct {
	text  string
	cause error
}

func (e *Error) Error() string { return e.text }
func (e *Error) Unwrap() error { return e.cause }

const longestQuote = 200

func quote(url string) string {
	url = secret.Redact(urls.Redact(url))
	if len(url) > longestQuote {
		url = textutil.Truncate(url, longestQuote) + "…"
	}
	return fmt.Sprintf("%q", url)
}

// URL returns the URL that is meant by a URL, a path, or the site's host and a path. No crawl need have it.
func URL(home, typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if err := urls.CheckScheme(typed); err != nil {
		return "", &Error{textutil.Truncate(err.Error(), 2*longestQuote), sitewalk.ErrInvalid}
	}
	url, err := sitewalk.ResolveURL(home, urls.WithOrigin(home, typed))
	if err != nil || typed == "" {
		return "", &Error{quote(typed) + " is neither a page's URL nor a path such as /about", sitewalk.ErrInvalid}
	}
	return url, nil
}

// Home returns what a path is relative to: a crawl's homepage, or its start if it never got to one.
func Home(crawl *archive.Crawl) string { return cmp.Or(crawl.Home, crawl.StartURL) }

// Found is a URL's record, whatever its outcome.
type Found struct {
	*storage.Page
	// RedirectedFrom is the URL that was typed, if that redirects to this one.
	RedirectedFrom string
}

// Record returns the record that a URL or path leads to. If the crawl met only the other form, it forgives a trailing slash
// too many or too few, the case of an escape, the other scheme, and a "www." that the homepage has or lacks.
func Record(ctx context.Context, store storage.Storage, crawl *archive.Crawl, typed string) (Found, error) {
	home := Home(crawl)
	url, err := URL(home, typed)
	if err != nil {
		return Found{}, err
	}
	contents := storeio.Crawl{Store: store, Site: crawl.Site, ID: crawl.ID}
	var record *storage.Page
	for _, form := range formsOf(home, url) {
		if record, err = contents.Page(ctx, form); err != nil || record != nil {
			break
		}
	}
	switch {
	case err != nil:
		return Found{}, err
	case record == nil:
		text := fmt.Sprintf("crawl %d of %s did not meet %s", crawl.ID, crawl.Site, quote(url))
		if why := assess.MissingPages(&crawl.Crawl); why != "" {
			text += ", but it may exist: " + why
		}
		return Found{}, &Error{text, storage.ErrNotFound}
	case record.Outcome != storage.OutcomeRedirect || record.FinalURL == record.URL:
		return Found{Page: record}, nil
	}
	final, err := contents.Page(ctx, record.FinalURL)
	if final == nil {
		return Found{Page: record}, err
	}
	return Found{final, record.URL}, nil
}

var escape = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// formsOf returns what a crawl may have called a URL, the likeliest first.
func formsOf(home, url string) []string {
	forms := []string{url, otherForm(url), secret.Conceal(url)} // The crawl may have been given its token.
	for _, toCase := range []func(string) string{strings.ToUpper, strings.ToLower} {
		if recased := escape.ReplaceAllStringFunc(url, toCase); recased != url {
			forms = append(forms, recased, otherForm(recased))
		}
	}
	if urls.IsWeb(home) && urls.BareHost(url) == urls.BareHost(home) && urls.Origin(url) != urls.Origin(home) {
		return append(forms, formsOf(home, urls.Origin(home)+urls.RequestURI(url))...)
	}
	return forms
}

// otherForm adds a slash to the end of a URL's path, or takes it off.
func otherForm(url string) string {
	path, _, _ := strings.Cut(url, "?")
	if bare, had := strings.CutSuffix(path, "/"); had {
		return bare + url[len(path):]
	}
	return path + "/" + url[len(path):]
}

// Page is [Record] for a question that only an ok page can answer.
func Page(ctx context.Context, store storage.Storage, crawl *archive.Crawl, typed string) (Found, error) {
	found, err := Record(ctx, store, crawl, typed)
	if err != nil || found.Outcome == storage.OutcomeOK {
		return found, err
	}
	text := fmt.Sprintf("%s is no page in crawl %d: its outcome is %s", quote(found.URL), crawl.ID, found.Outcome)
	switch {
	case found.Status >= 400:
		text += fmt.Sprintf(" (HTTP %d)", found.Status)
	case found.Reason != "":
		text += fmt.Sprintf(" (%s)", found.Reason)
	}
	return Found{}, &Error{text, storage.ErrNotFound}
}
