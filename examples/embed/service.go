package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

type service struct {
	store     storage.Storage
	crawler   *sitewalk.Crawler
	auditor   *audit.Auditor
	archive   *archive.Archive
	customers map[string]string // each one's site
	logger    *slog.Logger

	// A crawl outlives the request that starts it, so it runs under this context.
	background context.Context
	cancel     context.CancelFunc
	crawls     sync.WaitGroup
}

func newService(
	ctx context.Context, store storage.Storage, customers map[string]string, options sitewalk.Options, logger *slog.Logger,
) (*service, error) {
	crawler, err := sitewalk.New(store, options)
	if err != nil {
		return nil, err
	}
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		return nil, err
	}
	s := &service{
		store: store, crawler: crawler.With(sitewalk.Wiring{Logger: logger}), auditor: auditor, archive: archive.New(store),
		customers: customers, logger: logger,
	}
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
	mux.HandleFunc("DELETE /customers/{customer}/crawl", s.cancelCrawl)
	mux.HandleFunc("GET /customers/{customer}/pages", s.listPages)
	mux.HandleFunc("GET /customers/{customer}/findings", s.listFindings)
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
		crawl, err := s.crawler.CrawlAs(s.background, customer, url)
		if err == nil {
			_, err = s.auditor.Audit(s.background, crawl) // It stores its result.
		}
		if err != nil {
			s.logger.Error("the crawl or its audit stopped", "customer", customer, "error", err)
		}
	})
	w.WriteHeader(http.StatusAccepted)
}

// showCrawl answers with the crawl's state and counts, whichever process runs it.
func (s *service) showCrawl(w http.ResponseWriter, r *http.Request) {
	crawl, err := s.archive.Current(r.Context(), r.PathValue("customer"))
	s.answer(w, crawl, err)
}

// cancelCrawl ends the crawl for good, whichever process runs it. It keeps what it has read.
func (s *service) cancelCrawl(w http.ResponseWriter, r *http.Request) {
	crawl, err := sitewalk.Cancel(r.Context(), s.store, r.PathValue("customer"))
	s.answer(w, crawl, err)
}

// listPages streams the pages of the latest finished crawl as JSON Lines.
func (s *service) listPages(w http.ResponseWriter, r *http.Request) {
	crawl, err := s.archive.Latest(r.Context(), r.PathValue("customer"))
	if err != nil {
		s.answer(w, nil, err)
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

// listFindings answers with what the audit found in the latest finished crawl.
func (s *service) listFindings(w http.ResponseWriter, r *http.Request) {
	crawl, err := s.archive.Latest(r.Context(), r.PathValue("customer"))
	if err != nil {
		s.answer(w, nil, err)
		return
	}
	result, err := audit.Load(r.Context(), s.store, crawl)
	if err != nil {
		s.answer(w, nil, err)
		return
	}
	s.answer(w, slices.AppendSeq([]audit.Finding{}, result.Findings()), nil)
}

func (s *service) answer(w http.ResponseWriter, value any, err error) {
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value) // It fails only if the client has gone.
	case errors.Is(err, storage.ErrNotFound):
		http.Error(w, err.Error(), http.StatusNotFound)
	default:
		s.logger.Error("using the store", "error", err)
		http.Error(w, "the database failed", http.StatusInternalServerError)
	}
}
