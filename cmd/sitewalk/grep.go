package main

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) grepCommand() *cobra.Command {
	var query inventory.GrepQuery
	var tally inventory.GrepTally
	command := newCommand("grep PATTERN", "List the pages whose HTML has a pattern, or lacks it",
		"grep 'G-[A-Z0-9]+'", "grep 'gtag|GTM-' --missing", "grep -iF 'gtag(' --template post --json", "grep -- --brand-color")
	command.Long = "Search the HTML that a crawl kept, as the server sent it. PATTERN is a regular expression,\n" +
		"much as for grep -E. Finding nothing is no failure. Pages whose HTML was not kept are named apart."
	command.Args = func(command *cobra.Command, args []string) error {
		if err := oneArgument("a pattern")(command, args); err != nil {
			return err
		}
		query.Pattern = args[0]
		err := query.Validate()
		if err != nil && !query.Fixed && query.Pattern != "" {
			return fmt.Errorf("%w; -F looks for plain text", err)
		}
		return err
	}
	command.SetFlagErrorFunc(adviseDashes("a pattern"))
	flags := command.Flags()
	flags.BoolVar(&tally.Missing, "missing", false, "list the pages that lack it")
	flags.BoolVarP(&query.Fixed, "fixed-strings", "F", false, "take the pattern for plain text")
	flags.BoolVarP(&query.IgnoreCase, "ignore-case", "i", false, "let letters match in either case")
	flags.BoolVar(&tally.WithUtility, "utility", false, "list the utility pages that were read too, such as login and edit forms")
	addFilter(command, &query.Filter)
	limit := a.addLimit(command, "pages", 50)
	return a.onCrawl(command, &archive.CrawlQuery{WithText: true}, func(ctx context.Context, on subject) error {
		pages := inventory.New(on.store, inventory.Config{}).Grep(ctx, on.crawl, query)
		return a.printGrep(on.crawl, listedOf(pages, &tally, limit.window().Limit), &tally)
	})
}

// listedOf tallies all the pages, and yields those to print.
func listedOf(pages iter.Seq2[inventory.GrepPage, error], tally *inventory.GrepTally, limit int) iter.Seq2[inventory.GrepPage, error] {
	return func(yield func(inventory.GrepPage, error) bool) {
		for page, err := range pages {
			wanted := err != nil || tally.Add(page) && (limit == sitewalk.NoLimit || tally.Listed <= limit)
			if wanted && !yield(page, err) {
				return
			}
		}
	}
}

// printGrep writes the pages, and what was left out. JSON is a bare list, so then that goes to standard error.
func (a *app) printGrep(crawl *archive.Crawl, pages iter.Seq2[inventory.GrepPage, error], tally *inventory.GrepTally) error {
	out, to := view.NewSheet(crawl.Home), a.stdout
	var err error
	if a.json {
		to, err = a.stderr, printArray(a.stdout, pages)
	} else {
		err = out.Grep(pages, tally)
	}
	if err != nil {
		return err
	}
	out.GrepGaps(tally)
	out.Caveat("There may be more", assess.MissingPages(&crawl.Crawl))
	_, err = io.WriteString(to, out.String())
	return err
}

// printHTML prints a page's bytes as they were stored. A terminal gets them in UTF-8, without what could control it.
func (a *app) printHTML(ctx context.Context, inv *inventory.Inventory, on subject) error {
	page, err := inv.HTML(ctx, on.crawl, on.arg)
	if err != nil {
		return err
	}
	if page.RedirectedFrom != "" && !a.json {
		fmt.Fprintf(a.stderr, "This is %s, to which that redirects.\n", textutil.Printable(page.URL))
	}
	if file, ok := a.stdout.(*os.File); a.json || ok && term.IsTerminal(int(file.Fd())) {
		return a.print(page, strings.TrimSuffix(page.HTML, "\n")+"\n")
	}
	_, err = a.stdout.Write(page.Body)
	return err
}
