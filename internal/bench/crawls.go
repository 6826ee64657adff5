//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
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
	r, err := b.table(ctx, "The real site",
		job{"colly", task{Kind: collyTask, Sites: []string{site}}.run},
		b.firstCrawl(site),
		b.crawlJob("the same again", site, b.database()),
		b.crawlJob("sitewalk crawl, memory", site, inMemory))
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

// afresh has a job start without a database.
func (b *bench) afresh(j job) job {
	return job{j.name, func(ctx context.Context) (result, error) {
		if err := os.RemoveAll(b.database()); err != nil {
			return result{}, err
		}
		return j.run(ctx)
	}}
}

func (b *bench) firstCrawl(site string) job {
	return b.afresh(b.crawlJob("sitewalk crawl, SQLite", site, b.database()))
}

// crawlJob runs the command as its users do, with the audit, on all of a site.
func (b *bench) crawlJob(name, site, db string) job {
	return job{name, func(ctx context.Context) (result, error) {
		var crawl struct {
			storage.Crawl
			Audit *audit.Result
		}
		measured, err := measure(exec.CommandContext(ctx, b.command,
			"crawl", site, "--db", db, "--max-pages", "unlimited", "--max-per-host", fmt.Sprint(inFlight), "--quiet", "--json"), &crawl)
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

// Both crawlers have these limits.
const (
	inFlight = 4
	maxPages = 20_000
)

// readWithColly reads each page's title, description, headings, text and anchors, and
// stores nothing.
func readWithColly(ctx context.Context, site string) (int, error) {
	collector := colly.NewCollector(colly.Async(), colly.AllowedDomains(urls.Hostname(site)),
		colly.StdlibContext(ctx), colly.MaxRequests(2*maxPages))
	collector.IgnoreRobotsTxt = false
	if err := collector.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: inFlight}); err != nil {
		return 0, err
	}
	var pages, read atomic.Int64
	collector.OnHTML("html", func(page *colly.HTMLElement) {
		pages.Add(1)
		read.Add(int64(len(page.ChildText("title")) + len(page.ChildAttr(`meta[name="description"]`, "content")) +
			len(page.ChildTexts("h1, h2, h3, h4, h5, h6")) + len(page.ChildText("body"))))
	})
	origin := urls.Origin(site) + "/"
	collector.OnHTML("a[href]", func(link *colly.HTMLElement) {
		read.Add(int64(len(link.Text)))
		// Without their fragments, or colly would fetch a page once for each.
		if url, _, _ := strings.Cut(link.Request.AbsoluteURL(link.Attr("href")), "#"); strings.HasPrefix(url, origin) {
			_ = collector.Visit(url) // Most have been visited, which colly reports as an error.
		}
	})
	err := collector.Visit(site)
	collector.Wait()
	return int(pages.Load()), err
}

const (
	fleetSites = 200
	fleetPages = 100
	latency    = 50 * time.Millisecond
)

// compareWithPoliteness crawls many slow sites at once, and sets the time against the least that their pace allows.
func (b *bench) compareWithPoliteness(ctx context.Context) error {
	site := generatedSite{newProse(), fleetPages}
	sites := make([]string, fleetSites)
	for i := range sites {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(latency)
			site.ServeHTTP(w, r)
		}))
		defer server.Close()
		sites[i] = server.URL
	}
	rows := []struct {
		name, file string
		profile    sitewalk.Profile
	}{
		{"inventory profile, SQLite", b.database(), sitewalk.ProfileInventory},
		{"audit profile, SQLite", b.database(), sitewalk.ProfileAudit},
		{"audit profile, memory", inMemory, sitewalk.ProfileAudit},
	}
	var jobs []job
	for _, row := range rows {
		jobs = append(jobs, b.afresh(job{row.name, task{Kind: fleetTask, Sites: sites, Profile: row.profile, File: row.file}.run}))
	}
	results, err := b.table(ctx, fmt.Sprintf("%d sites at once, %v late", fleetSites, latency), jobs...)
	if err != nil {
		return err
	}
	for i, row := range rows {
		options, err := sitewalk.Options{Profile: row.profile}.Resolve()
		if err != nil {
			return err
		}
		const requests = fleetPages + 2 // With robots.txt and sitemap.xml.
		between := max(options.Gap, latency/time.Duration(options.MaxPerHost))
		printRatio("of the rate that politeness allows: "+row.name, (requests-1)*between+latency, results[i].Took)
		printRatio(fmt.Sprintf("of the machine's %d cores in use", runtime.NumCPU()), results[i].cpu, results[i].Took)
	}
	return nil
}

// withStore runs work on the database in a file, or in memory.
func withStore[T any](ctx context.Context, file string, work func(storage.Storage) (T, error)) (value T, err error) {
	if file == inMemory {
		return work(memory.New())
	}
	store, err := sqlite.Open(ctx, file)
	if err != nil {
		return value, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	return work(store)
}

func crawlTogether(ctx context.Context, store storage.Storage, profile sitewalk.Profile, sites []string) (int, error) {
	crawler, err := sitewalk.New(store, sitewalk.Options{Profile: profile, AllowPrivate: true})
	if err != nil {
		return 0, err
	}
	var crawls sync.WaitGroup
	failures := make([]error, len(sites))
	for i, site := range sites {
		crawls.Go(func() {
			crawl, err := crawler.Crawl(ctx, site)
			failures[i] = err
			if err == nil && crawl.Counts.OK != fleetPages {
				failures[i] = fmt.Errorf("the crawl of %s has %d pages", site, crawl.Counts.OK)
			}
		})
	}
	crawls.Wait()
	return len(sites) * fleetPages, errors.Join(failures...)
}
