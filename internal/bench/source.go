//go:build unix

package main

import (
	"context"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// sourceCommands read a crawl's HTML. None of grep's patterns has a literal prefix that is rare.
var sourceCommands = [][]string{
	{"grep", "gtag|GTM-", "--missing"},
	{"grep", "G-[A-Z0-9]+"},
	{"grep", "-i", "deprecated"},
	{"grep", `\w+@\w+\.com`},
	{"grep", "<a [^>]*href"},
	{"extract", "--css", "heading=h1"},
	{"extract", "--css", "heading=h1", "--xpath", "links[]=//link/@href", "--regex", `lang=lang="([^"]+)"`},
}

// compareSourceReads sets grep and extract against the crawl that they read, on the real site and at two sizes of site.
func (b *bench) compareSourceReads(ctx context.Context) error {
	site, err := onLoopback(b.site)
	if err != nil {
		return err
	}
	if err := b.compareWithCrawl(ctx, "The real site's source", site, sourceCommands...); err != nil {
		return err
	}
	for _, pages := range []int{10_000, 100_000} {
		server := httptest.NewServer(generatedSite{newProse(), pages})
		title := "The source of " + textutil.Plural(pages, "generated page")
		err := b.compareWithCrawl(ctx, title, server.URL, sourceCommands[0], sourceCommands[len(sourceCommands)-1])
		server.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) compareWithCrawl(ctx context.Context, title, site string, commands ...[]string) error {
	jobs := []job{b.firstCrawl(site)}
	for _, args := range commands {
		jobs = append(jobs, b.readJob(args))
	}
	r, err := b.table(ctx, title, jobs...)
	if err != nil {
		return err
	}
	for i := 1; i < len(jobs); i++ {
		printRatio("of the crawl's time for "+jobs[i].name, r[i].Took, r[0].Took)
	}
	return nil
}

// readJob runs a command on the last crawl. Its pages are those that it lists.
func (b *bench) readJob(args []string) job {
	return job{strings.Join(args, " "), func(ctx context.Context) (result, error) {
		var rows []struct{}
		measured, err := measure(b.onLastCrawl(ctx, args), &rows)
		measured.Pages = len(rows)
		return measured, err
	}}
}
