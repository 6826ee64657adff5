package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const (
	pagesPerSite = 7
	// deepPage is asked for when some pages have been read and others have not.
	deepPage      = "/p3"
	visitorHeader = "Test-Visitor"
)

// visitor is one slice of a crawl, so that two differ even within a process.
type visitor struct {
	// Client is the ID of the process's River client.
	Client string
	Slice  int64
}

type visitorKey struct{}

// signing is a transport that tells sites which visitor a request is from.
type signing struct{ http.RoundTripper }

func (s signing) RoundTrip(r *http.Request) (*http.Response, error) {
	name, err := json.Marshal(r.Context().Value(visitorKey{}))
	if err != nil {
		return nil, err
	}
	r = r.Clone(r.Context())
	r.Header.Set(visitorHeader, string(name))
	return s.RoundTripper.RoundTrip(r)
}

func signingConfig() service.Config {
	return service.Config{AllowPrivateSites: true, Wiring: sitewalk.Wiring{Transport: signing{&http.Transport{DisableKeepAlives: true}}}}
}

// request is a line in a site's log. Its times are by the web's clock, and ended is 0 until it has been
// answered or its visitor has hung up.
type request struct {
	site         *site
	path         string
	by           visitor
	began, ended int
	release      chan struct{}
}

type site struct {
	key, url string
	// holding makes requests for deepPage wait until they are released.
	holding bool
	log     []*request
}

// web is many small sites, each on a loopback port of its own.
type web struct {
	sites []*site

	mu    sync.Mutex
	clock int
}

func newWeb(t *testing.T, sites int) *web {
	w, routes := &web{}, testsite.Tree(pagesPerSite, 2)
	for i := range sites {
		s := &site{key: fmt.Sprintf("site-%03d", i)}
		server := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
			if err := w.admit(s, r); err != nil {
				t.Errorf("%s got a request from nobody: %v", s.key, err)
			}
			if page := routes[r.URL.Path]; page != nil {
				page(answer, r)
			} else {
				http.NotFound(answer, r)
			}
		}))
		t.Cleanup(server.Close)
		s.url = server.URL
		w.sites = append(w.sites, s)
	}
	return w
}

// admit logs a request, and returns when it is to be answered.
func (w *web) admit(s *site, r *http.Request) error {
	line := &request{site: s, path: r.URL.Path, release: make(chan struct{})}
	err := json.Unmarshal([]byte(r.Header.Get(visitorHeader)), &line.by)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.clock++
	line.began = w.clock
	s.log = append(s.log, line)
	if s.holding && line.path == deepPage {
		w.mu.Unlock()
		select {
		case <-line.release:
		case <-r.Context().Done():
		}
		w.mu.Lock()
	}
	line.ended = w.clock
	return err
}

func (w *web) now() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.clock++
	return w.clock
}

// log returns the requests to some sites so far, each site's in order of arrival.
func (w *web) log(sites ...*site) (lines []request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range sites {
		for _, line := range s.log {
			lines = append(lines, *line)
		}
	}
	return lines
}

// held returns the requests that some sites have yet to answer.
func (w *web) held(sites ...*site) []request {
	return slices.DeleteFunc(w.log(sites...), func(line request) bool { return line.ended != 0 })
}

func (w *web) hold(sites ...*site) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range sites {
		s.holding = true
	}
}

// release answers what a site holds, and has it hold no more.
func (w *web) release(sites ...*site) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range sites {
		if s.holding {
			s.holding = false
			for _, line := range s.log {
				close(line.release)
			}
		}
	}
}

// visit is the time from a visitor's first request to a site until its last has ended.
type visit struct {
	by           visitor
	began, ended int
}

// visits returns a site's, in the order that they began.
func (w *web) visits(s *site) (visits []visit) {
	now := w.now()
	for _, line := range w.log(s) {
		i := slices.IndexFunc(visits, func(v visit) bool { return v.by == line.by })
		if i < 0 {
			i = len(visits)
			visits = append(visits, visit{by: line.by, began: line.began})
		}
		visits[i].ended = max(visits[i].ended, cmp.Or(line.ended, now))
	}
	return visits
}

// overlapping reports whether any visit began before the one before it had ended.
func overlapping(visits []visit) bool {
	for i := 1; i < len(visits); i++ {
		if visits[i].began <= visits[i-1].ended {
			return true
		}
	}
	return false
}

// Services on separate stores know nothing of each other, so nothing keeps their crawls apart.
func TestSiteLogsShowCrawlsThatOverlap(t *testing.T) {
	t.Parallel()
	w := newWeb(t, 2)
	crawl := func(s *site, slice int64) {
		ctx := context.WithValue(t.Context(), visitorKey{}, visitor{Slice: slice})
		svc, err := service.New(memory.New(), signingConfig())
		if err == nil {
			_, err = svc.Add(ctx, s.key, s.url, service.Settings{})
		}
		if err == nil {
			_, err = svc.Work(ctx, service.Ticket{Site: s.key})
		}
		if err != nil {
			t.Error(err)
		}
	}
	inTurn, atOnce := w.sites[0], w.sites[1]
	crawl(inTurn, 1)
	crawl(inTurn, 2)
	w.hold(atOnce)
	var crawls sync.WaitGroup
	crawls.Go(func() { crawl(atOnce, 1) })
	await(t, "the first crawl", func() bool { return len(w.held(atOnce)) > 0 })
	crawls.Go(func() { crawl(atOnce, 2) })
	await(t, "the second crawl", func() bool { return len(w.visits(atOnce)) == 2 })
	w.release(atOnce)
	crawls.Wait()

	for s, want := range map[*site]bool{inTurn: false, atOnce: true} {
		if visits := w.visits(s); len(visits) != 2 || overlapping(visits) != want {
			t.Errorf("%s had the visits %+v, want two that overlap: %v", s.key, visits, want)
		}
	}
}
