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
	"github.com/sitewalk-go/sitewalk/storage/sqlite"
)

const (
	fleetSites = 200
	fleetPages = 100
	latency    = 50 * time.Millisecond
)

// compareWithPoliteness crawls many slow sites at once, and sets the time against the least that their pace allows.
func (b *bench) compareWithPoliteness(ctx context.Context) error {
	site, sites := generatedSite{newProse(), fleetPages}, make([]string, fleetSites)
	for i := range sites {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(latency)
			site.ServeHTTP(w, r)
		}))
		defer server.Close()
		sites[i] = server.URL
	}
	profiles := []sitewalk.Profile{sitewalk.ProfileInventory, sitewalk.ProfileAudit}
	var jobs []job
	for _, profile := range profiles {
		jobs = append(jobs, job{string(profile) + " profile, SQLite", func(ctx context.Context) (result, error) {
			if err := b.removeDatabase(); err != nil {
				return result{}, err
			}
			return order{Work: workFleet, Sites: sites, Profile: profile, File: b.database()}.run(ctx)
		}})
	}
	results, err := b.table(ctx, fmt.Sprintf("%d sites at once, %v late", fleetSites, latency), jobs...)
	if err != nil {
		return err
	}
	for i, profile := range profiles {
		options, err := sitewalk.Options{Profile: profile}.Resolve()
		if err != nil {
			return err
		}
		const requests = fleetPages + 2 // With robots.txt and sitemap.xml.
		between := max(time.Duration(options.Gap), latency/time.Duration(options.MaxPerHost))
		b.ratio(fmt.Sprintf("of the rate that politeness allows, %s profile", profile), (requests-1)*between+latency, results[i].took)
		b.ratio(fmt.Sprintf("of the machine's %d cores in use", runtime.NumCPU()), results[i].cpu, results[i].took)
	}
	return nil
}

func crawlTogether(ctx context.Context, file string, profile sitewalk.Profile, sites []string) (pages int, err error) {
	store, err := sqlite.Open(ctx, file)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	crawler, err := sitewalk.New(store, sitewalk.Options{Profile: profile, AllowPrivate: true})
	if err != nil {
		return 0, err
	}
	var crawls sync.WaitGroup
	failures := make([]error, len(sites))
	for i, site := range sites {
		crawls.Go(func() {
			crawl, err := crawler.Crawl(ctx, site)
			if failures[i] = err; err == nil && crawl.Counts.OK != fleetPages {
				failures[i] = fmt.Errorf("the crawl of %s has %d pages", site, crawl.Counts.OK)
			}
		})
	}
	crawls.Wait()
	return len(sites) * fleetPages, errors.Join(failures...)
}
