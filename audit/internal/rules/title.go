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
	title := label{"title", func(r *Record) string { return r.Title }, titlesOf}
	description := label{
		"meta description", func(r *Record) string { return r.Description },
		func(page *Page) []string { return rivals(page.Details.Descriptions) },
	}
	h1 := label{name: "h1", first: func(r *Record) string { return r.H1 }}
	return []Rule{{
		ID: "title.missing", Severity: Error, Title: "Pages without a title", Local: true,
		When:  "A page's title is absent or empty.",
		Why:   "The title is a result's headline. Without one, engines make something up.",
		Fix:   "Add a title that says what the page is.",
		Check: perIndexable(title.checkMissing),
	}, {
		ID: "title.multiple", Severity: Warning, Title: "Pages with several titles", Local: true,
		When:  "A page has titles that differ. Those inside SVG do not count, nor do those in the body if the head has one.",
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
		When: "A title is wider than {title_max_columns} columns, " +
			"not counting the site's name at its end, or a last part or names of sections that follow the page's headline.",
		Why: "Results cut it off.",
		Fix: "Shorten it, or put what matters first.",
		Check: perFirstPage(func(p *Pass, page *Page) {
			// Results show the site's name by itself, so nothing is lost with it.
			if most := p.Thresholds.TitleMaxColumns; isWider(page.Title, most) && isWider(withoutSiteName(p, page), most) {
				title.checkWide(p, page, most)
			}
		}),
	}, {
		ID: "title.short", Severity: Notice, Title: "Short titles", Local: true,
		When:  "A title is narrower than {title_min_columns} columns, and is not the site's name on its homepage.",
		Why:   "It says too little to be matched or chosen.",
		Fix:   "Add what the page is about, and the site's name.",
		Check: perFirstPage(checkShortTitle),
	}, {
		ID: "description.missing", Severity: Notice, Title: "Pages without a description", Local: true,
		When:  "A page's meta description is absent or empty.",
		Why:   "Results then show whatever text the engine picks.",
		Fix:   "Sum the page up in a sentence or two, starting with the best-linked pages.",
		Check: perFirstPage(description.checkMissing),
	}, {
		ID: "description.multiple", Severity: Warning, Title: "Pages with several descriptions", Local: true,
		When:  "A page has meta descriptions that differ.",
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
		Check: perFirstPage(func(p *Pass, page *Page) { description.checkWide(p, page, p.Thresholds.DescriptionMaxColumns) }),
	}, {
		ID: "h1.missing", Severity: Warning, Title: "Pages without an h1", Local: true,
		When:  "A page's h1 is absent or empty, and no element has the role of one.",
		Why:   "The main heading tells readers, screen readers and engines what the page is about.",
		Fix:   "Mark the page's main heading up as h1.",
		Check: perIndexable(checkH1Missing),
	}, {
		ID: "h1.multiple", Severity: Notice, Title: "Pages with several h1 headings", Local: true,
		When: "A page shows h1 headings with different texts. " +
			"Hidden ones, and those in dialogs, in pop-ups or for one size of screen, do not count.",
		Why:   "It is unclear which one names the page.",
		Fix:   "Keep one, and make the others h2.",
		Check: perIndexable(checkH1Multiple),
	}, {
		ID: "h1.duplicate", Severity: Notice, Title: "Pages that share an h1",
		When:  "Indexable pages have the same first h1, and are not copies, translations or later pages of one list.",
		Why:   "The heading does not say what sets each page apart. Often it is the site's name.",
		Fix:   "Give each page a heading of its own.",
		Check: withDuplicates(h1.checkShared), Pairwise: true,
	}, {
		ID: "heading.order", Severity: Notice, Title: "Skipped heading levels", Local: true,
		When:  "A heading is two or more levels below the one before it. Hidden and empty headings are passed over.",
		Why:   "Screen readers and answer engines take the page's outline from its headings.",
		Fix:   "Use the next level down, and set the size in CSS.",
		Check: perIndexable(checkHeadingOrder),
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

// perFirstPage is perIndexable without the later pages of a list, which would repeat the findings of its first.
func perFirstPage(check func(*Pass, *Page)) func(*Pass) {
	return perIndexable(func(p *Pass, page *Page) {
		if !isLaterPage(page.Record) {
			check(p, page)
		}
	})
}

// titlesOf returns the titles that engines may choose among. One in the body is left over from a picture or a pasted page.
func titlesOf(page *Page) []string {
	titles := page.Details.Titles
	if inHead := len(titles) - page.Details.BodyTitles; inHead > 0 && titles[0] != "" {
		titles = titles[:inHead]
	}
	return rivals(titles)
}

// rivals returns the first of some texts, and those after it that say something else.
func rivals(texts []string) (distinct []string) {
	seen := map[string]bool{}
	for i, text := range texts {
		if i == 0 || text != "" && !seen[text] {
			distinct = append(distinct, text)
		}
		seen[text] = true
	}
	return distinct
}

// width returns how many columns a text takes.
func width(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return uniseg.StringWidth(text)
	}
	return len(text)
}

func isWider(text string, columns int) bool {
	return len(text) > columns && width(text) > columns // No character takes more columns than bytes.
}

func (l label) checkWide(p *Pass, page *Page, most int) {
	if text := strings.TrimSpace(l.first(page.Record)); isWider(text, most) {
		p.Report(Fault{
			Message:  fmt.Sprintf("Its %s is %s columns wide; about %d are shown", l.name, textutil.Number(width(text)), most),
			Evidence: phrase.Quote(text),
		})
	}
}

func checkShortTitle(p *Pass, page *Page) {
	if page.Title == "" || isWider(page.Title, p.Thresholds.TitleMinColumns-1) ||
		isHomepage(p, page.URL) && namesOf(p, page).match(page.Title) {
		return
	}
	p.Report(Fault{
		Message:  fmt.Sprintf("Its title is only %s wide", textutil.Plural(width(page.Title), "column")),
		Evidence: phrase.Quote(page.Title),
	})
}
