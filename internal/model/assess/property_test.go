package assess_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

var seeds = flag.Int("seeds", 40, "how many random sites to test")

// truth is the site at one crawl, as an undisturbed crawl into a store of its own found it.
type truth struct {
	findings map[string]bool
	pages    map[string]bool
	// overridden are the URLs that answered otherwise for the real crawl.
	overridden func(url string) bool
}

// claims counts what was said, to show that being right was not just a matter of saying nothing.
type claims struct{ crawls, overridden, fixed, resolved, fresh, removed, added int }

// trial is one random site's history.
type trial struct {
	*world
	truths map[int64]*truth
	said   *claims
	added  int
	// read has the paths whose real pages a crawl has read.
	read map[string]bool
}

func TestNoFalseClaimIsMadeAboutRandomlyFailingSites(t *testing.T) {
	var said claims
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tr := &trial{world: newWorld(t, seed, 3+int(seed*7%28)), truths: map[int64]*truth{}, said: &said, read: map[string]bool{}}
				tr.sitemap = seed%3 == 0
				for range len(tr.pages) {
					tr.edit()
				}
				for range 7 {
					tr.step()
				}
			})
		})
	}
	t.Logf("%+v", said)
	if min(said.overridden, said.fixed, said.resolved, said.fresh, said.removed, said.added) < *seeds/4 {
		t.Errorf("too little was claimed for the test to show anything: %+v", said)
	}
}

func (tr *trial) step() {
	for range tr.random.IntN(4) {
		tr.edit()
	}
	time.Sleep(time.Duration(1+tr.random.IntN(20)) * time.Hour)
	now := tr.undisturbed()
	crawl := tr.disturbed(now)
	tr.truths[crawl.ID] = now
	result := must(tr.auditor.Audit(tr.Context(), crawl))(tr)
	tr.checkFixes(now, must(tr.auditor.CheckFixes(tr.Context(), crawl))(tr))
	if result.Baseline != 0 {
		tr.checkFindings(result, tr.truths[result.Baseline], now)
	}
	if result.Baseline != 0 && crawl.State == storage.CrawlFinished {
		tr.checkChanges(tr.changes(crawl), tr.truths[result.Baseline], now)
	}
	for finding := range result.Findings() {
		if now.findings[finding.ID] && (finding.Severity == audit.Error || tr.random.IntN(20) == 0) {
			must(audit.OpenFix(tr.Context(), tr.store, result, finding.ID, ""))(tr)
		}
	}
	if tr.random.IntN(4) == 0 {
		tr.prune()
	}
}

// edit is something that the site's owner does.
func (tr *trial) edit() {
	paths := tr.paths()
	path := paths[tr.random.IntN(len(paths))]
	p := tr.pages[path]
	toggle := func(text *string) {
		if *text == "" {
			*text = tr.prose(4)
		} else {
			*text = ""
		}
	}
	switch tr.random.IntN(8) {
	case 0, 1:
		toggle(&p.title)
	case 2:
		toggle(&p.description)
	case 3:
		p.links = append(p.links, "/missing")
	case 4:
		p.links = p.links[:max(1, len(p.links)-1)]
	case 5:
		p.title = tr.pages[paths[tr.random.IntN(len(paths))]].title
	case 6:
		tr.added++
		tr.add(fmt.Sprint("/new", tr.added))
	case 7:
		if path != "/" {
			tr.remove(path)
		}
	}
}

func (tr *trial) undisturbed() *truth {
	tr.override(nil)
	scratch := memory.New()
	crawl := must(tr.crawler(scratch, defaults).Crawl(tr.Context(), origin))(tr)
	now := &truth{findings: map[string]bool{}, pages: map[string]bool{}}
	for finding := range must(must(audit.New(scratch, audit.Options{}))(tr).Audit(tr.Context(), crawl))(tr).Findings() {
		now.findings[finding.ID] = true
	}
	for page, err := range crawl.Pages(tr.Context()) {
		now.pages[page.URL] = must(page, err)(tr).Outcome == storage.OutcomeOK
	}
	return now
}

// disturbed crawls the site on what may be a bad day.
func (tr *trial) disturbed(now *truth) *archive.Crawl {
	faults := []http.HandlerFunc{
		testsite.Status(http.StatusServiceUnavailable), testsite.Status(http.StatusInternalServerError),
		testsite.Status(http.StatusForbidden),
		testsite.Status(http.StatusTooManyRequests), testsite.HangUp, testsite.Slow(time.Hour, http.NotFound), challenge,
		testsite.Status(http.StatusOK),
	}
	disguises := []http.HandlerFunc{
		testsite.HTML(""), notice("Down for maintenance", nil), notice("Un moment, s'il vous plaît", quotePath),
		testsite.Status(http.StatusFound, "Location: /sign-in"),
	}
	kind := tr.random.IntN(len(faults) + len(disguises))
	fault := slices.Concat(faults, disguises)[kind]
	routes, options := testsite.Routes{}, defaults
	var cancelAt int64
	switch tr.random.IntN(9) {
	case 0, 1: // Some URLs fail.
		paths := append(tr.paths(), "/sitemap.xml")
		for range 1 + tr.random.IntN(1+len(paths)/3) {
			routes[paths[tr.random.IntN(len(paths))]] = fault
		}
	case 2: // All do.
		routes["*"] = fault
	case 3: // All but the way in.
		routes["*"] = fault
		for _, path := range []string{"/", "/robots.txt", "/sitemap.xml"} {
			routes[path] = tr.answer(path)
		}
	case 4:
		options.MaxPages = 1 + tr.random.IntN(len(tr.pages))
	case 5:
		options.MaxDepth = 1 + tr.random.IntN(3)
	case 6:
		cancelAt = 1 + tr.random.Int64N(int64(len(tr.pages)))
	}
	if kind >= len(faults) {
		tr.dropUndetectable(routes)
	}
	tr.said.crawls++
	if len(routes) > 0 || cancelAt > 0 || options.MaxPages+options.MaxDepth > 0 {
		tr.said.overridden++
	}
	now.overridden = func(url string) bool { return routes["*"] != nil || routes[strings.TrimPrefix(url, origin)] != nil }
	routes["/sign-in"] = notice("Sign in to go on", nil)
	tr.override(routes)
	crawl := tr.crawlUntil(options, cancelAt)
	tr.Logf("crawl %d, with fault %d at %v, read %d of %d pages %v: %s against %d; %s", crawl.ID, kind, slices.Sorted(maps.Keys(routes)),
		crawl.Counts.OK, len(tr.pages), crawl.Incomplete, crawl.Assessment.Standing,
		crawl.Assessment.Reference, crawl.Assessment.OrphanDoubt)
	for page, err := range crawl.Pages(tr.Context()) {
		if must(page, err)(tr).Outcome == storage.OutcomeOK && !now.overridden(page.URL) {
			tr.read[strings.TrimPrefix(page.URL, origin)] = true
		}
	}
	return crawl
}

// dropUndetectable removes a fault that looks like a page from the URLs whose real page no crawl has read.
// Nothing could detect it there, unless the homepage has it too.
func (tr *trial) dropUndetectable(routes testsite.Routes) {
	if fault := routes["*"]; fault != nil && (routes["/"] != nil || !tr.read["/"]) {
		delete(routes, "*")
		delete(routes, "/sitemap.xml")
		for _, path := range tr.paths() {
			routes[path] = fault
		}
		delete(routes, "/")
	}
	maps.DeleteFunc(routes, func(path string, _ http.HandlerFunc) bool {
		return path != "*" && path != "/sitemap.xml" && !tr.read[path]
	})
}

// crawlUntil cancels the crawl after some requests, unless that is 0.
func (tr *trial) crawlUntil(options sitewalk.Options, cancelAt int64) *archive.Crawl {
	var requests atomic.Int64
	var cancelling sync.WaitGroup
	defer cancelling.Wait()
	if cancelAt > 0 {
		options.Gap = time.Second
	}
	requested := func(sitewalk.Request) {
		if requests.Add(1) == cancelAt {
			cancelling.Go(func() {
				if _, err := sitewalk.Cancel(tr.Context(), tr.store, siteKey); err != nil && !errors.Is(err, storage.ErrNotFound) {
					tr.Error(err)
				}
			})
		}
	}
	wiring := sitewalk.Wiring{Transport: tr.server.Transport(), Requested: requested}
	crawl, err := must(sitewalk.New(tr.store, options))(tr).With(wiring).Crawl(tr.Context(), origin)
	if err != nil && !errors.Is(err, sitewalk.ErrStartFailed) {
		tr.Fatal(err)
	}
	return crawl
}

func (tr *trial) checkFixes(now *truth, fixes []audit.Fix) {
	for _, fix := range fixes {
		switch there := now.findings[fix.ID]; {
		case fix.State == audit.FixFixed && there, fix.State == audit.FixRegressed && !there && !strings.HasPrefix(fix.Rule, "graph."):
			tr.Errorf("crawl %d calls %q %s", fix.Crawl, fix.Summary, fix.State)
		case fix.State == audit.FixFixed && fix.FixedAt.Equal(fix.CheckedAt):
			tr.said.fixed++
		}
	}
}

// isAboutFault reports whether a finding is about how an overridden URL answered, which is a true finding of that crawl alone.
func (t *truth) isAboutFault(finding audit.Finding) bool {
	rules := []string{"link.broken", "http.", "redirect.", "change.", "sitemap.", "robots.", "ai.llms"}
	concerned := t.overridden(finding.URL) || t.overridden(finding.Target) ||
		strings.HasPrefix(finding.Rule, "sitemap.") && t.overridden("/sitemap.xml")
	return finding.URL == origin+"/sign-in" || finding.Rule == "http.refused" ||
		concerned && slices.ContainsFunc(rules, func(rule string) bool { return strings.HasPrefix(finding.Rule, rule) })
}

func (tr *trial) checkFindings(result *audit.Result, then, now *truth) {
	for finding := range result.Findings() {
		if !finding.New || now.isAboutFault(finding) || strings.HasPrefix(finding.Rule, "change.") {
			continue
		}
		tr.said.fresh++
		if !now.findings[finding.ID] || then.findings[finding.ID] && finding.Rule != "graph.deep" {
			tr.Errorf("crawl %d calls %s at %s new since crawl %d", result.Crawl, finding.Rule, finding.URL, result.Baseline)
		}
	}
	for _, cause := range result.Resolved {
		for finding := range cause.Findings() {
			everThere := false
			for id, earlier := range tr.truths {
				everThere = everThere || id < result.Crawl && (earlier.findings[finding.ID] || earlier.isAboutFault(finding))
			}
			tr.said.resolved++
			if now.findings[finding.ID] || !everThere && !strings.HasPrefix(finding.Rule, "change.") {
				tr.Errorf("crawl %d calls %s at %s resolved since crawl %d; it is there: %t",
					result.Crawl, finding.Rule, finding.URL, result.Baseline, everThere)
			}
		}
	}
}

func (tr *trial) checkChanges(changes *inventory.Changes, then, now *truth) {
	check := func(kind inventory.ChangeKind, with, without *truth, count *int) {
		for _, path := range pagesOf(changes, kind) {
			*count++
			if path != "/sign-in" && (!with.pages[origin+path] || without.pages[origin+path]) {
				tr.Errorf("crawl %d calls %s %s since crawl %d", changes.After.ID, path, kind, changes.Before.ID)
			}
		}
	}
	check(inventory.ChangeRemoved, then, now, &tr.said.removed)
	check(inventory.ChangeAdded, now, then, &tr.said.added)
}
