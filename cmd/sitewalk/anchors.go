package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) anchorsCommand() *cobra.Command {
	var limit sheetLimit
	command := &cobra.Command{
		Use:     "anchors [URL]",
		Short:   "Audit the text of internal links, to every page or to one",
		Example: "  sitewalk anchors\n  sitewalk anchors /pricing",
		Args:    cobra.MaximumNArgs(1),
	}
	limit.add(command, "problems, targets and anchors of a target", 15)
	return answerOnSheet(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.AnchorAudit, error) {
		target := command.Flags().Arg(0)
		result, err := inv.Anchors(ctx, crawl, inventory.AnchorOptions{Target: target, Window: limit.window(a)})
		if err != nil {
			return nil, hint(err, "pages")
		}
		out.line("Found %s with the anchors of internal links.", textutil.Plural(result.ProblemsTotal, "problem"))
		for _, problem := range result.Problems {
			out.anchorProblem(problem)
		}
		out.rest(len(result.Problems), result.ProblemsTotal)
		for i := range result.Targets {
			page := &result.Targets[i]
			if page.Anchors = page.Anchors[:limit.of(a, len(page.Anchors))]; target != "" {
				out.anchorsOf(page)
			}
		}
		out.doubt("There may be more", result.Unknown)
		return result, nil
	})
}

func (s *sheet) anchorProblem(problem inventory.AnchorProblem) {
	const examples = 3
	what := map[inventory.AnchorProblemKind]string{
		inventory.AnchorOnlyGeneric: "Only generic or empty anchors", inventory.AnchorEmpty: "Links without text",
		inventory.AnchorGeneric: "Generic " + anchorCell(problem.Anchor), inventory.AnchorBareURL: "A URL as the text",
		inventory.AnchorAmbiguous: "Ambiguous " + anchorCell(problem.Anchor),
	}[problem.Kind]
	s.row()
	s.line("%s: on %s, to %s", what, textutil.Plural(problem.Pages, "page"), cmp.Or(s.short(problem.Target), textutil.Plural(problem.Targets, "page")))
	for _, link := range problem.Examples[:min(len(problem.Examples), examples)] {
		s.line("  %s → %s", s.short(link.Source), s.short(link.Target))
	}
}

func (s *sheet) anchorsOf(target *inventory.AnchorTarget) {
	s.row()
	s.line("%s has %s, from %s", s.short(target.URL), textutil.Plural(target.Distinct, "anchor"), textutil.Plural(target.Inbound, "page"))
	for _, anchor := range target.Anchors {
		s.row("  "+anchorCell(anchor.Text), textutil.Plural(anchor.Pages, "page"), textutil.Number(anchor.InContent)+" in content", "as on "+s.short(anchor.Sources[0]))
	}
	s.rest(len(target.Anchors), target.Distinct)
}
