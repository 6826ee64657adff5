package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Links writes the first of the links on a page or to it. A minimal crawl kept neither their text nor their place.
func (s *Sheet) Links(found *inventory.PageLinks, shown int, inbound, minimal bool) {
	relation := "on"
	if inbound {
		sources := map[string]bool{}
		for _, link := range found.Links {
			sources[link.Source] = true
		}
		relation = "from " + textutil.Plural(len(sources), "page") + " to"
	}
	if found.RedirectedFrom != "" {
		s.Line("%s redirects to %s.", s.short(found.RedirectedFrom), s.short(found.URL))
	}
	s.Line("%s %s %s", textutil.Plural(len(found.Links), "link"), relation, s.short(found.URL))
	for _, link := range found.Links[:shown] {
		s.pageLink(link, inbound, minimal)
	}
	s.Rest(shown, len(found.Links))
	s.Caveat("There may be more", found.Unknown)
}

func (s *Sheet) pageLink(link inventory.PageLink, inbound, minimal bool) {
	place, url, notes := "content", link.Target, strings.Fields(link.Rel)
	if !link.Content {
		place = string(link.Region)
		if link.Region == "" || link.Region == storage.RegionMain {
			place = "template"
		}
	}
	if link.Count > 1 {
		notes = append(notes, textutil.Plural(link.Count, "time"))
	}
	switch {
	case inbound && link.FinalURL != "":
		url = link.Source
		notes = append(notes, "through "+s.short(link.Target))
	case inbound:
		url = link.Source
	case link.FinalURL != "" && link.Reason != "":
		notes = append(notes, fmt.Sprintf("redirects to %s (%s)", s.short(link.FinalURL), link.Reason))
	case link.FinalURL != "":
		notes = append(notes, "redirects to "+s.short(link.FinalURL))
	case link.Outcome != "" && link.Outcome != storage.OutcomeOK:
		notes = append(notes, outcomeCell(link.Outcome, link.Reason, link.Status))
	}
	if minimal {
		s.Row("  "+s.short(url), strings.Join(notes, ", "))
		return
	}
	text := anchorCell(link.Anchor)
	if len(notes) > 0 {
		text += "  " + strings.Join(notes, ", ")
	}
	s.Row("  "+place, s.short(url), text)
}

// Anchors writes an anchor audit's problems and, with targets, the anchors of each of those.
func (s *Sheet) Anchors(result *inventory.AnchorAudit, targets bool) {
	s.Line("Found %s with the anchors of internal links.", textutil.Plural(result.ProblemsTotal, "problem"))
	for _, problem := range result.Problems {
		s.anchorProblem(problem)
	}
	s.Rest(len(result.Problems), result.ProblemsTotal)
	if targets {
		for _, target := range result.Targets {
			s.paragraph("%s has %s, from %s",
				s.short(target.URL), textutil.Plural(target.Distinct, "anchor"), textutil.Plural(target.Inbound, "page"))
			for _, anchor := range target.Anchors {
				s.Row("  "+anchorCell(anchor.Text), textutil.Plural(anchor.Pages, "page"),
					textutil.Number(anchor.InContent)+" in content", "as on "+s.short(anchor.Sources[0]))
			}
			s.Rest(len(target.Anchors), target.Distinct)
		}
	}
	s.Caveat("There may be more", result.Unknown)
}

func (s *Sheet) anchorProblem(problem inventory.AnchorProblem) {
	const examples = 3
	what := map[inventory.AnchorProblemKind]string{
		inventory.AnchorOnlyGeneric: "Only generic or empty anchors", inventory.AnchorEmpty: "Links without text",
		inventory.AnchorGeneric: "Generic " + anchorCell(problem.Anchor), inventory.AnchorBareURL: "A URL as the text",
		inventory.AnchorAmbiguous: "Ambiguous " + anchorCell(problem.Anchor),
	}[problem.Kind]
	s.paragraph("%s: on %s, to %s", what, textutil.Plural(problem.Pages, "page"),
		cmp.Or(s.short(problem.Target), textutil.Plural(problem.Targets, "page")))
	for _, link := range problem.Examples[:min(len(problem.Examples), examples)] {
		s.Line("  %s → %s", s.short(link.Source), s.short(link.Target))
	}
}

// Suggestions writes link suggestions, numbered from an offset.
func (s *Sheet) Suggestions(report *inventory.SuggestionReport, offset int) {
	for i := range report.Suggestions {
		s.suggestion(offset+i+1, &report.Suggestions[i], report.Unknown == "")
	}
	switch shown := len(report.Suggestions); {
	case report.Total == 0:
		s.Line("No suggestions: %s.", report.WhyNone)
	case shown < report.Total:
		s.Line("Showing %s of %s; --limit and --offset show others.", textutil.Number(shown), textutil.Plural(report.Total, "suggestion"))
	}
	if report.UnmatchedTotal > 0 {
		s.Line("No sentence was found for %s with no known path from the homepage; a link needs new words:",
			textutil.Plural(report.UnmatchedTotal, "page"))
		for _, page := range report.Unmatched {
			s.Row("  "+s.short(page.URL), shortCell(page.Title))
		}
		if more := report.UnmatchedTotal - len(report.Unmatched); more > 0 {
			s.Line("  and %s more; \"sitewalk orphans\" lists them", textutil.Number(more))
		}
	}
	s.Caveat("Links or sentences may have been missed", assess.JoinReasons(report.Unknown, report.CutText))
}

func (s *Sheet) suggestion(number int, link *inventory.Suggestion, certain bool) {
	need := cmp.Or(map[inventory.Need]string{
		inventory.NeedOrphan: "an orphan", inventory.NeedFewInbound: "few inbound links", inventory.NeedNone: "well linked already",
	}[link.Need], string(link.Need))
	if !certain && link.Target.Depth == nil {
		need = "perhaps " + need
	}
	depth := depthCell(link.Target.Depth, "none")
	if after := depthCell(link.DepthAfter, "none"); after != depth {
		depth += " → " + after
	}
	s.Line("%2d. On %s, link to %s (%s)", number, s.short(link.Source.URL), s.short(link.Target.URL), need)
	s.Line("    %s[[%s]]%s", link.Sentence[:link.AnchorAt.Start], link.Anchor, link.Sentence[link.AnchorAt.End:])
	s.Line("    depth %s, link score %.3g → %.3g", depth, link.Target.LinkScore, link.LinkScoreAfter)
	if link.Unknown != "" {
		s.Line("    Check first: %s.", link.Unknown)
	}
	s.Row()
}
