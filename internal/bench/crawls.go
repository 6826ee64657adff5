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
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
)

const inMemory = ":memory:"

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
	jobs := []job{
		{"colly", task{Kind: collyTask, Sites: []string{site}}.run},
		b.firstCrawl(site),
		b.crawlJob("the same again", site, b.database()),
		b.crawlJob("sitewalk crawl, memory", site, inMemory),
		b.commandJob("search", "concurrent hash map"),
	}
	if _, err := exec.LookPath("wget2"); err == nil {
		jobs = append(jobs, b.mirrorJob(site))
	}
	r, err := b.table(ctx, "The real site", jobs...)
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
	printRatio("of the first crawl's time for the first search", r[4].Took, r[1].Took)
	fmt.Printf("%6.2f  kB added for each page by a recrawl\n", float64(r[2].fileBytes-r[1].fileBytes)/1e3/float64(r[1].Pages))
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

// crawlAMillion crawls and audits a generated site of a million pages, and writes its report. It needs about 7 GB of disk.
func (b *bench) crawlAMillion(ctx context.Context) error {
	server := httptest.NewServer(generatedSite{newProse(), 1_000_000})
	defer server.Close()
	_, err := b.table(ctx, "A million generated pages", b.firstCrawl(server.URL), b.reportJob())
	return err
}

func (b *bench) database() string { return filepath.Join(b.folder, "bench.db") }

// afresh has a job start without a database.
func (b *bench) afresh(j job) job {
	return job{j.name, func(ctx context.Context) (result, error) {
		if err := os.RemoveAll(b.database()); err != nil {
			return result{}, err
		}
		return j.run(ctx)
	}}
}

func (b *bench) firstCrawl(site string, flags ...string) job {
	return b.afresh(b.crawlJob("sitewalk crawl, SQLite", site, b.database(), flags...))
}

// crawlJob runs the command as its users do, with the audit, on all of a site.
func (b *bench) crawlJob(name, site, db string, flags ...string) job {
	return job{name, func(ctx context.Context) (result, error) {
		var crawl struct {
			storage.Crawl
			Audit *audit.Result
		}
		args := []string{"crawl", site, "--db", db, "--max-pages", "unlimited", "--max-per-host", fmt.Sprint(inFlight), "--quiet", "--json"}
		measured, err := measure(exec.CommandContext(ctx, b.command, append(args, flags...)...), &crawl)
		if err == nil && crawl.Audit == nil {
			err = errors.New("the crawl was not audited")
		}
		measured.Pages = crawl.Counts.OK
		if err != nil || db == inMemory {
			return measured, err
		}
		file, err := os.Stat(db)
		if err == nil {
			measured.fileBytes = file.Size()
		}
		return measured, err
	}}
}

// commandJob runs a command on the last crawl.
func (b *bench) commandJob(args ...string) job {
	return job{strings.Join(args, " "), func(ctx context.Context) (result, error) {
		return measure(b.onLastCrawl(ctx, args), nil)
	}}
}

func (b *bench) onLastCrawl(ctx context.Context, args []string) *exec.Cmd {
	return exec.CommandContext(ctx, b.command, slices.Concat(args, []string{"--db", b.database(), "--json"})...)
}

func (b *bench) reportJob() job {
	return job{"report", b.commandJob("report", filepath.Join(b.folder, "report.html")).run}
}
