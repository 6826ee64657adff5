package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/collector"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// indexingBytes is room for the garbage of a first search, which unpacks every page while someone waits.
const indexingBytes = 192 << 20

func (a *app) searchCommand() *cobra.Command {
	var query inventory.Query
	var semantic, hybrid, passages bool
	var fallback *inventory.Fallback
	command := newCommand("search QUERY", "Search a crawl's pages by their words, their meaning or both",
		"search opening hours", `search '"winter tyres" price'`, "search 'how much is delivery' --hybrid",
		"search 'how do I mend a puncture' --passages", "search -- --force")
	command.Long = "Search a crawl's pages. A page needs only some of the words, but must have each phrase\n" +
		"that is in double quotes. Nothing else is syntax. For a word that no page has, it looks\n" +
		"for longer words and near spellings, and says so."
	command.Args = func(_ *cobra.Command, args []string) error {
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
	}
	command.SetFlagErrorFunc(adviseDashes("a query"))
	command.Flags().BoolVar(&semantic, "semantic", false, "match by meaning")
	command.Flags().BoolVar(&hybrid, "hybrid", false, "match by words and meaning together")
	command.Flags().BoolVar(&passages, "passages", false, "list the passages that match, each with its link, headings and text")
	addFilter(command, &query.Filter)
	addWindowFlags(command, &query.Window)
	command.Flag("limit").Usage = "list at most `N` pages or passages, or \"unlimited\" (default 10)"
	command.PostRunE = func(*cobra.Command, []string) error { return fallbackError(fallback) }
	return a.inquire(command, new(embedderFlags), func(ctx context.Context, q inquiry) (hits any, err error) {
		collector.Allow(indexingBytes)
		if hits, fallback, err = listMatches(ctx, q, query, passages); err != nil {
			return nil, err
		}
		if fallback != nil && a.json { // A bare list cannot say that it is not what was asked for.
			return nil, fallback.Err
		}
		return hits, a.noteMissed(ctx, q, query)
	})
}

// adviseDashes explains an unknown flag to a command whose argument may look like one.
func adviseDashes(argument string) func(*cobra.Command, error) error {
	return func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown ") {
			return fmt.Errorf("%w; put -- before %s that starts with a dash", err, argument)
		}
		return err
	}
}

func (a *app) similarCommand() *cobra.Command {
	var window inventory.Window
	command := newCommand("similar URL", "List the pages that are most like one", "similar /guides/winter-riding")
	command.Args = oneArgument("a URL or a path")
	addWindowFlags(command, &window)
	return a.inquire(command, new(embedderFlags), func(ctx context.Context, q inquiry) (any, error) {
		hits, err := q.inv.Similar(ctx, q.crawl, q.arg, inventory.SimilarOptions{Window: window})
		if err != nil {
			return nil, err
		}
		q.out.Hits(hits, window.Offset)
		return hits, a.noteMissed(ctx, q, inventory.Query{})
	})
}

func (a *app) embedCommand() *cobra.Command {
	command := newCommand("embed", "Embed a crawl's pages now, rather than at the first query that needs them",
		"embed", "embed --embedder ollama")
	return a.inquire(command, new(embedderFlags), func(ctx context.Context, q inquiry) (any, error) {
		embedding, err := q.inv.Embed(ctx, q.crawl)
		q.out.Line("%s", view.Embedding(&embedding))
		return embedding, err
	})
}

// listMatches lists the pages or the passages that match, by words if the embedder fails.
func listMatches(ctx context.Context, q inquiry, query inventory.Query, passages bool) (any, *inventory.Fallback, error) {
	if !passages {
		hits, fallback, err := q.inv.SearchWithin(ctx, q.crawl, query, sitewalk.NoLimit)
		q.out.Hits(hits, query.Offset)
		return hits, fallback, err
	}
	hits, fallback, err := q.inv.SearchPassagesWithin(ctx, q.crawl, query, sitewalk.NoLimit)
	q.out.PassageHits(hits, query.Offset)
	return hits, fallback, err
}

// fallbackError is how a search ends that was to be by meaning and was by words. It is nil for any other.
func fallbackError(fallback *inventory.Fallback) error {
	if fallback == nil {
		return nil
	}
	return fmt.Errorf("only the words were matched: %w", fallback.Err)
}

// noteMissed writes why there may be other hits. JSON is a bare list, so then that goes to standard error.
func (a *app) noteMissed(ctx context.Context, q inquiry, query inventory.Query) error {
	unsearched, err := q.inv.Unsearched(ctx, q.crawl, query)
	if err != nil {
		return err
	}
	const lead = "Pages may have been missed"
	missed := assess.JoinReasons(assess.Of(&q.crawl.Crawl).Missed, unsearched)
	q.out.Caveat(lead, missed)
	if a.json && missed != "" {
		fmt.Fprintf(a.stderr, "%s: %s.\n", lead, textutil.Printable(missed))
	}
	return nil
}

func (a *app) suggestCommand() *cobra.Command {
	var options inventory.SuggestOptions
	command := newCommand("suggest", "Suggest internal links, on words that the pages already have",
		"suggest --limit 30", "suggest --to /guides/winter-riding")
	command.Flags().Var(filledFlag{&options.Target}, "to", "only links to the page at this `URL` or path")
	command.Flags().Var(filledFlag{&options.Source}, "from", "only links from the page at this `URL` or path")
	addWindowFlags(command, &options.Window)
	command.Flag("limit").Usage = "list at most `N` suggestions, or \"unlimited\" (default 10)"
	return a.inquire(command, new(embedderFlags), func(ctx context.Context, q inquiry) (any, error) {
		report, err := q.inv.SuggestLinks(ctx, q.crawl, options)
		if err == nil {
			q.out.Suggestions(report, options.Offset)
		}
		return report, err
	})
}

func (a *app) topicsCommand() *cobra.Command {
	var id int
	var options inventory.TopicOptions
	command := newCommand("topics", "Map the site's topics, with the hub of each and how well it is interlinked",
		"topics", "topics --topic 3")
	command.Flags().Func("topic", "list the pages of topic `N`", setCount(&id))
	command.Flags().Var(filledFlag{&options.Language}, "language", "map only the pages in the language with this `tag`, such as fr")
	return a.inquire(command, new(embedderFlags), func(ctx context.Context, q inquiry) (any, error) {
		topics, err := q.inv.Topics(ctx, q.crawl, options)
		if err != nil {
			return nil, err
		}
		if id > len(topics.Topics) {
			return nil, usagef("there is no topic %d: crawl %d has %s", id, q.crawl.ID, textutil.Plural(len(topics.Topics), "topic"))
		}
		defer q.out.Caveat("The map is uncertain, and a page that seems unlinked may not be", topics.Unknown)
		if id == 0 {
			q.out.Topics(topics)
			return topics, nil
		}
		q.out.Topic(topics, &topics.Topics[id-1])
		return topics.Topics[id-1], nil
	})
}
