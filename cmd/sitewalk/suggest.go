package main

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) suggestCommand() *cobra.Command {
	var options inventory.SuggestOptions
	command := &cobra.Command{
		Use:     "suggest",
		Short:   "Suggest internal links, on words that the pages already have",
		Example: "  sitewalk suggest --limit 30\n  sitewalk suggest --to /guides/winter-riding",
		Args:    cobra.NoArgs,
	}
	command.Flags().Var(filledFlag{&options.Target}, "to", "only links to the page at this `URL` or path")
	command.Flags().Var(filledFlag{&options.Source}, "from", "only links from the page at this `URL` or path")
	addWindowFlags(command, &options.Window)
	command.Flag("limit").Usage = "list at most `N` suggestions, or \"unlimited\" (default 10)"
	return answerWithVectors(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (*inventory.SuggestionReport, error) {
		report, err := inv.SuggestLinks(ctx, crawl, options)
		if err == nil {
			out.suggestions(report, options.Offset)
		}
		return report, err
	})
}

func (s *sheet) suggestions(report *inventory.SuggestionReport, offset int) {
	for i := range report.Suggestions {
		s.suggestion(offset+i+1, &report.Suggestions[i], report.Unknown == "")
	}
	switch shown := len(report.Suggestions); {
	case report.Total == 0:
		s.line("No suggestions: %s.", report.WhyNone)
	case shown < report.Total:
		s.line("Showing %s of %s; --limit and --offset show others.", textutil.Number(shown), textutil.Plural(report.Total, "suggestion"))
	}
	if report.UnmatchedTotal > 0 {
		s.line("No sentence was found for %s with no known path from the homepage; a link needs new words:", textutil.Plural(report.UnmatchedTotal, "page"))
		for _, page := range report.Unmatched {
			s.row("  "+s.short(page.URL), shortCell(page.Title))
		}
		if more := report.UnmatchedTotal - len(report.Unmatched); more > 0 {
			s.line("  and %s more; \"sitewalk orphans\" lists them", textutil.Number(more))
		}
	}
	s.doubt("Links or sentences may have been missed", assess.JoinReasons(report.Unknown, report.CutText))
}

func (s *sheet) suggestion(number int, link *inventory.Suggestion, certain bool) {
	need := cmp.Or(map[inventory.Need]string{
		inventory.NeedOrphan: "an orphan", inventory.NeedFewInbound: "few inbound links", inventory.NeedNone: "well linked already",
	}[link.Need], string(link.Need))
	if !certain && link.Target.Depth == nil {
		need = "perhaps " + need
	}
	depth := clicksOrNone(link.Target.Depth)
	if after := clicksOrNone(link.DepthAfter); after != depth {
		depth += " → " + after
	}
	s.line("%2d. On %s, link to %s (%s)", number, s.short(link.Source.URL), s.short(link.Target.URL), need)
	s.line("    %s[[%s]]%s", link.Sentence[:link.AnchorAt.Start], link.Anchor, link.Sentence[link.AnchorAt.End:])
	s.line("    depth %s, link score %.3g → %.3g", depth, link.Target.LinkScore, link.LinkScoreAfter)
	if link.Unknown != "" {
		s.line("    Check first: %s.", link.Unknown)
	}
	s.row()
}

func clicksOrNone(depth *int) string {
	if depth == nil {
		return "none"
	}
	return strconv.Itoa(*depth)
}
