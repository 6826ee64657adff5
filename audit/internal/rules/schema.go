package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

func schemaRules() []Rule {
	return []Rule{{
		ID: "schema.parse", Severity: Error, Title: "Structured data that does not parse", Local: true, Minimal: true,
		When: "A JSON-LD block is not valid JSON.",
		Why:  "Engines may drop the whole block.",
		Fix:  "Generate it with a JSON encoder rather than a text template.",
		Check: perIndexable(func(p *Pass, page *Page) {
			for i, block := range page.Details.StructuredData {
				if block.Error != "" {
					p.Report(Fault{
						Message:  "A JSON-LD block is not valid: " + block.Error,
						Evidence: fmt.Sprintf("block %d on the page", i+1), Subject: strconv.Itoa(i), Cause: block.Error,
					})
				}
			}
		}),
	}, {
		ID: "schema.required", Severity: Warning, Title: "Structured data that lacks a required property", Local: true, Minimal: true,
		When: "An item of a type that can earn a Google rich result lacks a property that Google requires.",
		Why:  "The page cannot get that rich result.",
		Fix:  "Add the property.",
		Check: perIndexable(func(p *Pass, page *Page) {
			for _, gap := range schemaOf(p, page).Gaps() {
				fault := Fault{Message: "Its " + gap.Type + " data has no " + gap.Property, Subject: gapCause(gap), Cause: gapCause(gap)}
				if gap.Item != "" {
					fault.Evidence = "the item named " + phrase.Quote(gap.Item)
				}
				p.Report(fault)
			}
		}),
	}, {
		ID: "schema.absent", Severity: Notice, Title: "No structured data on the homepage", Local: true, Minimal: true,
		When: "The homepage has no JSON-LD, microdata or RDFa.",
		Why:  "It is where engines look for the site's name and who runs it.",
		Fix:  "Add WebSite and Organization, or LocalBusiness, as JSON-LD.",
		Check: func(p *Pass) {
			if !p.Record(p.Home).OK() {
				p.Unknown("the homepage was not read", p.Home)
			}
			p.EachIndexable(func(page *Page) {
				if isHomepage(p, page.URL) && len(page.Details.StructuredData) == 0 {
					p.Report(Fault{Message: "The homepage has no structured data"})
				}
			})
		},
	}}
}

func gapCause(gap schema.Gap) string { return gap.Type + " " + gap.Property }

func businessRules() []Rule {
	return []Rule{{
		ID: "business.missing", Severity: Warning, Title: "Missing business details", Minimal: true,
		When: "No page states an address, a phone number or opening hours in its structured data, links or text, " +
			"on a site whose structured data presents a local business, or in a site read. Each is a finding.",
		Why:   "They are what people, maps and answer engines ask of a local business.",
		Fix:   "State it on the contact page, and in the LocalBusiness structured data.",
		Check: checkBusinessStated,
	}, {
		ID: "business.conflict", Severity: Warning, Title: "Business details that disagree", Minimal: true,
		When:  "Structured data gives the same location different addresses, phone numbers or opening hours.",
		Why:   "Engines may show the wrong one, or trust neither.",
		Fix:   "Keep the details in one place, and have every page take them from there.",
		Check: checkBusinessAgrees,
	}}
}

func detailName(kind business.Kind) string {
	return map[business.Kind]string{business.Address: "address", business.Phone: "phone number", business.Hours: "opening hours"}[kind]
}

// lastBusiness is the details that were last decoded. Most pages of a site have the same.
type lastBusiness struct {
	extracted []storage.Extracted
	details   business.Details
	isWhole   bool
}

// businessDetails returns what the crawl's extractor read of the page. If it had none, isWhole is false and the
// details are those of the structured data and the links.
func businessDetails(p *Pass, page *Page) (_ business.Details, isWhole bool) {
	last := engine.Shared(p, func(*Pass) *lastBusiness { return new(lastBusiness) })
	isSame := func(a, b storage.Extracted) bool { return a.Name == b.Name && bytes.Equal(a.Value, b.Value) }
	if !slices.EqualFunc(last.extracted, page.Extracted, isSame) {
		last.extracted = page.Extracted
		last.details, last.isWhole = business.Extracted(page.Page)
	}
	if last.isWhole {
		return last.details, true
	}
	var links []storage.Link
	for i := range page.Links {
		if link := &page.Links[i].Link; !link.Internal {
			links = append(links, *link)
		}
	}
	return business.Read(business.Page{StructuredData: page.Details.StructuredData, Links: links}, nil), false
}

func checkBusinessStated(p *Pass) {
	isLocal := p.Options.Profile == sitewalk.ProfileSiteRead
	missing := []business.Kind{business.Address, business.Phone, business.Hours}
	note := func(details business.Details) {
		isLocal = isLocal || details.Local
		missing = slices.DeleteFunc(missing, details.States)
	}
	partOf := map[business.Kind]string{}
	var unsearched []*Record
	p.EachPage(func(page *Page) {
		details, isWhole := businessDetails(p, page)
		if !isWhole {
			unsearched = append(unsearched, page.Record)
		}
		note(details)
		if details.Local {
			// An address in its structured data would fix both.
			gaps := schemaOf(p, page).Gaps()
			if i := slices.IndexFunc(gaps, func(gap schema.Gap) bool { return gap.Property == "address" }); i >= 0 {
				partOf[business.Address] = engine.CauseID("schema.required", gapCause(gaps[i]))
			}
		}
	})
	p.Finally(func() {
		isCut := false
		// Text is searched only once it is known to matter, which on most sites it never does.
		for _, r := range unsearched {
			if isLocal && len(missing) > 0 {
				text, _ := p.Content(r.Page)
				isCut = isCut || storeio.TextLimitOf(&p.Crawl().Crawl).Cuts(text)
				note(business.Read(business.Page{Text: text}, nil))
			}
		}
		whyUnknown := p.Assessment.Missed
		if isMinimal(p) && len(unsearched) > 0 {
			whyUnknown = cmp.Or(whyUnknown, "the crawl did not keep the pages' text")
		}
		if isCut {
			whyUnknown = cmp.Or(whyUnknown, "the crawl kept only the start of some pages' text")
		}
		if !isLocal || len(missing) == 0 || !require(p, whyUnknown == "", whyUnknown) {
			return
		}
		for _, kind := range missing {
			p.Report(Fault{
				URL: p.Home, Message: "No page states the business's " + detailName(kind),
				Subject: string(kind), Cause: string(kind), PartOf: partOf[kind],
			})
		}
	})
}

func checkBusinessAgrees(p *Pass) {
	var statements []business.Statement
	p.EachIndexable(func(page *Page) {
		if len(page.Details.StructuredData) > 0 {
			details, _ := businessDetails(p, page)
			for _, location := range details.Locations {
				statements = append(statements, business.Statement{URL: page.URL, Location: location})
			}
		}
	})
	p.Finally(func() {
		for _, conflict := range business.Conflicts(statements) {
			// The pages that differ from most are the ones to look at.
			usual, key := conflict.Claims[0], conflict.Key+" "+string(conflict.Kind)
			advice := ""
			if conflict.Kind == business.Address {
				advice = "; if these are two branches, give each an @id of its own"
			}
			for _, claim := range conflict.Claims {
				if claim.Value != usual.Value {
					p.Report(Fault{
						URL:     claim.URL,
						Message: fmt.Sprintf("Pages disagree on the %s of %s", detailName(conflict.Kind), phrase.Quote(conflict.Location)),
						Evidence: fmt.Sprintf("it says %s, and %s says %s", phrase.Quote(claim.Value),
							short(p, usual.URL), phrase.Quote(usual.Value)) + advice,
						Subject: key, Cause: key,
					})
				}
			}
		}
	})
}
