package worker

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

// fleet is worker processes, the sites that they crawl, and the test's own view of their store.
type fleet struct {
	*web
	svc *service.Service
	// workers are by the IDs of their River clients.
	workers map[string]*process
}

func TestThreeWorkersCrawl200SitesThroughARestartAndAKill(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	pool := connect(t, server.URL())
	store := must(postgres.Open(t.Context(), pool, postgres.Config{}))(t)
	f := &fleet{
		web: newWeb(t, 200), svc: must(service.New(store, service.Config{AllowPrivateSites: true}))(t), workers: map[string]*process{},
	}
	for _, s := range f.sites {
		must(f.svc.Add(t.Context(), s.key, s.url, service.Settings{Options: sitewalk.Options{Timeout: patience}}))(t)
	}
	// Each stretch has more sites than the workers have slots, so none of them can get past it unseen.
	restartAt, killAt := f.sites[6:][:3*slots+2], f.sites[50:][:3*slots+2]
	f.hold(slices.Concat(restartAt, killAt)...)
	began := time.Now()
	for _, p := range []*process{startProcess(t, server.URL()), startProcess(t, server.URL()), startProcess(t, server.URL())} {
		f.workers[p.client(t)] = p
	}

	const upSince = "SELECT pg_postmaster_start_time()"
	before := query[time.Time](t, pool, upSince)
	restarted := f.catch(t, restartAt)
	f.strike(t, restarted, func() { server.Restart(t) })
	f.release(restartAt...)
	pool.Reset()
	if !query[time.Time](t, pool, upSince).After(before) {
		t.Fatal("PostgreSQL did not restart")
	}

	// The leader is the worst one to lose, as nothing is scheduled until there is another.
	var leader string
	killed := f.catch(t, killAt)
	await(t, "a leader", func() bool {
		leader = query[string](t, pool, "SELECT coalesce(max(leader_id), '') FROM sitewalk_river.river_leader")
		return leader != ""
	})
	f.strike(t, killed, func() { f.workers[leader].kill(t) })
	delete(f.workers, leader)
	// The other two stay stuck for as long as it takes to give the leader up for dead, and must keep their sites.
	orphan := killed[leader].site
	f.release(orphan)
	await(t, "another worker to take over "+orphan.key, func() bool {
		visits := f.visits(orphan)
		return visits[len(visits)-1].by.Client != leader
	})
	f.release(killAt...)

	for _, s := range f.sites {
		awaitResult(t, f.svc, s.key)
	}
	took := time.Since(began)
	for _, p := range f.workers {
		p.stop(t)
	}

	var resumed, twice int
	for _, s := range f.sites {
		f.checkStored(t, s)
		visits := f.visits(s)
		if overlapping(visits) {
			t.Errorf("%s had two crawls at once: %+v", s.key, visits)
		}
		resumed += min(1, len(visits)-1)
		for _, path := range allPaths() {
			twice += min(1, f.fetches(s, path)-1)
		}
	}
	for _, line := range slices.Concat(slices.Collect(maps.Values(restarted)), slices.Collect(maps.Values(killed))) {
		if n := f.fetches(line.site, "/"); n != 1 {
			t.Errorf("the homepage of %s was fetched %d times, though it had been stored", line.site.key, n)
		}
	}
	t.Logf("%d pages of %d sites in %.1f s; %d crawls resumed, %d pages fetched more than once",
		len(f.sites)*pagesPerSite, len(f.sites), took.Seconds(), resumed, twice)
}

// catch waits until some sites hold a request of each worker, in a crawl that has stored some of its pages, and returns
// those by worker. It lets the other sites go on, so that a fault meets their crawls at any point.
func (f *fleet) catch(t *testing.T, sites []*site) (caught map[string]request) {
	await(t, "every worker to be in the middle of a crawl", func() bool {
		caught = map[string]request{}
		for _, line := range f.held(sites...) {
			if crawl, err := archive.New(f.svc.Store()).Crawl(t.Context(), line.site.key, 1); err == nil && crawl.Counts.OK > 0 {
				caught[line.by.Client] = line
			}
		}
		return len(caught) == len(f.workers)
	})
	for _, s := range sites {
		if !slices.ContainsFunc(slices.Collect(maps.Values(caught)), func(line request) bool { return line.site == s }) {
			f.release(s)
		}
	}
	return caught
}

// strike causes a fault, and checks in the sites' logs that the crawls that were caught were running at that moment.
func (f *fleet) strike(t *testing.T, caught map[string]request, fault func()) {
	at := f.now()
	fault()
	for _, line := range caught {
		if !slices.ContainsFunc(f.visits(line.site), func(v visit) bool { return v.by == line.by && v.began < at && at <= v.ended }) {
			t.Errorf("the fault at %d missed the crawl of %s: %+v", at, line.site.key, f.visits(line.site))
		}
	}
}

func allPaths() []string { return append([]string{"/"}, testsite.Paths(pagesPerSite-1)...) }

func (f *fleet) fetches(s *site, path string) int {
	return len(slices.DeleteFunc(f.log(s), func(line request) bool { return line.path != path }))
}

// checkStored checks that a site is idle and has one crawl, which is complete, audited and has every page.
func (f *fleet) checkStored(t *testing.T, s *site) {
	if record := must(f.svc.Site(t.Context(), s.key))(t); record.State() != service.StateIdle || record.Last.Problem != "" {
		t.Errorf("%s is %s after %+v", s.key, record.State(), record.Last)
	}
	var crawls []*archive.Crawl
	for crawl, err := range archive.New(f.svc.Store()).Crawls(t.Context(), s.key) {
		check(t, err)
		crawls = append(crawls, crawl)
	}
	if len(crawls) != 1 {
		t.Errorf("%s has %d crawls, want 1", s.key, len(crawls))
		return
	}
	crawl := crawls[0]
	if crawl.ID != 1 || !crawl.Complete || crawl.Counts.OK != pagesPerSite {
		t.Errorf("%s has crawl %d, %s, with %+v, incomplete by %v", s.key, crawl.ID, crawl.State, crawl.Counts, crawl.Incomplete)
	}
	if _, err := audit.Load(t.Context(), f.svc.Store(), crawl); err != nil {
		t.Errorf("the audit of %s: %v", s.key, err)
	}
	var got, want []string
	for page, err := range crawl.Pages(t.Context()) {
		check(t, err)
		got = append(got, page.URL+" "+page.Title)
	}
	for i, path := range allPaths() {
		want = append(want, fmt.Sprintf("%s%s Page %d", s.url, path, i))
	}
	if diff := cmp.Diff(want, slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("the pages of %s (-want +got):\n%s", s.key, diff)
	}
}
