package verify

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Answer is a reply that may not be known.
type Answer string

// The answers.
const (
	AnswerYes     Answer = "yes"
	AnswerNo      Answer = "no"
	AnswerUnknown Answer = "unknown"
)

// Summary is what a site read tells a site's owner.
type Summary struct {
	Site  string `json:"site"`
	Crawl int64  `json:"crawl"`
	Home  string `json:"home"`
	// Unknown is why the site may have pages that were not read, or empty.
	Unknown string `json:"unknown,omitempty"`
	// Sitemap is whether a sitemap lists any pages.
	Sitemap Answer `json:"sitemap"`

	Address BusinessDetail `json:"address"`
	Phone   BusinessDetail `json:"phone"`
	Hours   BusinessDetail `json:"hours"`

	// Pages are the site's URLs in order, less redirects and files that are not HTML.
	Pages []Findability `json:"pages"`
}

// Findability is whether search and answer engines can find a page.
type Findability struct {
	URL string `json:"url"`
	// Found is yes for a page that loads, may be indexed, and can be reached from the homepage or a sitemap
	// by links and redirects that robots.txt lets Googlebot follow.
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
	site, err := survey(ctx, crawl)
	if err != nil {
		return nil, err
	}
	reached, err := site.reached(ctx)
	if err != nil {
		return nil, err
	}
	summary := &Summary{Site: crawl.Site, Crawl: crawl.ID, Home: crawl.Home, Unknown: assess.MissingPages(&crawl.Crawl), Sitemap: hasSitemap(&crawl.Crawl)}
	assessment, err := assessed.Assessment(ctx, crawl)
	if err != nil {
		return nil, err
	}
	details, doubt := newDetailTally(), assessment.OrphanDoubt
	for _, page := range site.pages {
		details.add(page)
		if page.Outcome == storage.OutcomeRedirect || page.Outcome == storage.OutcomeNotHTML {
			continue
		}
		found := findability(page, site.googlebot(page.URL))
		switch {
		case found.Found != AnswerYes || reached[page.URL]:
		case doubt != "":
			found.Found, found.Why = AnswerUnknown, "no sitemap or links that were read lead to it, but "+doubt
		default:
			found.Found, found.Why = AnswerNo, "no sitemap lists it, and no links that search engines can follow lead to it"
		}
		summary.Pages = append(summary.Pages, found)
	}
	summary.Address, summary.Phone, summary.Hours = details.result(&crawl.Crawl, doubt)
	return summary, nil
}

// findability judges a page as if something led to it.
func findability(page *storage.Page, googlebot sitewalk.RobotsVerdict) Findability {
	graph := cmp.Or(page.Graph, new(storage.Graph))
	f := Findability{URL: page.URL, Found: AnswerYes, InSitemap: graph.InSitemap, Inbound: graph.Inbound, Depth: graph.Depth}
	switch {
	case !googlebot.Allowed:
		f.Found, f.Why = AnswerNo, fmt.Sprintf("robots.txt keeps search engines from it at line %d (%s)", googlebot.Line.Number, googlebot.Line.Text)
	case page.Outcome == storage.OutcomeBroken && !assess.IsTransientFailure(page):
		f.Found, f.Why = AnswerNo, "it is broken: "+page.Detail
	case page.Outcome == storage.OutcomeSkipped && page.Detail == "":
		f.Found, f.Why = AnswerUnknown, "the crawl did not get to it: "+assess.Shortfall(page.Reason)
	case page.Outcome != storage.OutcomeOK:
		f.Found, f.Why = AnswerUnknown, "it was not read: "+page.Detail
	case page.NotIndexable == storage.ReasonCanonicalized:
		f.Found, f.Why = AnswerNo, "its canonical is "+page.Canonical
	case page.NotIndexable == storage.ReasonExpired:
		f.Found, f.Why = AnswerNo, "its unavailable_after date has passed"
	case !page.Indexable:
		f.Found, f.Why = AnswerNo, "it is marked noindex"
	}
	return f
}

func hasSitemap(crawl *storage.Crawl) Answer {
	answer := AnswerNo
	if len(crawl.Sitemaps) == 0 {
		answer = AnswerUnknown // None was looked for.
	}
	for _, file := range crawl.Sitemaps {
		switch {
		case file.URLs > 0:
			return AnswerYes
		case file.Reason != "" && file.Reason != storage.ReasonClientError && file.Reason != storage.ReasonNotSitemap:
			answer = AnswerUnknown
		}
	}
	return answer
}
