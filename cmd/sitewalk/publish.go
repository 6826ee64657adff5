package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/atomicfile"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/publish"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const baseHelp = "the `URL` of the folder that will serve it; only pages under that are listed (default: the homepage's host)"

func (a *app) sitemapCommand() *cobra.Command {
	var options publish.SitemapOptions
	var folder string
	command := newCommand("sitemap", "Write an XML sitemap of the indexable canonical pages",
		"sitemap > sitemap.xml", "sitemap --out public", "sitemap --base https://blog.example.com/ --out blog/public")
	command.Long = "Write an XML sitemap of the indexable canonical pages. A page has a lastmod if the kept\n" +
		"crawls show when its main content changed. Over 50,000 URLs or 50 MB make several files\nand an index, which need --out."
	command.Flags().Var(filledFlag{&folder}, "out", "write sitemap.xml, and any parts, to this `folder` (default: standard output)")
	command.Flags().Var(filledFlag{&options.Base}, "base", baseHelp)
	command.Flags().BoolVar(&options.AllowIncomplete, "allow-incomplete", false, "write it even if the crawl missed pages")
	command.PreRunE = func(*cobra.Command, []string) error {
		if filepath.Ext(folder) == ".xml" {
			return usagef("--out takes the folder to write %s in, not a file", publish.SitemapName)
		}
		return nil
	}
	return a.onPublished(command, func(ctx context.Context, on subject) error {
		sitemap, err := publish.NewSitemap(ctx, on.store, on.crawl, options)
		if err != nil {
			return publishingAdvice(err)
		}
		var files []string
		switch {
		case folder != "":
			files, err = writeSitemap(folder, sitemap)
		case !a.json:
			err = a.printSitemap(sitemap)
		}
		if err != nil {
			return err
		}
		a.noteSource(&sitemap.Source, describeSitemap(sitemap, files))
		return a.print(sitemapOutput{sitemap, files}, "")
	})
}

// onPublished has a command run on a crawl, which may be a preview's that is shown at the live address.
func (a *app) onPublished(command *cobra.Command, run action) *cobra.Command {
	var flags liveFlags
	flags.add(command)
	command.Flag("against").Usage = "take this site for a preview of the live `site`, whose crawl shows what a blanket noindex hides"
	return a.onCrawl(command, &archive.CrawlQuery{WithText: true}, func(ctx context.Context, on subject) error {
		err := flags.check()
		if err == nil && flags.given() {
			on, _, err = flags.pair(ctx, on, 0)
		}
		if err != nil {
			return err
		}
		for _, sentence := range listing.Preview(on.crawl.Preview) {
			fmt.Fprintln(a.stderr, sentence)
		}
		return run(ctx, on)
	})
}

// sitemapOutput is what sitemap prints with --json.
type sitemapOutput struct {
	*publish.Sitemap
	Files []string `json:"files,omitempty"`
}

func (a *app) printSitemap(sitemap *publish.Sitemap) error {
	for name, content := range sitemap.Files() {
		if name != publish.SitemapName {
			return usagef("%s need several files; name a folder with --out", textutil.Plural(len(sitemap.Entries), "URL"))
		}
		if _, err := a.stdout.Write(content); err != nil {
			return err
		}
	}
	return nil
}

func writeSitemap(folder string, sitemap *publish.Sitemap) (files []string, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for name, content := range sitemap.Files() {
		name = filepath.Join(folder, name)
		if err := atomicfile.Write(name, content); err != nil {
			return nil, err
		}
		files = append(files, name)
	}
	return files, nil
}

func describeSitemap(sitemap *publish.Sitemap, files []string) string {
	dated := 0
	for _, entry := range sitemap.Entries {
		if !entry.LastModified.IsZero() {
			dated++
		}
	}
	text := fmt.Sprintf("Listed %s, %s with a lastmod", textutil.Plural(len(sitemap.Entries), "URL"), textutil.Number(dated))
	if files != nil {
		text += ", in " + textutil.List(files)
	}
	return text + "."
}

func (a *app) llmsCommand() *cobra.Command {
	var options publish.LLMsOptions
	command := newCommand("llms-txt", "Write an llms.txt: the site's sections and main pages, for language models",
		"llms-txt > llms.txt", `llms-txt --limit 50 --description "Bicycle repairs in Leeds"`)
	command.Flags().Var(filledFlag{&options.Base}, "base", baseHelp)
	command.Flags().StringVar(&options.Name, "name", "", "the site's `name` (default: from its homepage and titles)")
	command.Flags().StringVar(&options.Description, "description", "", "a `sentence` about the site (default: from its homepage)")
	command.Flags().Func("limit", "list at most `N` pages, or \"unlimited\" (default 200)", setLimit(&options.MaxLinks))
	return a.onPublished(command, func(ctx context.Context, on subject) error {
		file, err := publish.NewLLMsTxt(ctx, on.store, on.crawl, options)
		if err != nil {
			return publishingAdvice(err)
		}
		if err := a.print(file, file.Markdown()); err != nil {
			return err
		}
		listed := 0
		for _, section := range file.Sections {
			listed += len(section.Links)
		}
		a.noteSource(&file.Source, fmt.Sprintf("Listed %s of %s.", textutil.Number(listed), textutil.Plural(listed+file.Unlisted, "page")))
		return nil
	})
}

// noteSource says on standard error what a file has, and what it lacks.
func (a *app) noteSource(source *publish.Source, listed string) {
	if leftOut := source.DescribeLeftOut(); leftOut != "" {
		listed += " Left out: " + leftOut + "."
	}
	lines := []string{listed}
	if others := source.OtherBases; others != nil {
		lines = append(lines, fmt.Sprintf("Each host needs a file of its own, and the crawl has %s more, such as --base %s",
			textutil.Number(len(others)), others[0]))
	}
	for _, line := range append(lines, source.Warnings...) {
		fmt.Fprintln(a.stderr, textutil.Printable(line))
	}
}

func publishingAdvice(err error) error {
	switch {
	case errors.Is(err, publish.ErrIncomplete):
		return fmt.Errorf("%w; crawl again, or use --allow-incomplete", err)
	case errors.Is(err, publish.ErrSuspect):
		return fmt.Errorf(`%w; "sitewalk accept" takes it`, err)
	}
	return err
}
