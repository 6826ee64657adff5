package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/export"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) markdownCommand() *cobra.Command {
	command := newCommand("markdown FILE", "Print the main content of an HTML file as Markdown",
		"markdown page.html --url https://example.com/page", "markdown - --plain < page.html")
	command.Args = oneArgument(`an HTML file, or "-" for standard input`)
	url := command.Flags().String("url", "", "the page's `URL`, for its links (default: its canonical or base URL)")
	plain := command.Flags().Bool("plain", false, "print bare text")
	command.RunE = func(_ *cobra.Command, args []string) error {
		html, err := a.readPage(args[0])
		if err != nil {
			return err
		}
		content, err := sitewalk.MainContent(*url, html)
		if err != nil {
			return err
		}
		text := content.Markdown
		if *plain {
			text = content.Text
		}
		if text == "" {
			command.PrintErrln("The page has no main content. One that scripts fill in must be saved from a browser.")
			return a.print(content, "")
		}
		if content.URL == "" && !*plain {
			command.PrintErrln("The page does not state its URL, so any relative links and pictures are left out; --url keeps them.")
		}
		return a.print(content, strings.TrimSuffix(text, "\n")+"\n")
	}
	return command
}

// maxPageFile is the largest page that the markdown command reads, well above what a crawl does by default.
const maxPageFile = 64 << 20

// readPage reads an HTML file, or standard input for "-".
func (a *app) readPage(name string) ([]byte, error) {
	input := a.stdin
	switch {
	case urls.IsWeb(name):
		return nil, usagef(`markdown reads a file and fetches nothing; use "curl URL | sitewalk markdown - --url URL"`)
	case name == "-":
		name = "standard input"
	default:
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	html, err := io.ReadAll(io.LimitReader(input, maxPageFile+1))
	if err != nil {
		return nil, err
	}
	return html, checkPage(name, html)
}

func checkPage(name string, html []byte) error {
	if len(html) > maxPageFile {
		return fmt.Errorf("%s is over %d MiB, which is too large for a page", name, maxPageFile>>20)
	}
	text, _ := textutil.DecodeBOM(html)
	if len(bytes.TrimSpace(text)) == 0 {
		return fmt.Errorf("%s is empty", name)
	}
	// A stray control character in markup makes no binary file, and ISO-2022-JP is written with them.
	kind := http.DetectContentType(text)
	if !strings.HasPrefix(kind, "text/") && !bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")) {
		return fmt.Errorf("%s is not HTML: it looks like %s", name, kind)
	}
	return nil
}

// exportContent writes the table of content or of passages. since is the ID of the crawl to compare with, or 0.
func (a *app) exportContent(ctx context.Context, on subject, part export.Part, format export.Format, since int64) error {
	var before export.Part
	if since != 0 {
		earlier, err := archive.New(on.store).Crawl(ctx, on.site, since)
		if err != nil {
			return hint(err, "crawls")
		}
		if before, err = partOf(ctx, on.store, earlier, part.Filter); err != nil {
			return err
		}
	} else if assess.IsSuspect(&on.crawl.Crawl) {
		return fmt.Errorf(`crawl %d is not taken for the site, as %s; "sitewalk accept" takes it`, on.crawl.ID, on.crawl.Assessment.Reason)
	}
	inv, cut := inventory.New(on.store, inventory.Config{}), 0
	pages := func(yield func(inventory.PageDelta, error) bool) {
		for page, err := range export.ContentSince(ctx, inv, before, part) {
			if page.Content.Cut {
				cut++
			}
			if !yield(page, err) {
				return
			}
		}
	}
	write := export.Content
	if on.arg == "passages" {
		write = export.Passages
	}
	if err := write(a.stdout, format, export.Deltas{Crawl: on.crawl.ID, Pages: pages, Compared: since != 0}); err != nil {
		return err
	}
	a.noteMissingContent(on.crawl, cut)
	refill, err := inv.PagesToRefill(ctx, before.Crawl, on.crawl)
	refill = slices.DeleteFunc(refill, func(url string) bool { return !part.Has(url) })
	if len(refill) > 0 {
		fmt.Fprintf(a.stderr, "Crawl %d has more of the text or structure of %s than crawl %d kept, which is no change. "+
			"Fill your index anew, once, from an export without --since.\n", on.crawl.ID, textutil.Plural(len(refill), "page"), since)
	}
	return err
}

func (a *app) noteMissingContent(crawl *archive.Crawl, cut int) {
	if missed := assess.Of(&crawl.Crawl).Missed; missed != "" {
		fmt.Fprintf(a.stderr, "Pages that crawl %d could not see have no row: %s.\n", crawl.ID, textutil.Printable(missed))
	}
	if cut > 0 {
		fmt.Fprintf(a.stderr, "Crawl %d kept only the start of the text of %s; the column \"cut\" says which.\n",
			crawl.ID, textutil.Plural(cut, "page"))
	}
}
