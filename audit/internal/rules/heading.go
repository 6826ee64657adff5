package rules

import (
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These checks pass over the later pages of a list, whose first page has the same finding.

func isHiddenHeading(page *Page, index int) bool {
	_, hidden := slices.BinarySearch(page.Details.HiddenHeadings, index)
	return hidden
}

// checkH1Missing takes a hidden h1 for one, since a script may show it and engines read it.
func checkH1Missing(p *Pass, page *Page) {
	if isLaterPage(page.Record) || slices.ContainsFunc(page.Details.RoleHeadings, func(h storage.RoleHeading) bool { return h.Level == 1 }) {
		return
	}
	fault := Fault{Message: "Has no h1"}
	for _, heading := range page.Details.Headings {
		if heading.Level != 1 {
			continue
		}
		if heading.Text != "" {
			return
		}
		fault.Evidence = "the tag is there, but empty"
	}
	p.Report(fault)
}

// checkH1Multiple counts a text once, since a page often has a copy of its heading for each size of screen.
func checkH1Multiple(p *Pass, page *Page) {
	const shown = 3
	var quoted []string
	count, seen := 0, map[string]bool{}
	for i, heading := range page.Details.Headings {
		if heading.Level != 1 || heading.Text == "" || isHiddenHeading(page, i) {
			continue
		}
		count++
		if text := textutil.Plain(heading.Text); !seen[text] && len(quoted) < shown {
			seen[text] = true
			quoted = append(quoted, phrase.Quote(phrase.Clip(heading.Text, 100)))
		}
	}
	if len(quoted) > 1 && !isLaterPage(page.Record) {
		p.Report(Fault{Message: fmt.Sprintf("Has %s h1 tags", textutil.Number(count)), Evidence: textutil.List(quoted), Cause: "repeated"})
	}
}

// checkHeadingOrder reports the first skip that is one whether or not the hidden headings before it come to be shown.
func checkHeadingOrder(p *Pass, page *Page) {
	if isLaterPage(page.Record) {
		return
	}
	byRole := page.Details.RoleHeadings
	lastShown, deepest := 0, 0 // deepest is that of the last shown heading, and of all since
	for i, heading := range page.Details.Headings {
		for ; len(byRole) > 0 && byRole[0].After <= i; byRole = byRole[1:] {
			deepest = max(deepest, byRole[0].Level)
		}
		if heading.Text == "" || isHiddenHeading(page, i) {
			deepest = max(deepest, heading.Level)
			continue
		}
		if lastShown > 0 && heading.Level > deepest+1 {
			// A footer's heading follows a different one on each page.
			message := fmt.Sprintf("Skips a level before an h%d", heading.Level)
			evidence := fmt.Sprintf("it goes from h%d to h%d at the heading %s", lastShown, heading.Level, phrase.Quote(heading.Text))
			p.Report(Fault{Message: message, Evidence: evidence, Cause: message})
			return
		}
		lastShown, deepest = heading.Level, heading.Level
	}
}
