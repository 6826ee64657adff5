// Package walk follows redirects hop by hop. It remembers what each URL answered,
// so that a URL is requested once however many chains pass through it.
//
// Every chain starts with the same cookies. One that picks up more keeps them to
// itself and asks afresh, so no page's answer depends on which were fetched before it.
package walk

import (
	"context"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/record"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Walker walks the redirects of one crawl. It is safe for concurrent use.
type Walker struct {
	Visit        func(ctx context.Context, url string, cookies *fetch.Cookies) (*record.Record, error)
	MaxRedirects int

	mu     sync.Mutex
	visits map[string]*visit
}

// visit is one URL's answer. It does not change once done is closed.
type visit struct {
	done chan struct{} // nil once the URL is settled
	err  error
	// record is nil once the URL is settled; the rest is all that other chains need.
	record   *record.Record
	status   int
	location string
	cookies  *fetch.Cookies // after it
	reason   storage.Reason
	detail   string
}

// Settle drops a URL's record from memory, now that it has been stored. It also tells a
// new Walker what an interrupted crawl had learned, except for redirects: the cookies
// that those set were not stored, so a chain that meets one asks again.
func (w *Walker) Settle(page *storage.Page) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(page.Redirects) == 0 {
		w.remember(page.URL, &visit{reason: page.Reason, detail: page.Detail})
	} else if v := w.visits[page.URL]; v != nil && v.answered() && v.location != "" {
		w.remember(page.URL, &visit{status: v.status, location: v.location, cookies: v.cookies})
	}
}

func (v *visit) answered() bool {
	select {
	case <-v.done:
		return true
	default:
		return false
	}
}

func (w *Walker) remember(url string, v *visit) {
	if w.visits == nil {
		w.visits = map[string]*visit{}
	}
	w.visits[url] = v
}

// visit returns a URL's answer. Unless the cookies are the chain's own, it is shared.
func (w *Walker) visit(ctx context.Context, url string, cookies *fetch.Cookies, own bool) (*visit, error) {
	w.mu.Lock()
	v := w.visits[url]
	// A URL that is stored as the end of a chain stays so, whatever it would answer now.
	ask := v == nil || own && (v.done != nil || v.location != "")
	if ask {
		if v = (&visit{done: make(chan struct{}), err: fetch.ErrPanicked}); !own {
			w.remember(url, v)
		}
	}
	w.mu.Unlock()

	if ask {
		defer close(v.done)
		if v.record, v.err = w.Visit(ctx, url, cookies); v.err == nil {
			page := &v.record.Page
			v.status, v.location, v.cookies, v.reason, v.detail = page.Status, v.record.Location, v.record.Cookies, page.Reason, page.Detail
		}
	} else if v.done != nil {
		<-v.done // It ends with the same context.
	}
	return v, v.err
}

// step is a hop of a chain.
type step struct {
	*visit
	url  string
	sent string // its cookies
}

// Walk visits a URL and follows its redirects, asking admit before each hop. It
// returns the records, not yet settled, of the URL and of those it led through
// and to, in that order.
func (w *Walker) Walk(ctx context.Context, url string, shared *fetch.Cookies, admit func(url string) *fetch.Failure) ([]*record.Record, error) {
	var chain []step
	for cookies := shared; ; {
		sent := cookies.For(url)
		switch {
		// Coming back with a new cookie is how some sites let a visitor in.
		case slices.ContainsFunc(chain, func(s step) bool { return s.url == url && s.sent == sent }):
			return endless(chain, url, fetch.Failf(storage.ReasonRedirectLoop, "its redirects go round in a loop")), nil
		case len(chain) > w.MaxRedirects:
			return endless(chain, url, fetch.Failf(storage.ReasonTooManyRedirects, "more than %d redirects", w.MaxRedirects)), nil
		case len(chain) > 0:
			if failure := admit(url); failure != nil {
				return landed(chain, url, &visit{reason: failure.Reason, detail: failure.Detail}), nil
			}
		}
		v, err := w.visit(ctx, url, cookies, cookies != shared)
		if err != nil {
			return nil, err
		}
		if v.location == "" {
			return landed(chain, url, v), nil
		}
		chain, url, cookies = append(chain, step{v, url, sent}), v.location, v.cookies
	}
}

// landed returns the records of a chain that ended at a URL.
func landed(chain []step, url string, last *visit) []*record.Record {
	var records []*record.Record
	for i, s := range chain {
		// Of a URL that was met twice, the second answer stands.
		if s.record != nil && s.url != url && !slices.ContainsFunc(chain[i+1:], func(later step) bool { return later.url == s.url }) {
			hop := *s.record
			hop.Page.Redirects, hop.Page.FinalURL = direct(chain[i:], url), url
			hop.Page.Reason, hop.Page.Detail = last.reason, last.detail
			records = append(records, &hop)
		}
	}
	if last.record != nil {
		records = append(records, last.record)
	}
	return records
}

// direct returns a chain's hops without its detours for cookies.
func direct(chain []step, final string) (hops []storage.Hop) {
	for _, s := range chain {
		if s.url == final {
			break
		}
		if i := slices.IndexFunc(hops, func(hop storage.Hop) bool { return hop.URL == s.url }); i >= 0 {
			hops = hops[:i]
		}
		hops = append(hops, storage.Hop{URL: s.url, Status: s.status})
	}
	return hops
}

// endless returns the record of a URL whose chain did not end. The URLs on the way
// get none, since from them it might have.
func endless(chain []step, next string, failure *fetch.Failure) []*record.Record {
	if chain[0].record == nil {
		return nil
	}
	broken := *chain[0].record
	for _, s := range chain {
		broken.Page.Redirects = append(broken.Page.Redirects, storage.Hop{URL: s.url, Status: s.status})
	}
	broken.Page.FinalURL = next
	record.Fail(&broken.Page, failure)
	return []*record.Record{&broken}
}
