package verify

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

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

// statement is a contact as one page states it.
type statement struct {
	business.Contact
	url   string
	depth int
}

// addDetails fills in the business details. unknownReason is why a page that search engines can read may have been missed.
func (s *Summary) addDetails(site *model.Site, crawl *storage.Crawl, unknownReason string) {
	details := map[business.Kind]*BusinessDetail{business.Address: &s.Address, business.Phone: &s.Phone, business.Hours: &s.Hours}
	statements := map[business.Kind][]statement{}
	for _, page := range site.Pages {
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
