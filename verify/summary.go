package verify

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/urls"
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

	// Pages are the site's URLs in order, without redirects and files that are not HTML.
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
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	robots, err := assess.RobotsByOrigin(ctx, site, &crawl.Crawl, sitewalk.ParseRobots)
	if err != nil {
		return nil, err
	}
	googlebot := func(url string) sitewalk.RobotsVerdict {
		return cmp.Or(robots[urls.Origin(url)], new(sitewalk.Robots)).Check("Googlebot", url)
	}
	reached, err := reachable(ctx, site, crawl.Home, googlebot)
	if err != nil {
		return nil, err
	}
	assessment, err := assessed.Assessment(ctx, crawl)
	if err != nil {
		return nil, err
	}
	summary := &Summary{
		Site: crawl.Site, Crawl: crawl.ID, Home: crawl.Home, Unknown: assess.MissingPages(&crawl.Crawl), Sitemap: hasSitemap(&crawl.Crawl),
	}
	for _, page := range site.Rows {
		if page.Outcome == storage.OutcomeRedirect || page.Outcome == storage.OutcomeNotHTML {
			continue
		}
		found := findability(page, googlebot(page.URL))
		switch {
		case found.Found != AnswerYes || reached[page]:
		case assessment.OrphanDoubt != "":
			found.Found = AnswerUnknown
			found.Why = "no sitemap or links that were read lead to it, but " + assessment.OrphanDoubt
		default:
			found.Found = AnswerNo
			found.Why = "no sitemap lists it, and no links that search engines can follow lead to it"
		}
		summary.Pages = append(summary.Pages, found)
	}
	summary.addDetails(site, &crawl.Crawl, assessment.OrphanDoubt)
	return summary, nil
}

// reachable returns the URLs that the homepage and the sitemaps lead to, through what Googlebot may read.
func reachable(
	ctx context.Context, site *model.Site, home string, googlebot func(string) sitewalk.RobotsVerdict,
) (map[*model.Row]bool, error) {
	reached := map[*model.Row]bool{}
	var queue []*model.Row
	visit := func(row *model.Row) {
		if row != nil && !reached[row] {
			reached[row] = true
			queue = append(queue, row)
		}
	}
	visit(site.Row(home))
	for _, row := range site.Rows {
		if row.Graph.InSitemap {
			visit(row)
		}
	}
	for ; len(queue) > 0 && len(reached) < len(site.Rows); queue = queue[1:] {
		row := queue[0]
		if !googlebot(row.URL).Allowed {
			continue
		}
		visit(site.Row(row.FinalURL))
		links, err := model.Fetch(ctx, site, row.Blobs.Links, codec.ReadLinks)
		if err != nil {
			return nil, err
		}
		for _, link := range links {
			visit(site.Row(link.URL))
		}
	}
	return reached, nil
}

// findability judges a page on the assumption that it is reachable.
func findability(page *model.Row, googlebot sitewalk.RobotsVerdict) Findability {
	f := Findability{URL: page.URL, Found: AnswerNo, InSitemap: page.Graph.InSitemap, Inbound: page.Graph.Inbound}
	if page.Graph.Depth != nil {
		f.Depth = new(*page.Graph.Depth) // The model's own is shared.
	}
	switch {
	case !googlebot.Allowed:
		f.Why = fmt.Sprintf("robots.txt keeps search engines from it at line %d (%s)", googlebot.Line.Number, googlebot.Line.Text)
	case page.Outcome == storage.OutcomeBroken && !assess.IsTransientFailure(page.Page):
		f.Why = "it is broken: " + page.Detail
	case page.Outcome == storage.OutcomeSkipped && page.Detail == "":
		f.Found = AnswerUnknown
		f.Why = "the crawl did not get to it: " + assess.Shortfall(page.Reason)
	case page.Outcome != storage.OutcomeOK:
		f.Found = AnswerUnknown
		f.Why = "it was not read: " + page.Detail
	case page.NotIndexable == storage.ReasonCanonicalized:
		f.Why = "its canonical is " + page.Canonical
	case page.NotIndexable == storage.ReasonExpired:
		f.Why = "its unavailable_after date has passed"
	case !page.Indexable:
		f.Why = "it is marked noindex"
	default:
		f.Found = AnswerYes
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
