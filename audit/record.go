package audit

import (
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Record is what a crawl knows of one URL, less its headers and bulky parts. Its Graph is never nil.
// All rules share it, so it must not be changed.
type Record struct {
	URL string
	// Page is shared by URLs that were not requested for the same reason, of which there can be
	// a million, and its own URL is then empty.
	*storage.Page

	// final is where its redirects end: itself if it has none, and nil if that has no record.
	final   *Record
	listing *listing

	// The rest is known once every page has been read.

	// linkers counts the other pages that link to this very URL, and linker is the best linked.
	linkers            int
	linker, lastLinker *Record
	// followed counts the other pages whose links land here and may be followed.
	followed                 int
	follower                 *Record
	reached, hop, referenced bool // by a link; by another URL's redirects; by a canonical, hreflang, next or prev
	// kind, unless ordinary, has a rule of its own, and the content rules leave it alone:
	// an empty page's missing title is not a second fault.
	kind pagekind.Kind
	// continues is true for the second or a later page of a list.
	continues bool
	// translations are the URLs that its hreflang names.
	translations []string
	// canonicalCause is the cause of a canonical that is plainly a mistake.
	canonicalCause string
}

// listing is a URL's entry in the first sitemap that has it.
type listing struct {
	file         *storage.SitemapFile
	lastModified time.Time
	translations []storage.Translation
}

// Final returns the record at which the URL's redirects end: its own if it has none, and nil if they
// leave the site.
func (r *Record) Final() *Record { return r.final }

func (r *Record) ok() bool { return r != nil && r.Outcome == storage.OutcomeOK }

// judged reports whether the content rules apply.
func (r *Record) judged() bool { return r.ok() && r.Indexable && r.kind == pagekind.Ordinary }

func (r *Record) redirects() bool { return r != nil && r.Outcome == storage.OutcomeRedirect }

// fails reports whether the URL is broken, or leads to one that is.
func (r *Record) fails() bool {
	return r != nil && r.final != nil && r.final.Outcome == storage.OutcomeBroken
}

func (r *Record) isGone() bool { return assess.MeansGone(r.Status) }

func (r *Record) redirectsForGood() bool { return r.redirects() && !assess.IsTemporaryRedirect(r.Page) }

// answers reports whether the URL itself is a page or a file.
func (r *Record) answers() bool { return r.ok() || r != nil && r.Outcome == storage.OutcomeNotHTML }

// unread reports whether the crawl cannot say what the URL leads to.
func (r *Record) unread() bool {
	if r == nil || r.final == nil {
		return false
	}
	return slices.Contains([]storage.Outcome{storage.OutcomeSkipped, storage.OutcomeRefused, storage.OutcomeDisallowed}, r.final.Outcome)
}

func (r *Record) disallowed() bool {
	return r != nil && r.Outcome == storage.OutcomeDisallowed && r.Reason == storage.ReasonRobots
}

func (r *Record) noindex() bool { return r.ok() && r.NotIndexable == storage.ReasonNoindex }

func (r *Record) canonicalized() bool { return r.ok() && r.Canonical != "" && r.Canonical != r.URL }

// directive returns the values that a robots directive, such as "max-snippet", has on the page.
func (r *Record) directive(name string) (values []string) {
	for _, directive := range r.Robots {
		if key, value, _ := strings.Cut(directive, ":"); key == name {
			values = append(values, value)
		}
	}
	return values
}

// leadsTo reports whether a URL is a page's own, redirects to it or names it as its canonical.
func (r *Record) leadsTo(page *Record) bool {
	return r != nil && (r.final == page || r.ok() && r.Canonical == page.URL)
}

// flaw is a way in which a URL is not fit to be named in a sitemap, a canonical or an hreflang.
type flaw string

const (
	flawFails         flaw = "fails"
	flawRedirects     flaw = "redirects"
	flawBlocked       flaw = "is disallowed by robots.txt"
	flawNoindex       flaw = "is marked noindex"
	flawExpired       flaw = "is past its unavailable_after date"
	flawCanonicalized flaw = "names another URL as its canonical"
)

// flawCause returns the key of the cause for a URL's own flaw, and the cause that it may be part of.
// It may be called once every page has been read.
func (s *site) flawCause(r *Record, kind flaw) (key, partOf string) {
	if partOf = s.widerCause(r, kind); kind == flawCanonicalized {
		partOf = r.canonicalCause
	}
	if kind == flawNoindex { // These are one cause, whether or not that is part of another.
		return string(kind), partOf
	}
	return string(kind) + partOf, partOf
}

// knownFlaw is [site.flaw] for a rule that is unknown where the crawl was kept out.
func (p *Pass) knownFlaw(r *Record) (flaw, string) {
	p.doubtIfKeptOut(r)
	return p.flaw(r)
}

// flaw returns a URL's flaw, if it is known to have one, and the same with its particulars.
func (s *site) flaw(r *Record) (flaw, string) {
	switch {
	case r == nil:
	case r.fails():
		return flawFails, s.failure(r)
	case r.redirects():
		return flawRedirects, "redirects to " + s.short(r.FinalURL)
	case r.disallowed() && !s.keptFromUsAlone(r):
		return flawBlocked, string(flawBlocked)
	case r.noindex():
		return flawNoindex, string(flawNoindex)
	case r.NotIndexable == storage.ReasonExpired:
		return flawExpired, string(flawExpired)
	case r.canonicalized():
		return flawCanonicalized, "names " + s.short(r.Canonical) + " as its canonical"
	}
	return "", ""
}
