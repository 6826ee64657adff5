//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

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
