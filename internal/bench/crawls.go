//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
)

const inMemory = ":memory:"

// buildCommand builds sitewalk into a folder.
func buildCommand(ctx context.Context, folder string) (string, error) {
	command := filepath.Join(folder, "sitewalk")
	if out, err := exec.CommandContext(ctx, "go", "build", "-C", "../..", "-o", command, "./cmd/sitewalk").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the command, which needs internal/bench as the working folder: %w: %s", err, out)
	}
	return command, nil
}

// compareOnSite runs colly and the command on the real site.
func (b *bench) compareOnSite(ctx context.Context) error {
	site, err := onLoopback(b.site)
	if err != nil {
		return err
	}
	r, err := b.table(ctx, "The real site",
		job{"colly", task{Kind: collyTask, Sites: []string{site}}.run},
		b.firstCrawl(site),
		job{"the same again", func(ctx context.Context) (result, error) { return b.crawl(ctx, site, b.database()) }},
		job{"sitewalk crawl, memory", func(ctx context.Context) (result, error) { return b.crawl(ctx, site, inMemory) }})
	if err != nil {
		return err
	}
	if r[1].Pages == 0 || r[2].Pages != r[1].Pages || r[3].Pages != r[1].Pages {
		return errors.New("the crawls did not all read the same pages")
	}
	// colly fetches some pages twice.
	perPage := r[0].Took * time.Duration(r[1].Pages) / time.Duration(max(r[0].Pages, 1))
	printRatio("times colly's speed, into SQLite", r[0].Took, r[1].Took)
	printRatio("the same, for each page fetched", perPage, r[1].Took)
	printRatio("times colly's speed, into memory", r[0].Took, r[3].Took)
	printRatio("the same, for each page fetched", perPage, r[3].Took)
	printRatio("of the first crawl's time for a recrawl", r[2].Took, r[1].Took)
	return nil
}

// compareSiteSizes runs the command on two generated sites.
func (b *bench) compareSiteSizes(ctx context.Context) error {
	var jobs []job
	for _, pages := range []int{10_000, 100_000} {
		server := httptest.NewServer(generatedSite{newProse(), pages})
		defer server.Close()
		jobs = append(jobs, b.firstCrawl(server.URL))
	}
	r, err := b.table(ctx, "Generated sites", jobs...)
	if err == nil {
		printRatio("times the time for ten times the pages", r[1].Took, r[0].Took)
	}
	return err
}

func (b *bench) database() string { return filepath.Join(b.folder, "bench.db") }

// firstCrawl crawls into a new database.
func (b *bench) firstCrawl(site string) job {
	return job{"sitewalk crawl, SQLite", func(ctx context.Context) (result, error) {
		if err := os.RemoveAll(b.database()); err != nil {
			return result{}, err
		}
		return b.crawl(ctx, site, b.database())
	}}
}

// crawl runs the command as its users do, with the audit, on all of a site.
func (b *bench) crawl(ctx context.Context, site, db string) (result, error) {
	var crawl struct {
		storage.Crawl
		Audit *audit.Result
	}
	measured, err := measure(exec.CommandContext(ctx, b.command,
		"crawl", site, "--db", db, "--max-pages", "unlimited", "--max-per-host", fmt.Sprint(inFlight), "--quiet", "--json"), &crawl)
	if err != nil {
		return result{}, err
	}
	if crawl.Audit == nil {
		return result{}, errors.New("the crawl was not audited")
	}
	measured.Pages = crawl.Counts.OK
	if db == inMemory {
		return measured, nil
	}
	file, err := os.Stat(db)
	if err != nil {
		return result{}, err
	}
	measured.fileBytes = file.Size()
	return measured, nil
}
