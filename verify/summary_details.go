package verify

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business"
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

// statement is one page's.
type statement struct {
	business.Contact
	url   string
	depth int
}

// detailTally has the statements of each kind, by their value.
type detailTally struct {
	statements map[business.Kind]map[string][]statement
	unread     bool
}

func newDetailTally() *detailTally {
	return &detailTally{statements: map[business.Kind]map[string][]statement{business.Address: {}, business.Phone: {}, business.Hours: {}}}
}

func (t *detailTally) add(page *storage.Page) {
	if page.Outcome != storage.OutcomeOK {
		return
	}
	details, ok := business.Extracted(page)
	t.unread = t.unread || !ok
	depth := math.MaxInt
	if page.Graph != nil && page.Graph.Depth != nil {
		depth = *page.Graph.Depth
	}
	for _, contact := range details.Contacts {
		if byValue := t.statements[contact.Kind]; byValue != nil {
			byValue[contact.Value] = append(byValue[contact.Value], statement{contact, page.URL, depth})
		}
	}
}

// result takes why a page that search engines can read may have been missed.
func (t *detailTally) result(crawl *storage.Crawl, doubt string) (address, phone, hours BusinessDetail) {
	if t.unread {
		doubt = "the crawl did not read business details"
	}
	var caveat string
	if len(crawl.Hidden) > 0 {
		caveat = "disallowed or endless URLs were not read"
	}
	detail := func(kind business.Kind) BusinessDetail {
		switch values := t.values(kind); {
		case len(values) > 0:
			return BusinessDetail{Stated: AnswerYes, Values: values}
		case doubt != "":
			return BusinessDetail{Stated: AnswerUnknown, Why: doubt}
		}
		return BusinessDetail{Stated: AnswerNo, Why: caveat}
	}
	return detail(business.Address), detail(business.Phone), detail(business.Hours)
}

func (t *detailTally) values(kind business.Kind) (values []BusinessValue) {
	sources := []business.Source{business.SourceJSONLD, business.SourceMicrodata, business.SourceRDFa, business.SourceLink, business.SourceText}
	for _, wordings := range business.Wordings(kind, slices.Sorted(maps.Keys(t.statements[kind]))) {
		var all []statement
		pages, number := map[string]bool{}, ""
		for _, wording := range wordings {
			for _, s := range t.statements[kind][wording] {
				all, pages[s.url], number = append(all, s), true, cmp.Or(number, s.Number)
			}
		}
		best := slices.MinFunc(all, func(a, b statement) int {
			return cmp.Or(slices.Index(sources, a.Source)-slices.Index(sources, b.Source), cmp.Compare(a.depth, b.depth))
		})
		values = append(values, BusinessValue{Value: best.Value, Number: cmp.Or(best.Number, number), URL: best.url, Source: BusinessSource(best.Source), Pages: len(pages)})
	}
	slices.SortFunc(values, func(a, b BusinessValue) int { return cmp.Or(b.Pages-a.Pages, strings.Compare(a.Value, b.Value)) })
	return values
}
