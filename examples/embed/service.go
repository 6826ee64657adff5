package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

type service struct {
	crawler   *sitewalk.Crawler
	archive   *archive.Archive
	customers map[string]string // each one's site
	logger    *slog.Logger

	// A crawl outlives the request that starts it, so it runs under this context.
	background context.Context
	cancel     context.CancelFunc
	crawls     sync.WaitGroup
}

func newService(ctx context.Context, store storage.Storage, customers map[string]string, options sitewalk.Options, logger *slog.Logger) (*service, error) {
	crawler, err := sitewalk.New(store, options)
	if err != nil {
		return nil, err
	}
	s := &service{crawler: crawler.With(sitewalk.Wiring{Logger: logger}), archive: archive.New(store), customers: customers, logger: logger}
	s.background, s.cancel = context.WithCancel(ctx)
	return s, nil
}

// stop interrupts the crawls and waits while they save. Each resumes when it is next
// asked for.
func (s *service) stop() {
	s.cancel()
	s.crawls.Wait()
}

func (s *service) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /customers/{customer}/crawl", s.startCrawl)
	mux.HandleFunc("GET /customers/{customer}/crawl", s.showCrawl)
	mux.HandleFunc("GET /customers/{customer}/pages", s.listPages)
	return mux
}

func (s *service) startCrawl(w http.ResponseWriter, r *http.Request) {
	customer := r.PathValue("customer")
	url, ok := s.customers[customer]
	if !ok {
		http.Error(w, "no such customer", http.StatusNotFound)
		return
	}
	// The customer is the site key, so two who name one host share nothing. A second
	// request during a crawl does no harm: it waits for that crawl and shares it.
	s.crawls.Go(func() {
		if _, err := s.crawler.CrawlAs(s.background, customer, url); err != nil {
			s.logger.Error("the crawl stopped", "customer", customer, "error", err)
		}
	})
	w.WriteHeader(http.StatusAccepted)
}

// showCrawl answers with the newest crawl. The counts of a running one are at most a
// second old, whichever process runs it.
func (s *service) showCrawl(w http.ResponseWriter, r *http.Request) {
	for crawl, err := range s.archive.Crawls(r.Context(), r.PathValue("customer")) {
		if err != nil {
			s.fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(crawl) // It fails only if the client has gone.
		return
	}
	s.fail(w, storage.ErrNotFound)
}

// listPages streams the pages of the latest finished crawl as JSON Lines.
func (s *service) listPages(w http.ResponseWriter, r *http.Request) {
	crawl, err := s.archive.Latest(r.Context(), r.PathValue("customer"))
	if err != nil {
		s.fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/jsonl")
	lines := json.NewEncoder(w)
	for page, err := range crawl.Pages(r.Context()) {
		if err == nil {
			err = lines.Encode(page)
		}
		if err != nil {
			s.logger.Error("listing pages", "error", err)
			panic(http.ErrAbortHandler) // Or the client would take half a list for the whole.
		}
	}
}

func (s *service) fail(w http.ResponseWriter, err error) {
	if errors.Is(err, storage.ErrNotFound) {
		http.Error(w, "no crawl yet", http.StatusNotFound)
		return
	}
	s.logger.Error("reading a crawl", "error", err)
	http.Error(w, "the database failed", http.StatusInternalServerError)
}
