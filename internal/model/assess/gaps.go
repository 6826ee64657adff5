package assess

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A change is taken for the site's new state once this many crawls in a row have seen it, over this much time.
const (
	lastingCrawls = 3
	lastingTime   = 7 * 24 * time.Hour
)

func hasLasted(crawls int, since time.Time, crawl *storage.Crawl) bool {
	return crawls >= lastingCrawls && crawl.StartedAt.Sub(since) >= lastingTime
}

// Gaps are the URLs that a crawl did not show. Each crawl inherits those of its reference that are
// still open, so that none needs more history than one crawl.
type Gaps struct {
	Missing map[string]Gap `json:"missing,omitempty"`
	// Restored are the pages at whose URLs the reference had only stand-ins, sorted.
	Restored []string `json:"restored,omitempty"`
}

// Gap is a URL that has, or may have, a page that the crawl did not get.
type Gap struct {
	Kind Kind `json:"kind"`
	// WasPage is true if an earlier crawl read a page there, or for [Unlisted] a sitemap. Was is that page.
	WasPage bool        `json:"was_page,omitempty"`
	Was     pageSummary `json:"was,omitzero"`
	// To is where one that is [Diverted] leads.
	To string `json:"to,omitempty"`
	// Down is true for one that is [Refused] only in that its host went down.
	Down bool `json:"down,omitempty"`
	// Since is the start of the first crawl that lacked it, and Crawls counts the crawls from that one on.
	Since  time.Time `json:"since"`
	Crawls int       `json:"crawls"`
	// Lasted is true once it is accepted as the state of the site, and no longer makes other results unknown.
	Lasted bool `json:"lasted,omitempty"`
}

// Kind is how a URL is missing.
type Kind string

// The kinds.
const (
	// Failed gave an error that may pass, or something other than HTML.
	Failed Kind = "failed"
	// Diverted redirects to other content, perhaps temporarily.
	Diverted Kind = "diverted"
	// Replaced answered 200 with a stand-in for its page, such as a blank or a notice.
	Replaced Kind = "replaced"
	// Refused was throttled or challenged, or its host was given up on.
	Refused Kind = "refused"
	// Gone answers 404 or 410 though something still leads to it, and had links to pages that the crawl did not find.
	Gone Kind = "gone"
	// Unlisted is a sitemap that was read before, and now is not.
	Unlisted Kind = "unlisted"
	// Unreached was a page, and lies past a limit or may lie behind another gap.
	Unreached Kind = "unreached"
)

// isFailure is true if the site gave no answer about the page, however long that goes on.
func (k Kind) isFailure() bool { return k == Failed || k == Diverted || k == Refused }

// hidesPages reports whether pages that the crawl did not find may lie behind the gap.
func (g Gap) hidesPages() bool {
	return g.Kind != Unreached && !g.Lasted && (g.WasPage || g.Crawls == 1)
}

// dropDeliberate drops the gaps that have turned out to be deliberate. A page that fails stays
// a gap for as long as it fails, and so do those that went missing with it or after it.
func (g *Gaps) dropDeliberate() {
	var firstFailure time.Time
	for _, gap := range g.Missing {
		stillFails := gap.WasPage && gap.Kind.isFailure()
		if stillFails && (firstFailure.IsZero() || gap.Since.Before(firstFailure)) {
			firstFailure = gap.Since
		}
	}
	maps.DeleteFunc(g.Missing, func(_ string, gap Gap) bool {
		behindFailure := gap.Kind == Unreached && !firstFailure.IsZero() && !gap.Since.Before(firstFailure)
		return gap.Lasted && !gap.Kind.isFailure() && !behindFailure
	})
}

// WhyMissing says why the crawl does not show the page that a URL had, or is empty.
func (g *Gaps) WhyMissing(home, url string) string {
	gap := g.Missing[url]
	switch {
	case !gap.WasPage && gap.Kind != Replaced, gap.Kind == Gone:
		return ""
	case gap.Kind != Unreached:
		return g.describeURL(home, url)
	}
	return short(home, url) + " was not reached, and may lie behind a URL that was not read"
}

// IsStandIn reports whether what a URL answered is not the page that belongs there.
func (g *Gaps) IsStandIn(url string) bool { return g.Missing[url].Kind == Replaced }

// Diversions returns the URLs to which pages have begun to redirect, such as a sign-in page.
func (g *Gaps) Diversions() map[string]bool {
	targets := map[string]bool{}
	for _, gap := range g.Missing {
		if gap.Kind == Diverted {
			targets[gap.To] = true
		}
	}
	return targets
}

// AddStandIns adds the stand-ins that only a later crawl could tell from pages.
func (g *Gaps) AddStandIns(urls []string) {
	if g.Missing == nil {
		g.Missing = map[string]Gap{}
	}
	for _, url := range urls {
		g.Missing[url] = Gap{Kind: Replaced, WasPage: true}
	}
}

// FailedLinks is the caveat for the unknown links of URLs that have never loaded, and began to fail only recently.
// They may always have been broken, so it qualifies a result and does not make it unknown.
func (g *Gaps) FailedLinks(home string) string {
	return g.sentence(home, "failed to load, and any links there are not known", func(gap Gap) bool {
		return gap.Kind == Failed && !gap.WasPage && !gap.Lasted
	})
}

// NewFailure says that a URL has begun to fail, so that links may have moved out of sight, or is empty.
func (g *Gaps) NewFailure(home string) string {
	if urls := g.matching(Gap.hidesPages); urls != nil {
		return "the crawl did not read the links of " + short(home, slices.Min(urls))
	}
	return ""
}

// RecentFailures says which pages or sitemaps have lately stopped loading, or is empty.
func (g *Gaps) RecentFailures(home string) string {
	return g.describe(home, Failed, Diverted, Replaced, Unlisted)
}

// LostSitemap is [Gaps.RecentFailures] for sitemaps alone.
func (g *Gaps) LostSitemap(home string) string { return g.describe(home, Unlisted) }

func (g *Gaps) describe(home string, kinds ...Kind) string {
	var phrases []string
	for _, kind := range kinds {
		isRecent := func(gap Gap) bool { return gap.Kind == kind && gap.WasPage && !gap.Lasted }
		if phrase := g.sentence(home, kind.phrase(), isRecent); phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return textutil.List(phrases)
}

func (g *Gaps) describeURL(home, url string) string {
	if g.Missing[url].Down {
		return short(home, url) + " was not read, as its host went down"
	}
	return short(home, url) + " " + g.Missing[url].Kind.phrase()
}

func (k Kind) phrase() string {
	return cmp.Or(map[Kind]string{
		Replaced: "answered with a stand-in for the usual content",
		Refused:  "turned the crawler away",
		Unlisted: "could not be read as before",
		Diverted: "redirected to other content",
	}[k], "failed to load")
}

func (g *Gaps) matching(match func(Gap) bool) (urls []string) {
	for url, gap := range g.Missing {
		if match(gap) {
			urls = append(urls, url)
		}
	}
	return urls
}

// sentence says something of the URLs whose gaps match, as in "/a and 2 other URLs failed to load". It is empty if none do.
func (g *Gaps) sentence(home, predicate string, match func(Gap) bool) string {
	urls := g.matching(match)
	if urls == nil {
		return ""
	}
	subject := short(home, slices.Min(urls))
	if len(urls) > 1 {
		subject += " and " + textutil.Plural(len(urls)-1, "other URL")
	}
	return subject + " " + predicate
}

// IsTransientFailure reports whether a URL failed in a way that says nothing of whether it has a page. A broken redirect
// is a definite answer, and hides no links.
func IsTransientFailure(page *storage.Page) bool {
	answers := []storage.Reason{
		storage.ReasonClientError, storage.ReasonRedirectLoop, storage.ReasonTooManyRedirects, storage.ReasonBadRedirect,
	}
	return page.Outcome == storage.OutcomeBroken && (!slices.Contains(answers, page.Reason) || page.Status == http.StatusRequestTimeout)
}

// IsEmptyAnswer reports whether a URL answered 200 with neither a type nor any bytes.
func IsEmptyAnswer(page *storage.Page) bool {
	hasNothing := page.ContentType == "" && page.Size == 0 && page.Transferred == 0
	return page.Outcome == storage.OutcomeNotHTML && page.Status == http.StatusOK && hasNothing
}

// IsTemporaryRedirect reports whether any of a URL's redirects is temporary.
func IsTemporaryRedirect(page *storage.Page) bool {
	isTemporary := func(hop storage.Hop) bool { return fetch.IsTemporaryRedirect(hop.Status) }
	return page.Outcome == storage.OutcomeRedirect &&
		(fetch.IsTemporaryRedirect(page.Status) || slices.ContainsFunc(page.Redirects, isTemporary))
}
