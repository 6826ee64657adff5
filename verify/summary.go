package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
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

	// Pages are the site's URLs in order, without redirects, utility URLs and files that are not HTML.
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
		if page.Outcome == storage.OutcomeRedirect || page.Outcome == storage.OutcomeNotHTML || page.Utility() {
			continue
		}
		found := Findability{URL: page.URL, InSitemap: page.Graph.InSitemap, Inbound: page.Graph.Inbound}
		if page.Graph.Depth != nil {
			found.Depth = new(*page.Graph.Depth) // The model's own is shared.
		}
		found.Found, found.Why = findability(page, googlebot(page.URL), reached[page], assessment.OrphanDoubt)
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
		if !googlebot(row.URL).Allowed || row.Utility() && slices.Contains(row.Robots, "nofollow") {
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

func findability(page *model.Row, googlebot sitewalk.RobotsVerdict, isReached bool, unknownReason string) (_ Answer, why string) {
	switch {
	case !googlebot.Allowed:
		return AnswerNo, fmt.Sprintf("robots.txt keeps search engines from it at line %d (%s)", googlebot.Line.Number, googlebot.Line.Text)
	case page.Outcome == storage.OutcomeBroken && page.NeedsLogin():
		return AnswerNo, "it needs a login"
	case page.Outcome == storage.OutcomeBroken && !assess.IsTransientFailure(page.Page):
		return AnswerNo, "it is broken: " + page.Detail
	case page.Outcome == storage.OutcomeSkipped && page.Detail == "":
		return AnswerUnknown, "the crawl did not get to it: " + assess.Shortfall(page.Reason)
	case page.Outcome != storage.OutcomeOK:
		return AnswerUnknown, "it was not read: " + page.Detail
	case page.NotIndexable == storage.ReasonCanonicalized:
		return AnswerNo, "its canonical is " + page.Canonical
	case page.NotIndexable == storage.ReasonExpired:
		return AnswerNo, "its unavailable_after date has passed"
	case !page.Indexable:
		return AnswerNo, "it is marked noindex"
	case isReached:
		return AnswerYes, ""
	case unknownReason != "":
		return AnswerUnknown, "no sitemap or links that were read lead to it, but " + unknownReason
	}
	return AnswerNo, "no sitemap lists it, and no links that search engines can follow lead to it"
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

// BusinessDetail is whether a site states an address, a phone number or opening hours.
type BusinessDetail struct {
	Stated Answer `json:"stated"`
	// Why is the reason that it is unknown, or what else was not read if the answer is no.
	Why string `json:"why,omitempty"`
	// Values has one entry for all the ways of writing the same detail, that on most pages first.
	Values []BusinessValue `json:"values,omitempty"`
}

// BusinessValue is a detail as one page states it: the page that does so most deliberately, and nearest the homepage.
type BusinessValue struct {
	Value string `json:"value"`
	// Number is a phone number in E.164 form, if its country is known.
	Number string         `json:"number,omitempty"`
	URL    string         `json:"url"`
	Source BusinessSource `json:"source"`
	// Pages is how many state it, in any wording.
	Pages int `json:"pages"`
}

// BusinessSource is how a page states a detail.
type BusinessSource string

// The sources, the most deliberate first.
const (
	SourceJSONLD    BusinessSource = "json-ld"
	SourceMicrodata BusinessSource = "microdata"
	SourceRDFa      BusinessSource = "rdfa"
	SourceLink      BusinessSource = "link" // a tel: link
	SourceText      BusinessSource = "text"
)

type statement struct {
	business.Contact
	url   string
	depth int
}

// addDetails fills in the business details. unknownReason is why a page that search engines can read may have been missed.
func (s *Summary) addDetails(site *model.Site, crawl *storage.Crawl, unknownReason string) {
	details := map[business.Kind]*BusinessDetail{business.Address: &s.Address, business.Phone: &s.Phone, business.Hours: &s.Hours}
	statements := map[business.Kind][]statement{}
	for _, page := range site.ContentPages() {
		extracted, ok := business.Extracted(page.Page)
		if !ok {
			unknownReason = "the crawl did not read business details"
		}
		for _, contact := range extracted.Contacts {
			depth := *cmp.Or(page.Graph.Depth, new(math.MaxInt))
			statements[contact.Kind] = append(statements[contact.Kind], statement{contact, page.URL, depth})
		}
	}
	for kind, detail := range details {
		detail.Stated = AnswerNo
		detail.Values = businessValues(kind, statements[kind])
		switch {
		case len(detail.Values) > 0:
			detail.Stated = AnswerYes
		case unknownReason != "":
			detail.Stated = AnswerUnknown
			detail.Why = unknownReason
		case len(crawl.Hidden) > 0:
			detail.Why = "disallowed or endless URLs were not read"
		}
	}
}

func businessValues(kind business.Kind, statements []statement) (values []BusinessValue) {
	byValue := map[string][]statement{}
	for _, s := range statements {
		byValue[s.Value] = append(byValue[s.Value], s)
	}
	sources := []BusinessSource{SourceJSONLD, SourceMicrodata, SourceRDFa, SourceLink, SourceText}
	rank := func(s statement) int { return slices.Index(sources, BusinessSource(s.Source)) }
	for _, wordings := range business.Wordings(kind, slices.Sorted(maps.Keys(byValue))) {
		var all []statement
		pages, number := map[string]bool{}, ""
		for _, wording := range wordings {
			for _, s := range byValue[wording] {
				all = append(all, s)
				pages[s.url] = true
				number = cmp.Or(number, s.Number)
			}
		}
		best := slices.MinFunc(all, func(a, b statement) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.depth, b.depth)) })
		values = append(values, BusinessValue{
			Value: best.Value, Number: cmp.Or(best.Number, number), URL: best.url, Source: BusinessSource(best.Source), Pages: len(pages),
		})
	}
	slices.SortFunc(values, func(a, b BusinessValue) int { return cmp.Or(b.Pages-a.Pages, strings.Compare(a.Value, b.Value)) })
	return values
}
