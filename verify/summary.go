package verify

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/reasons"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Answer is a reply that may not be known.
type Answer string

// The answers.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	NotSure Answer = "unknown"
)

// Summary is what a site read tells a site's owner.
type Summary struct {
	Site  string `json:"site"`
	Crawl int64  `json:"crawl"`
	Home  string `json:"home"`
	// Doubt is why the site may have pages that were not read, or empty.
	Doubt string `json:"doubt,omitempty"`
	// Sitemap is whether a sitemap lists any pages.
	Sitemap Answer `json:"sitemap"`

	Address      Detail `json:"address"`
	Phone        Detail `json:"phone"`
	OpeningHours Detail `json:"opening_hours"`

	// Pages are the site's URLs in order, less redirects within it and files that are not HTML.
	Pages []Findability `json:"pages"`
}

// Findability is whether search and answer engines can find a page.
type Findability struct {
	URL string `json:"url"`
	// Found is yes for a page that loads, may be indexed, and is in a sitemap or can be reached by links.
	Found Answer `json:"found"`
	// Why explains any other answer.
	Why       string `json:"why,omitempty"`
	InSitemap bool   `json:"in_sitemap"`
	// Inbound is how many of the pages that were read link to it, and Depth the fewest clicks from the homepage
	// through those, or nil. Both are for a page that loaded.
	Inbound int  `json:"inbound"`
	Depth   *int `json:"depth"`
}

// Summarize reports on a finished site read from what is stored. It takes any other finished crawl too, whose
// business details are unknown unless it had the [BusinessExtractor].
func Summarize(ctx context.Context, crawl *archive.Crawl) (*Summary, error) {
	if crawl.State != storage.CrawlFinished {
		return nil, fmt.Errorf("crawl %d of %s is %s, not finished", crawl.ID, crawl.Site, crawl.State)
	}
	robots := map[string]*sitewalk.Robots{}
	for _, file := range crawl.Robots {
		text, err := crawl.RobotsText(ctx, file)
		if err != nil {
			return nil, err
		}
		robots[urls.Origin(file.URL)] = sitewalk.ParseRobots(text)
	}
	summary := &Summary{Site: crawl.Site, Crawl: crawl.ID, Home: crawl.Home, Doubt: reasons.MissingPages(&crawl.Crawl), Sitemap: hasSitemap(&crawl.Crawl)}
	details, keptOutAlone, unreached := newDetailTally(), false, []int{}
	for page, err := range crawl.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		details.add(&page)
		if page.Outcome == storage.OutcomeRedirect || page.Outcome == storage.OutcomeNotHTML {
			continue
		}
		googlebot := cmp.Or(robots[urls.Origin(page.URL)], new(sitewalk.Robots)).Check("Googlebot", page.URL)
		keptOutAlone = keptOutAlone || page.Reason == storage.ReasonRobots && googlebot.Allowed
		found := findability(&page, googlebot)
		if found.Found == "" {
			unreached = append(unreached, len(summary.Pages))
		}
		summary.Pages = append(summary.Pages, found)
	}
	hidden := reasons.HiddenLinks(&crawl.Crawl, keptOutAlone)
	for _, i := range unreached {
		page := &summary.Pages[i]
		if page.Found, page.Why = No, "it is in no sitemap, and no links lead to it from the homepage"; hidden != "" {
			page.Found, page.Why = NotSure, "no sitemap or links that were read lead to it, but "+hidden
		}
	}
	summary.Address, summary.Phone, summary.OpeningHours = details.result(&crawl.Crawl, hidden)
	return summary, nil
}

// findability leaves Found empty for a page that nothing was seen to lead to.
func findability(page *storage.Page, googlebot sitewalk.RobotsVerdict) Findability {
	graph := cmp.Or(page.Graph, new(storage.Graph))
	f := Findability{URL: page.URL, InSitemap: graph.InSitemap, Inbound: graph.Inbound, Depth: graph.Depth}
	switch {
	case !googlebot.Allowed:
		f.Found, f.Why = No, fmt.Sprintf("robots.txt keeps search engines from it at line %d (%s)", googlebot.Line.Number, googlebot.Line.Text)
	case page.Outcome == storage.OutcomeBroken && !reasons.FailsForNow(page):
		f.Found, f.Why = No, "it is broken: "+page.Detail
	case page.Outcome == storage.OutcomeSkipped && page.Detail == "":
		f.Found, f.Why = NotSure, "the crawl did not get to it: "+reasons.Shortfall(page.Reason)
	case page.Outcome != storage.OutcomeOK:
		f.Found, f.Why = NotSure, "it was not read: "+page.Detail
	case page.NotIndexable == storage.ReasonCanonicalized:
		f.Found, f.Why = No, "its canonical is "+page.Canonical
	case page.NotIndexable == storage.ReasonExpired:
		f.Found, f.Why = No, "its unavailable_after date has passed"
	case !page.Indexable:
		f.Found, f.Why = No, "it is marked noindex"
	case f.InSitemap || f.Depth != nil:
		f.Found = Yes
	}
	return f
}

func hasSitemap(crawl *storage.Crawl) Answer {
	answer := No
	if len(crawl.Sitemaps) == 0 {
		answer = NotSure // None was looked for.
	}
	for _, file := range crawl.Sitemaps {
		switch {
		case file.URLs > 0:
			return Yes
		case file.Reason != "" && file.Reason != storage.ReasonClientError && file.Reason != storage.ReasonNotSitemap:
			answer = NotSure
		}
	}
	return answer
}
