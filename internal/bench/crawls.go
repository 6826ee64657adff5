//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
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
		job{"colly", order{Work: workColly, Sites: []string{site}}.run},
		job{"sitewalk crawl, SQLite", func(ctx context.Context) (result, error) { return b.crawlAfresh(ctx, site) }},
		job{"the same again", func(ctx context.Context) (result, error) { return b.crawl(ctx, site, b.database()) }},
		job{"sitewalk crawl, memory", func(ctx context.Context) (result, error) { return b.crawl(ctx, site, inMemory) }})
	if err != nil {
		return err
	}
	if r[1].pages == 0 || r[2].pages != r[1].pages || r[3].pages != r[1].pages {
		return errors.New("the crawls did not all read the same pages")
	}
	// colly fetches some pages twice.
	without := r[0].took * time.Duration(r[1].pages) / time.Duration(max(r[0].pages, 1))
	b.ratio("times colly's speed, into SQLite", r[0].took, r[1].took)
	b.ratio("the same, for each page fetched", without, r[1].took)
	b.ratio("times colly's speed, into memory", r[0].took, r[3].took)
	b.ratio("the same, for each page fetched", without, r[3].took)
	b.ratio("of the first crawl's time for a recrawl", r[2].took, r[1].took)
	return nil
}

// compareSiteSizes runs the command on two generated sites.
func (b *bench) compareSiteSizes(ctx context.Context) error {
	var jobs []job
	for _, pages := range []int{10_000, 100_000} {
		server := httptest.NewServer(generatedSite{newProse(), pages})
		defer server.Close()
		jobs = append(jobs, job{"sitewalk crawl, SQLite", func(ctx context.Context) (result, error) { return b.crawlAfresh(ctx, server.URL) }})
	}
	r, err := b.table(ctx, "Generated sites", jobs...)
	if err == nil {
		b.ratio("times the time for ten times the pages", r[1].took, r[0].took)
	}
	return err
}

func (b *bench) database() string { return filepath.Join(b.folder, "bench.db") }

func (b *bench) removeDatabase() error {
	if err := os.Remove(b.database()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (b *bench) crawlAfresh(ctx context.Context, site string) (result, error) {
	if err := b.removeDatabase(); err != nil {
		return result{}, err
	}
	return b.crawl(ctx, site, b.database())
}

// crawl runs the command as its users do, with the audit, on all of a site.
func (b *bench) crawl(ctx context.Context, site, db string) (result, error) {
	var output bytes.Buffer
	child := exec.CommandContext(ctx, b.command, "crawl", site, "--db", db, "--max-pages", "unlimited", "--max-per-host", fmt.Sprint(inFlight), "--quiet", "--json")
	child.Stdout = &output
	measured, err := measure(child)
	if err != nil {
		return result{}, err
	}
	var crawl struct {
		storage.Crawl
		Audit *audit.Result
	}
	if err := json.Unmarshal(output.Bytes(), &crawl); err != nil {
		return result{}, err
	}
	if crawl.Audit == nil {
		return result{}, errors.New("the crawl was not audited")
	}
	if measured.pages = crawl.Counts.OK; db == inMemory {
		return measured, nil
	}
	file, err := os.Stat(db)
	if err != nil {
		return result{}, err
	}
	measured.fileBytes = file.Size()
	return measured, nil
}
