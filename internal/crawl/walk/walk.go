// Package walk follows redirects hop by hop. It remembers what each URL answered,
// so that a URL is requested once however many chains pass through it. It also recognises the URLs of a site that goes on for ever.
//
// Requests carry no cookies, or on a gated site all the same, so no page's answer depends on which were fetched before it.
// A URL that turns the crawler back is asked again with the start page's. A chain that is still turned back takes the
// cookies and session ids that it is given, and it then keeps its answers to itself.
package walk

import (
	"context"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Walker walks the redirects of one crawl. It is safe for concurrent use.
type Walker struct {
	Visitor      *record.Visitor
	MaxRedirects int
	// Pass is what the start page gave. It is set before the first walk, if at all.
	Pass Pass

	// isStart is true for the walker of one start URL, with whose cookies no other page can disagree.
	isStart bool

	mu     sync.Mutex
	visits map[string]*visit
	// lastStored is shared by the URLs that answer alike one after another, as most do.
	lastStored *visit
}

// Admit returns why a redirect may not be followed to a URL, or nil.
type Admit func(url string) *fetch.Failure

// visit is one URL's answer. It does not change once done is closed.
type visit struct {
	done chan struct{} // nil once the URL is stored
	err  error
	// record is nil once the URL is stored; the rest is all that other chains need.
	record   *record.Record
	status   int
	location string
	// setsID is true if its location had something to normalise away.
	setsCookies, setsID bool
	reason              storage.Reason
	detail              string
}

// MarkStored drops a URL's record from memory, now that it has been stored. It also tells a new
// Walker what an interrupted crawl had learned, except where the record is not what the URL
// answers to every chain: for a redirect, or a page behind a gate, one that meets it asks again.
func (w *Walker) MarkStored(page *storage.Page) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(page.Redirects) == 0 && !page.WithSession {
		if plain := (visit{status: page.Status, reason: page.Reason, detail: page.Detail}); w.lastStored == nil || *w.lastStored != plain {
			w.lastStored = new(plain)
		}
		w.remember(page.URL, w.lastStored)
	} else if v := w.visits[page.URL]; v != nil && v.answered() && v.err == nil {
		stored := *v
		stored.done, stored.record = nil, nil
		w.remember(page.URL, &stored)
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

func (w *Walker) request(ctx context.Context, v *visit, target urls.Target, cookies *fetch.Cookies) {
	answer, err := w.Visit(ctx, target, cookies)
	v.err = err
	if err == nil {
		v.take(answer, cookies)
	}
}

func (v *visit) take(answer *record.Record, cookies *fetch.Cookies) {
	v.record = answer
	v.status = answer.Page.Status
	v.reason = answer.Page.Reason
	v.detail = answer.Page.Detail
	v.location = answer.Location.URL
	v.setsCookies = answer.Cookies != cookies
	v.setsID = answer.Location.Exact != ""
}

// Preload hands over the answer of a URL that was visited ahead of its turn, with the cookies that walks will have.
func (w *Walker) Preload(answer *record.Record, cookies *fetch.Cookies) {
	v := &visit{done: make(chan struct{})}
	v.take(answer, cookies)
	close(v.done)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.remember(answer.Page.URL, v)
}

// shared returns a URL's answer, asking for it unless another chain has.
func (w *Walker) shared(ctx context.Context, url string, cookies *fetch.Cookies) *visit {
	w.mu.Lock()
	v, known := w.visits[url]
	if !known {
		v = &visit{done: make(chan struct{}), err: fetch.ErrPanicked}
		w.remember(url, v)
	}
	w.mu.Unlock()
	if !known {
		defer close(v.done)
		w.request(ctx, v, urls.Target{URL: url}, cookies)
	} else if v.done != nil {
		<-v.done // It ends with the same context.
	}
	return v
}

type step struct {
	*visit
	url  string
	sent string // its cookies and exact URL, in a chain that is isolated
}

// Walk follows a URL's redirects, asking admit before each hop. It returns the chain's unstored records, in order.
func (w *Walker) Walk(ctx context.Context, url string, cookies *fetch.Cookies, admit Admit) ([]*record.Record, error) {
	return w.walk(ctx, nil, url, cookies, admit, false)
}

// WalkStart is Walk as a new visitor, who shares no answer. There is at least one record.
func (w *Walker) WalkStart(ctx context.Context, url string, admit Admit) ([]*record.Record, error) {
	visitor := &Walker{Visitor: w.Visitor, MaxRedirects: w.MaxRedirects, isStart: true}
	return visitor.Walk(ctx, url, nil, admit)
}

func (w *Walker) walk(
	ctx context.Context, chain []step, url string, cookies *fetch.Cookies, admit Admit, isolated bool,
) ([]*record.Record, error) {
	before := len(chain) // A detour for a cookie costs the chain that met it no hops.
	for offered := ""; ; {
		next, exact := step{url: url}, ""
		same := func(s step) bool { return s.url == url && s.sent == next.sent }
		if isolated {
			// The URL as it was offered is the last resort, as robots.txt often forbids session ids.
			next.sent = "cookies: " + cookies.For(url)
			if slices.ContainsFunc(chain, same) {
				exact = offered
				next.sent += offered
			}
		}
		loop := slices.IndexFunc(chain, same)
		switch {
		case loop >= 0 && !isolated && slices.ContainsFunc(chain[loop:], func(s step) bool { return s.setsCookies || s.setsID }):
			// Coming back with a new cookie or session id is how some sites let a visitor in.
			return w.retry(ctx, chain, loop, cookies, admit)
		case loop >= 0:
			return unfinishedChain(chain, url, fetch.Failf(storage.ReasonRedirectLoop, "its redirects go round in a loop")), nil
		case len(chain)-before > w.MaxRedirects || len(hopsTo(chain, url)) > w.MaxRedirects:
			return unfinishedChain(chain, url, fetch.TooManyRedirects(w.MaxRedirects)), nil
		case len(chain) > 0:
			if failure := admit(url); failure != nil {
				return chainRecords(chain, url, &visit{reason: failure.Reason, detail: failure.Detail}), nil
			}
		}
		if isolated {
			next.visit = new(visit)
			w.request(ctx, next.visit, urls.Target{URL: url, Exact: exact}, cookies)
		} else {
			next.visit = w.shared(ctx, url, cookies)
		}
		if next.err != nil {
			return nil, next.err
		}
		if next.location == "" && isolated {
			return chainRecords(chain, url, next.visit), nil
		}
		if next.location == "" {
			return w.endChain(ctx, chain, next, cookies, admit)
		}
		chain = append(chain, next)
		url = next.location
		if isolated {
			cookies, offered = next.record.Cookies, next.record.Location.Exact
		}
	}
}

// retry walks a chain again, isolated, from one of its hops.
func (w *Walker) retry(ctx context.Context, chain []step, from int, cookies *fetch.Cookies, admit Admit) ([]*record.Record, error) {
	records, err := w.walk(ctx, slices.Clone(chain[:from]), chain[from].url, cookies, admit, true)
	if n := len(records); n > 0 && records[n-1].Page.Redirects == nil {
		records[n-1].Page.WithSession = true
	}
	return records, err
}

// endChain ends a chain, unless a cookie that it was given on the way gets it through a gate: to
// a page where it had been refused, or back to the one that it had been sent away from. A
// cookie that only leads elsewhere, such as to another language, counts for nothing.
// For a start URL, any hop that had sent it away will do.
func (w *Walker) endChain(ctx context.Context, chain []step, last step, cookies *fetch.Cookies, admit Admit) ([]*record.Record, error) {
	gate := slices.IndexFunc(chain, func(s step) bool { return s.setsCookies })
	refused := IsRefusal(last.status, last.reason)
	cameBack := func(url string) bool {
		isHop := func(s step) bool { return urls.Path(url) == urls.Path(s.url) }
		return isHop(chain[gate]) || w.isStart && slices.ContainsFunc(chain[gate:], isHop)
	}
	if gate < 0 || !refused && (gate == len(chain)-1 || cameBack(last.url)) {
		return chainRecords(chain, last.url, last.visit), nil
	}
	records, err := w.retry(ctx, chain, gate, cookies, admit)
	if err != nil {
		return nil, err
	}
	if n := len(records); n == 0 || records[n-1].Page.Outcome != storage.OutcomeOK || !refused && !cameBack(records[n-1].Page.URL) {
		return chainRecords(chain, last.url, last.visit), nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if last.record != nil && !refused && w.visits[last.url] == last.visit {
		delete(w.visits, last.url) // It may never be stored, and each page may have one of its own.
	}
	return records, nil
}

func chainRecords(chain []step, url string, last *visit) []*record.Record {
	var records []*record.Record
	for i, s := range chain {
		// Of a URL that was met twice, the second answer stands.
		if s.record != nil && s.url != url && !slices.ContainsFunc(chain[i+1:], func(later step) bool { return later.url == s.url }) {
			hop := *s.record
			hop.Page.Redirects = hopsTo(chain[i:], url)
			hop.Page.FinalURL = url
			hop.Page.Reason, hop.Page.Detail = last.reason, last.detail
			records = append(records, &hop)
		}
	}
	if last.record != nil {
		records = append(records, last.record)
	}
	return records
}

// hopsTo returns a chain's hops without its detours for cookies.
func hopsTo(chain []step, final string) (hops []storage.Hop) {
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

// unfinishedChain gives only a chain's first URL a record, since from the others it might have ended.
func unfinishedChain(chain []step, next string, failure *fetch.Failure) []*record.Record {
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
