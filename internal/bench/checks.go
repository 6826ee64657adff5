//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Each page of the site links once to a tenth of the hosts.
const (
	checkedHosts   = 500
	linksToAHost   = 100
	linksOnAPage   = 50
	checkedLinks   = checkedHosts * linksToAHost
	linkingPages   = checkedLinks / linksOnAPage
	hostsRequested = linksToAHost + 1 // With robots.txt.
)

// compareChecks checks the outside links of a site, and sets the time against the least that one request at a time to each host allows.
func (b *bench) compareChecks(ctx context.Context) error {
	for _, late := range []time.Duration{500 * time.Millisecond, 200 * time.Millisecond, 50 * time.Millisecond} {
		if err := b.checkLateHosts(ctx, late); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) checkLateHosts(ctx context.Context, late time.Duration) error {
	hosts := make([]string, checkedHosts)
	var overlapped atomic.Bool
	for i := range hosts {
		server := httptest.NewServer(lateHost(late, &overlapped))
		defer server.Close()
		hosts[i] = server.URL
	}
	site := httptest.NewServer(linkingSite(hosts))
	defer site.Close()
	var hostsCPU time.Duration
	check := func(ctx context.Context) (result, error) {
		before := ownCPU()
		defer func() { hostsCPU += (ownCPU() - before) / time.Duration(b.rounds) }()
		return task{Kind: checksTask, Sites: []string{site.URL}, File: b.database()}.run(ctx)
	}
	results, err := b.table(ctx, fmt.Sprintf("Links to %d hosts, %v late", checkedHosts, late), b.afresh(job{"SQLite", check}))
	if err != nil {
		return err
	}
	if overlapped.Load() {
		return errors.New("a host had two requests at once")
	}
	printRatio("of the rate that politeness allows", hostsRequested*late, results[0].Took)
	printRatio(fmt.Sprintf("of %d cores in use, by the job and the hosts", runtime.NumCPU()), results[0].cpu+hostsCPU, results[0].Took)
	return nil
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func lateHost(late time.Duration, overlapped *atomic.Bool) http.HandlerFunc {
	var inFlight atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		if inFlight.Add(1) > 1 {
			overlapped.Store(true)
		}
		time.Sleep(late)
		inFlight.Add(-1)
		if r.URL.Path == "/robots.txt" {
			fmt.Fprint(w, "User-agent: *\nDisallow: /private/\n")
			return
		}
		http.ServeContent(w, r, "article.html", time.Time{}, strings.NewReader(linkedArticle))
	}
}

var linkedArticle = "<!doctype html><title>An article</title>" + strings.Repeat("<p>Some words of it.</p>", 2000)

// linkingSite has a homepage that lists its other pages, which have the links.
func linkingSite(hosts []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/p"))
		switch {
		case r.URL.Path == "/":
			fmt.Fprint(w, "<!doctype html><title>Home</title>")
			for i := range linkingPages {
				fmt.Fprintf(w, `<a href="/p%d">Page %[1]d</a> `, i)
			}
		case err != nil:
			http.NotFound(w, r)
		default:
			fmt.Fprintf(w, "<!doctype html><title>Page %d</title>", page)
			for i := page * linksOnAPage; i < (page+1)*linksOnAPage; i++ {
				fmt.Fprintf(w, `<p><a href="%s/articles/an-article-with-an-ordinary-name-%d">Source %[2]d</a>`, hosts[i%len(hosts)], i)
			}
		}
	}
}

// crawlAndCheck crawls, checks and audits a site. It times the check alone, to the closing of its last host.
func crawlAndCheck(ctx context.Context, store storage.Storage, site string) (timing, error) {
	options := sitewalk.Options{Check: []storage.Check{storage.CheckOutside}, MaxPages: maxPages, AllowPrivate: true}
	crawler, err := sitewalk.New(store, options)
	if err != nil {
		return timing{}, err
	}
	crawl, err := crawler.Crawl(ctx, site)
	if err != nil {
		return timing{}, err
	}
	summary := crawl.Checked(storage.CheckOutside)
	if summary.Alive != checkedLinks {
		return timing{}, fmt.Errorf("not every link was found alive: %+v", summary)
	}
	auditor, err := audit.New(store, audit.Options{})
	if err == nil {
		_, err = auditor.Audit(ctx, crawl)
	}
	return timing{checkedLinks, summary.FinishedAt.Sub(summary.StartedAt)}, err
}
