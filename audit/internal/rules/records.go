package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func anyPage(*Record) bool { return true }

func isRedirect(r *Record) bool { return r != nil && r.Outcome == storage.OutcomeRedirect }

// answers reports whether the URL itself is a page or a file.
func answers(r *Record) bool { return r.OK() || r != nil && r.Outcome == storage.OutcomeNotHTML }

func isDisallowed(r *Record) bool {
	return r != nil && r.Outcome == storage.OutcomeDisallowed && r.Reason == storage.ReasonRobots
}

func isNoindex(r *Record) bool { return r.OK() && r.NotIndexable == storage.ReasonNoindex }

func isCanonicalized(r *Record) bool { return r.OK() && r.Canonical != "" && r.Canonical != r.URL }

// directiveValues returns the values that a robots directive, such as "max-snippet", has on the page.
func directiveValues(r *Record, name string) (values []string) {
	for _, directive := range r.Robots {
		if key, value, _ := strings.Cut(directive, ":"); key == name {
			values = append(values, value)
		}
	}
	return values
}

// leadsTo reports whether a URL is a page's own, redirects to it or names it as its canonical.
func leadsTo(r *Record, page *Record) bool {
	return r != nil && (r.Final() == page || r.OK() && r.Canonical == page.URL)
}

// bestFirst sorts records by link score, and keeps the order of equals.
func bestFirst(records []*Record) {
	slices.SortStableFunc(records, func(a, b *Record) int { return cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore) })
}

// byIndex returns a slice with a place for each record.
func byIndex[T any](p *Pass) []T {
	count := 0
	for range p.Records() {
		count++
	}
	return make([]T, count)
}

// knownTarget returns the record of a URL that a page names. If the crawl cannot say what that leads to,
// the result is nil and the rule is unknown for the URL.
func knownTarget(p *Pass, url string) *Record {
	record := p.Record(url)
	switch {
	case record == nil && !p.OnSite(url):
		p.Unknown("URLs on other sites are not requested", url)
	case record == nil || record.Unread() && !isDisallowed(record) && !isRedirect(record):
		p.Unknown(reasonNotRead, url)
	default:
		return record
	}
	return nil
}

const reasonNotRead = "the crawl did not read every URL concerned"

// isList reports whether the crawl read a list of URLs, and followed no link.
func isList(p *Pass) bool { return len(p.Options.URLs) > 0 }

// isHomepage reports whether a URL is the site's homepage. A list of URLs may start from any page.
func isHomepage(p *Pass, url string) bool {
	return url == p.Home && (!isList(p) || p.Recheck || urls.RequestURI(url) == "/")
}

func isMinimal(p *Pass) bool { return p.Options.Keep == sitewalk.KeepMinimal }
