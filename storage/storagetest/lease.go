package storagetest

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// takeOver tries for the site's lease from another process, some time after the epoch.
func (s *suite) takeOver(after time.Duration) (storage.Lease, error) {
	lease := s.newLease(site, epoch.Add(after+time.Minute))
	return lease, s.reader.Acquire(s.Context(), lease, epoch.Add(after))
}

// wantLeased checks that the site cannot be taken over at some time after the epoch.
func (s *suite) wantLeased(after time.Duration, doing string) {
	s.Helper()
	s.wantError(errorOf(s.takeOver(after)), storage.ErrLeased, doing)
}

// race runs attempts side by side on both handles, and checks that just one wins and
// the others get the error.
func (s *suite) race(lost error, attempt func(store storage.Storage, i int) error) (winner int) {
	s.Helper()
	results := make([]error, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() { results[i] = attempt([]storage.Storage{s.writer, s.reader}[i%2], i) })
	}
	group.Wait()
	winners := 0
	for i, err := range results {
		if err == nil {
			winner = i
			winners++
		} else if !errors.Is(err, lost) {
			s.Errorf("a loser got error %v, want %q", err, lost)
		}
	}
	if winners != 1 {
		s.Fatalf("%d callers won the race, want 1", winners)
	}
	return winner
}

var leaseChecks = []check{
	{"a lease keeps others out until it expires", func(s *suite) {
		lease := s.acquire(site)
		s.wantLeased(time.Minute-time.Millisecond, "Acquire just before the lease expires")
		s.createCrawl(lease, 1)
		s.must(errorOf(s.takeOver(time.Minute)), "Acquire as the lease expires")
	}},
	{"of callers that race for a lease one wins", func(s *suite) {
		for round := range 5 {
			now := epoch.Add(time.Duration(round) * time.Hour)
			leases := make([]storage.Lease, 8)
			for i := range leases {
				leases[i] = s.newLease(site, now.Add(time.Minute))
			}
			winner := s.race(storage.ErrLeased,
				func(store storage.Storage, i int) error { return store.Acquire(s.Context(), leases[i], now) })
			s.createCrawl(leases[winner], 1)
		}
	}},
	{"a commit renews the lease", func(s *suite) {
		lease := s.acquire(site)
		lease.Expires = epoch.Add(time.Hour)
		s.must(s.tryCommit(storage.Batch{Lease: lease}), "Commit without a crawl")
		s.wantLeased(30*time.Minute, "Acquire after a renewal")
		lease.Expires = epoch.Add(2 * time.Hour)
		s.createCrawl(lease, 1)
		s.wantLeased(90*time.Minute, "Acquire after a renewal with a crawl")
	}},
	{"a commit gives the lease up", func(s *suite) {
		lease := s.acquire(site)
		lease.Expires = time.Unix(0, 0)
		s.must(s.tryCommit(storage.Batch{Lease: lease}), "Commit")
		s.must(errorOf(s.takeOver(0)), "Acquire")
		equal(s, "crawls after a batch without one", s.crawls(site), nil)
	}},
	{"an expired lease is good until it is taken over", func(s *suite) {
		lease := s.acquire(site)
		lease.Expires = time.Unix(0, 0)
		s.createCrawl(lease, 1)
		s.commit(lease, 1, storage.Batch{Pages: pages("a")})
		equal(s, "pages", pageURLs(s.pages(site, 1)), []string{"a"})
	}},
	{"no batch lands after a takeover has returned", func(s *suite) {
		for round := range 20 {
			site := fmt.Sprint("site-", round)
			stale, successor := s.acquire(site), s.newLease(site, epoch.Add(2*time.Hour))
			var writing sync.WaitGroup
			started := make(chan struct{})
			writing.Go(func() {
				for n := 0; n < 50 && s.tryCommit(fullBatch(stale, 1, fmt.Sprint(n))) == nil; n++ {
					if n == 0 {
						started <- struct{}{}
					}
				}
				close(started)
			})
			<-started
			err := s.reader.Acquire(s.Context(), successor, epoch.Add(time.Hour))
			before, readErr := s.reader.Pages(s.Context(), site, 1, all)
			writing.Wait()
			s.must(errors.Join(err, readErr), "taking over and reading")
			equal(s, "pages at the takeover and after it", len(s.pages(site, 1)), len(before))
			s.createCrawl(successor, 1)
		}
	}},
	{"a write with the wrong token changes nothing", func(s *suite) {
		for _, token := range []string{"", "made up"} {
			never := storage.Lease{Site: site, Token: token}
			s.wantError(s.tryCommit(fullBatch(never, 1, "x")), storage.ErrLeaseLost, "Commit to a site that was never leased")
		}
		stale, foreign := s.acquire(site), s.acquire(otherSite)
		foreign.Site = site
		s.commitFull(stale, 1, "x")
		successor := result(s.takeOver(time.Hour))(s, "Acquire")
		unchanged := s.watch(site, 1, "x", "y")
		wantRefused := func() {
			for _, lease := range []storage.Lease{stale, foreign} {
				s.wantError(s.tryCommit(fullBatch(lease, 1, "y")), storage.ErrLeaseLost, "Commit")
				s.wantError(s.tryCommit(storage.Batch{Lease: lease}), storage.ErrLeaseLost, "Commit without a crawl")
				for _, scope := range scopes {
					s.wantError(s.tryDelete(lease, scope, 1), storage.ErrLeaseLost, "Delete of "+string(scope))
				}
			}
		}
		wantRefused()
		s.wantLeased(time.Hour, "Acquire after a refused commit")
		successor.Expires = time.Unix(0, 0)
		s.must(s.reader.Commit(s.Context(), storage.Batch{Lease: successor}), "giving the lease up")
		wantRefused()
		unchanged("the crawl")
	}},
}
