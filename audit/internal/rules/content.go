package rules

import (
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func contentRules() []Rule {
	return []Rule{{
		ID: "content.thin", Severity: Notice, Title: "Thin pages", Local: true,
		When: "An indexable page has under {thin_words} words outside its navigation, and is no archive or later page of a list.",
		Why:  "It gives engines little to match or to quote.",
		Fix:  "Say more, merge it into another page, or leave it if it does its job.",
		Check: perIndexable(func(p *Pass, page *Page) {
			if page.WordCount < p.Thresholds.ThinWords && !page.Graph.Archive && page.Graph.FirstPage == "" {
				p.Report(Fault{Message: "Has only " + textutil.Plural(page.WordCount, "word")})
			}
		}),
	}, {
		ID: "content.placeholder", Severity: Warning, Title: "Placeholder text", Local: true,
		When:  "A page's text, title or description has “lorem ipsum” as filler, and not as its subject. Hidden text is passed over.",
		Why:   "An unfinished page has been published.",
		Fix:   "Replace the text, or take the page down.",
		Check: func(p *Pass) { checkText(p, "Has placeholder text", textcheck.FindFiller) },
	}, {
		ID: "content.mojibake", Severity: Warning, Title: "Garbled characters", Local: true,
		When: "A page's text, title or description has the marks of a wrong encoding, such as “Ã©” for “é”. " +
			"Hidden text, and such a character quoted alone, are passed over.",
		Why:   "The words can be neither read nor searched for.",
		Fix:   "Store and serve the text as UTF-8, and declare it so.",
		Check: func(p *Pass) { checkText(p, "Has characters garbled by a wrong encoding", textcheck.FindGarbled) },
	}}
}

const reasonTextCut = "the crawl kept only the start of the page's text"

// checkText reports the pages in whose words find finds something. It returns where, or -1.
func checkText(p *Pass, message string, find func(string) int) {
	limit := storeio.TextLimitOf(&p.Crawl().Crawl)
	p.EachIndexable(func(page *Page) {
		for _, text := range append([]string{page.Title, page.Description}, shownText(page)...) {
			if at := find(text); at >= 0 {
				p.Report(Fault{Message: message, Evidence: phrase.Quote(phrase.Excerpt(text, at))})
				return
			}
		}
		if limit.Cuts(page.Text) {
			p.Unknown(reasonTextCut, page.URL)
		}
	})
}

// shownText returns the stretches of a page's text between its hidden parts. Those may lie past the end of a text that was cut.
func shownText(page *Page) (stretches []string) {
	from := 0
	for _, hidden := range page.Details.HiddenText {
		if from <= hidden.Start && hidden.Start < min(hidden.End, len(page.Text)) {
			stretches = append(stretches, page.Text[from:hidden.Start])
			from = min(hidden.End, len(page.Text))
		}
	}
	return append(stretches, page.Text[from:])
}
