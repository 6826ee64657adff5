package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) suggestCommand() *cobra.Command {
	var from crawlSelection
	var model embedderFlags
	var options inventory.SuggestOptions
	command := &cobra.Command{
		Use:     "suggest",
		Short:   "Suggest internal links, on words that the pages already have",
		Example: "  sitewalk suggest --limit 30\n  sitewalk suggest --to /guides/winter-riding",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			embedder, err := model.embedder()
			if err != nil {
				return err
			}
			return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
				report, err := inventory.New(store, inventory.Config{Embedder: embedder}).SuggestLinks(command.Context(), crawl, options)
				if err != nil {
					return err
				}
				return a.print(report, suggestionsText(report, crawl.Home))
			})
		},
	}
	from.addFlags(command)
	model.add(command)
	command.Flags().Var(filledFlag{&options.To}, "to", "only links to the page at this `URL` or path")
	command.Flags().Var(filledFlag{&options.From}, "from", "only links from the page at this `URL` or path")
	command.Flags().Var(limitFlag{&options.Limit}, "limit", "show up to `N` suggestions, or unlimited (default 10)")
	return command
}

func suggestionsText(report *inventory.SuggestionReport, home string) string {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintln(&out, words.Printable(fmt.Sprintf(format, args...))) }
	short := func(page inventory.Page) string {
		if urls.Origin(page.URL) == urls.Origin(home) {
			return urls.RequestURI(page.URL)
		}
		return page.URL
	}
	for i, s := range report.Suggestions {
		need := needInWords(s.Need)
		if report.Unknown != "" && s.Target.Depth == nil {
			need = "perhaps " + need
		}
		line("%2d. On %s, link to %s (%s)", i+1, short(s.Source), short(s.Target), need)
		line("    %s[[%s]]%s", s.Sentence[:s.AnchorAt.Start], s.Anchor, s.Sentence[s.AnchorAt.End:])
		line("    %s", gainInWords(&s))
		line("")
	}
	switch shown := len(report.Suggestions); {
	case report.Total == 0:
		line("No suggestions: no sentence was found that clearly calls for such a link.")
	case shown < report.Total:
		line("These are %d of %s; --limit shows more.", shown, words.Plural(report.Total, "suggestion"))
	}
	if report.UnmatchedTotal > 0 {
		line("No sentence was found for %s that the homepage does not lead to, so one has to be written:", words.Plural(report.UnmatchedTotal, "page"))
		for _, page := range report.Unmatched {
			line("    %s  %s", short(page), page.Title)
		}
		if more := report.UnmatchedTotal - len(report.Unmatched); more > 0 {
			line("    and %s more", words.Number(more))
		}
	}
	if report.Unknown != "" {
		line("Pages may have links that were not seen, because %s.", report.Unknown)
	}
	return out.String()
}

func needInWords(need inventory.Need) string {
	switch need {
	case inventory.NeedOrphan:
		return "an orphan"
	case inventory.NeedFewInbound:
		return "few inbound links"
	case inventory.NeedNone:
		return "well linked already"
	}
	return string(need)
}

func gainInWords(s *inventory.Suggestion) string {
	clicks := func(depth *int) string {
		if depth == nil {
			return "none"
		}
		return strconv.Itoa(*depth)
	}
	depth := clicks(s.Target.Depth)
	if after := clicks(s.DepthAfter); after != depth {
		depth += " → " + after
	}
	return fmt.Sprintf("depth %s, link score %.3g → %.3g", depth, s.Target.LinkScore, s.LinkScoreAfter)
}
