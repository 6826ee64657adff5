package rules

import (
	"fmt"
	"strconv"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
)

func schemaRules() []Rule {
	return []Rule{{
		ID: "schema.parse", Severity: Error, Title: "Structured data that does not parse", Local: true, Minimal: true,
		When:  "A JSON-LD block is not valid JSON.",
		Why:   "Engines may drop the whole block.",
		Fix:   "Generate it with a JSON encoder rather than a text template.",
		Check: perIndexable(checkSchemaSyntax),
	}, {
		ID: "schema.required", Severity: Warning, Title: "Structured data that lacks a required property", Local: true, Minimal: true,
		When:  "An item of a type that can earn a Google rich result lacks a property that Google requires.",
		Why:   "The page cannot get that rich result.",
		Fix:   "Add the property.",
		Check: perIndexable(checkSchemaProperties),
	}, {
		ID: "schema.absent", Severity: Notice, Title: "No structured data on the homepage", Local: true, Minimal: true,
		When:  "The homepage has no JSON-LD, microdata or RDFa.",
		Why:   "It is where engines look for the site's name and who runs it.",
		Fix:   "Add WebSite and Organization, or LocalBusiness, as JSON-LD.",
		Check: checkSchemaPresent,
	}}
}

func checkSchemaSyntax(p *Pass, page *Page) {
	for i, block := range page.Details.StructuredData {
		if block.Error != "" {
			p.Report(Fault{
				Message:  "A JSON-LD block is not valid: " + block.Error,
				Evidence: fmt.Sprintf("block %d on the page", i+1), Subject: strconv.Itoa(i), Cause: block.Error,
			})
		}
	}
}

func checkSchemaProperties(p *Pass, page *Page) {
	for _, gap := range schemaOf(p, page).Gaps() {
		fault := Fault{Message: fmt.Sprintf("Its %s data has no %s", gap.Type, gap.Property), Subject: gapCause(gap), Cause: gapCause(gap)}
		if gap.Item != "" {
			fault.Evidence = "the item named " + phrase.Quote(gap.Item)
		}
		p.Report(fault)
	}
}

func gapCause(gap schema.Gap) string { return gap.Type + " " + gap.Property }

func checkSchemaPresent(p *Pass) {
	if !p.Record(p.Home).OK() {
		p.Unknown("the homepage was not read", p.Home)
	}
	p.EachIndexable(func(page *Page) {
		if page.URL == p.Home && len(page.Details.StructuredData) == 0 {
			p.Report(Fault{Message: "The homepage has no structured data"})
		}
	})
}
