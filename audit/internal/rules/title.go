package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// titleRules judge what names a page: its title, description and headings.
func titleRules() []Rule {
	title := label{"title", func(r *Record) string { return r.Title }, func(page *Page) []string { return page.Details.Titles }}
	description := label{
		"meta description", func(r *Record) string { return r.Description }, func(page *Page) []string { return page.Details.Descriptions },
	}
	h1 := label{"h1", func(r *Record) string { return r.H1 }, func(page *Page) (texts []string) {
		for _, heading := range page.Details.Headings {
			if heading.Level == 1 {
				texts = append(texts, heading.Text)
			}
		}
		return texts
	}}
	return []Rule{{
		ID: "title.missing", Severity: Error, Title: "Pages without a title", Local: true,
		When:  "A page's title is absent or empty.",
		Why:   "The title is a result's headline. Without one, engines make something up.",
		Fix:   "Add a title that says what the page is.",
		Check: perIndexable(title.checkMissing),
	}, {
		ID: "title.multiple", Severity: Warning, Title: "Pages with several titles", Local: true,
		When:  "A page has more than one title element. Those inside SVG do not count.",
		Why:   "Browsers use the first, and engines may use any.",
		Fix:   "Keep one.",
		Check: perIndexable(title.checkMultiple),
	}, {
		ID: "title.duplicate", Severity: Warning, Title: "Pages that share a title",
		When:  "Indexable pages have the same title, and are not copies, translations or later pages of one list.",
		Why:   "Neither engines nor people can tell which is the one they want.",
		Fix:   "Say in each title what sets its page apart.",
		Check: withDuplicates(title.checkShared), Pairwise: true,
	}, {
		ID: "title.long", Severity: Notice, Title: "Long titles", Local: true,
		When:  "A title is wider than {title_max_columns} columns.",
		Why:   "Results cut it off.",
		Fix:   "Shorten it, or put what matters first.",
		Check: func(p *Pass) { title.checkWidth(p, 0, p.Thresholds.TitleMaxColumns) },
	}, {
		ID: "title.short", Severity: Notice, Title: "Short titles", Local: true,
		When:  "A title is narrower than {title_min_columns} columns.",
		Why:   "It says too little to be matched or chosen.",
		Fix:   "Add what the page is about, and the site's name.",
		Check: func(p *Pass) { title.checkWidth(p, p.Thresholds.TitleMinColumns, 0) },
	}, {
		ID: "description.missing", Severity: Notice, Title: "Pages without a description", Local: true,
		When:  "A page's meta description is absent or empty.",
		Why:   "Results then show whatever text the engine picks.",
		Fix:   "Sum the page up in a sentence or two, starting with the best-linked pages.",
		Check: perIndexable(description.checkMissing),
	}, {
		ID: "description.multiple", Severity: Warning, Title: "Pages with several descriptions", Local: true,
		When:  "A page has more than one meta description.",
		Why:   "Engines may use any of them, or join them.",
		Fix:   "Keep one. A theme and a plugin often each add their own.",
		Check: perIndexable(description.checkMultiple),
	}, {
		ID: "description.duplicate", Severity: Notice, Title: "Pages that share a description",
		When:  "Indexable pages have the same meta description, and are not copies, translations or later pages of one list.",
		Why:   "It describes none of them, so engines tend to ignore it.",
		Fix:   "Write one for each page, or leave it out.",
		Check: withDuplicates(description.checkShared), Pairwise: true,
	}, {
		ID: "description.long", Severity: Notice, Title: "Long descriptions", Local: true,
		When:  "A meta description is wider than {description_max_columns} columns.",
		Why:   "Results cut it off.",
		Fix:   "Shorten it, or put what matters first.",
		Check: func(p *Pass) { description.checkWidth(p, 0, p.Thresholds.DescriptionMaxColumns) },
	}, {
		ID: "h1.missing", Severity: Warning, Title: "Pages without an h1", Local: true,
		When:  "A page's h1 is absent or empty.",
		Why:   "The main heading tells readers, screen readers and engines what the page is about.",
		Fix:   "Mark the page's main heading up as h1.",
		Check: perIndexable(h1.checkMissing),
	}, {
		ID: "h1.multiple", Severity: Notice, Title: "Pages with several h1 headings", Local: true,
		When:  "A page has more than one h1.",
		Why:   "It is unclear which one names the page.",
		Fix:   "Keep one, and make the others h2.",
		Check: perIndexable(h1.checkMultiple),
	}, {
		ID: "h1.duplicate", Severity: Notice, Title: "Pages that share an h1",
		When:  "Indexable pages have the same first h1, and are not copies, translations or later pages of one list.",
		Why:   "The heading does not say what sets each page apart. Often it is the site's name.",
		Fix:   "Give each page a heading of its own.",
		Check: withDuplicates(h1.checkShared), Pairwise: true,
	}, {
		ID: "heading.order", Severity: Notice, Title: "Skipped heading levels", Local: true,
		When: "A heading is two or more levels below the one before it.",
		Why:  "Screen readers and answer engines take the page's outline from its headings.",
		Fix:  "Use the next level down, and set the size in CSS.",
		Check: perIndexable(func(p *Pass, page *Page) {
			headings := page.Details.Headings
			for i := 1; i < len(headings); i++ {
				if from, to := headings[i-1].Level, headings[i].Level; to > from+1 {
					// A footer's heading follows a different one on each page.
					message := fmt.Sprintf("Skips a level before an h%d", to)
					p.Report(Fault{
						Message:  message,
						Evidence: fmt.Sprintf("it goes from h%d to h%d at the heading %s", from, to, phrase.Quote(headings[i].Text)),
						Cause:    message,
					})
					return
				}
			}
		}),
	}}
}

// label is a kind of text that a page should have one of.
type label struct {
	name  string
	first func(*Record) string
	all   func(*Page) []string
}

func (l label) checkMissing(p *Pass, page *Page) {
	switch texts := l.all(page); {
	case len(texts) == 0:
		p.Report(Fault{Message: "Has no " + l.name})
	case strings.TrimSpace(strings.Join(texts, "")) == "":
		p.Report(Fault{Message: "Has no " + l.name, Evidence: "the tag is there, but empty"})
	}
}

func (l label) checkMultiple(p *Pass, page *Page) {
	const shown = 3
	if texts := l.all(page); len(texts) > 1 {
		var quoted []string
		for _, text := range texts[:min(len(texts), shown)] {
			quoted = append(quoted, phrase.Quote(phrase.Clip(text, 100)))
		}
		fault := Fault{
			Message:  fmt.Sprintf("Has %s %s tags", textutil.Number(len(texts)), l.name),
			Evidence: strings.Join(quoted, ", "),
			Cause:    "repeated",
		}
		if tag := strings.TrimPrefix(l.name, "meta "); slices.Contains(page.Details.OutsideHead, tag) && page.Details.HeadClosedBy == "" {
			fault.Cause = "outside"
			fault.PartOf = engine.CauseID("head.tag-outside", tag)
		}
		p.Report(fault)
	}
}

// checkWidth reports a text that is narrower than least, or wider than most unless that is 0.
func (l label) checkWidth(p *Pass, least, most int) {
	p.EachIndexable(func(page *Page) {
		text := strings.TrimSpace(l.first(page.Record))
		if text == "" || most > 0 && len(text) <= most { // No character takes more columns than bytes.
			return
		}
		if width := uniseg.StringWidth(text); width < least {
			p.Report(Fault{
				Message: fmt.Sprintf("Its %s is only %s wide", l.name, textutil.Plural(width, "column")), Evidence: phrase.Quote(text),
			})
		} else if most > 0 && width > most {
			p.Report(Fault{
				Message:  fmt.Sprintf("Its %s is %s columns wide; about %d are shown", l.name, textutil.Number(width), most),
				Evidence: phrase.Quote(text),
			})
		}
	})
}
