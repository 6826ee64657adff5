package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) searchCommand() *cobra.Command {
	var query inventory.Query
	var semantic, hybrid bool
	command := &cobra.Command{
		Use:   "search QUERY",
		Short: "Search a crawl's pages by their words, their meaning or both",
		Long: "Search a crawl's pages. A page needs only some of the words, but must have each phrase\n" +
			"that is in double quotes. Nothing else is syntax.",
		Example: "  sitewalk search opening hours\n  sitewalk search '\"winter tyres\" price'\n" +
			"  sitewalk search 'how much is delivery' --hybrid\n  sitewalk search -- --force",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return errors.New("search needs a query")
			case semantic && hybrid:
				return errors.New("choose one of --semantic and --hybrid")
			case semantic:
				query.Mode = inventory.SearchSemantic
			case hybrid:
				query.Mode = inventory.SearchHybrid
			}
			query.Text = strings.Join(args, " ")
			return nil
		},
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown ") {
			return fmt.Errorf("%w; put -- before a query that starts with a dash", err)
		}
		return err
	})
	command.Flags().BoolVar(&semantic, "semantic", false, "match by meaning")
	command.Flags().BoolVar(&hybrid, "hybrid", false, "match by words and meaning together, which finds the most")
	addWindowFlags(command, &query.Window)
	return answerWithVectors(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) ([]inventory.Hit, error) {
		hits, err := inv.Search(ctx, crawl, query)
		if err != nil {
			return nil, err
		}
		return hits, a.listHits(ctx, inv, crawl, query, hits, out)
	})
}

func (a *app) similarCommand() *cobra.Command {
	var window inventory.Window
	command := &cobra.Command{
		Use:     "similar URL",
		Short:   "List the pages that are most like one",
		Example: "  sitewalk similar /guides/winter-riding",
		Args:    oneArgument("a URL or a path"),
	}
	addWindowFlags(command, &window)
	return answerWithVectors(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) ([]inventory.Hit, error) {
		hits, err := inv.Similar(ctx, crawl, command.Flags().Arg(0), inventory.SimilarOptions{Window: window})
		if err != nil {
			return nil, err
		}
		return hits, a.listHits(ctx, inv, crawl, inventory.Query{Window: window}, hits, out)
	})
}

func (a *app) embedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "embed",
		Short:   "Embed a crawl's pages now, rather than at the first query that needs them",
		Example: "  sitewalk embed\n  sitewalk embed --embedder ollama",
		Args:    cobra.NoArgs,
	}
	return answerWithVectors(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (inventory.Embedding, error) {
		embedding, err := inv.Embed(ctx, crawl)
		out.line("%s", describeEmbedding(&embedding))
		return embedding, err
	})
}

func describeEmbedding(e *inventory.Embedding) string {
	return fmt.Sprintf("Vectors: %s, %s of them newly embedded, in %s of %s.",
		textutil.Plural(e.Pages, "page"), textutil.Number(e.Embedded), textutil.Plural(e.Dimensions, "dimension"), e.Model)
}

func addWindowFlags(command *cobra.Command, window *inventory.Window) {
	command.Flags().Var(limitFlag{&window.Limit}, "limit", "list at most `N` pages, or \"unlimited\" (default 10)")
	command.Flags().IntVar(&window.Offset, "offset", 0, "pass over the first `N`")
}

// listHits writes hits, and why there may be others. JSON is a bare list, so then that goes to standard error.
func (a *app) listHits(
	ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, query inventory.Query, hits []inventory.Hit,
	out *sheet,
) error {
	unsearched, err := inv.Unsearched(ctx, crawl, query)
	if err != nil {
		return err
	}
	const lead = "Pages may have been missed"
	missed := assess.JoinReasons(assess.Of(&crawl.Crawl).Missed, unsearched)
	out.hits(hits, query.Offset)
	out.doubt(lead, missed)
	if a.json && missed != "" {
		fmt.Fprintf(a.stderr, "%s: %s.\n", lead, textutil.Printable(missed))
	}
	return nil
}

func (s *sheet) hits(hits []inventory.Hit, offset int) {
	for i, hit := range hits {
		if i > 0 {
			s.row()
		}
		address := hit.URL
		if hit.Copies > 0 {
			address += " (also at " + textutil.Plural(hit.Copies, "other URL") + ")"
		}
		if !hit.Indexable {
			address += " (not indexable)"
		}
		s.line("%2d. %s", offset+i+1, cmp.Or(hit.Title, "(no title)"))
		s.line("    %s", address)
		if hit.Snippet != "" {
			s.line("    %s", hit.Snippet)
		}
	}
	if len(hits) == 0 && offset > 0 {
		s.line("There are no more pages.")
	} else if len(hits) == 0 {
		s.line("No pages were found.")
	}
}
