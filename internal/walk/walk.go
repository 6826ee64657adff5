// Package walk follows redirects hop by hop. It remembers what each URL answered,
// so that a URL is requested once however many chains pass through it.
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
	Visit func(ctx context.Context, url string) (*record.Record, error)
	// Cookies returns the cookies that a request for the URL would carry.
	Cookies      func(url string) string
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
	reason   storage.Reason
	detail   string
	cookies  string // that were sent
}

func (v *visit) learn(page *storage.Page, location string) {
	v.status, v.location = page.Status, location
	if location == "" {
		v.reason, v.detail = page.Reason, page.Detail
	}
}

// Settle drops a URL's record from memory, now that it has been stored. It also
// tells a new Walker what an interrupted crawl had learned.
func (w *Walker) Settle(page *storage.Page) {
	location := ""
	if len(page.Redirects) > 1 {
		location = page.Redirects[1].URL
	} else if len(page.Redirects) == 1 {
		location = page.FinalURL
	}
	settled := new(visit)
	settled.learn(page, location)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.remember(page.URL, settled)
}

func (w *Walker) remember(url string, v *visit) {
	if w.visits == nil {
		w.visits = map[string]*visit{}
	}
	w.visits[url] = v
}

// visit returns a URL's answer, asking for it unless one other than stale is known.
func (w *Walker) visit(ctx context.Context, url string, stale *visit) (*visit, error) {
	w.mu.Lock()
	v := w.visits[url]
	mine := v == nil || v == stale
	if mine {
		v = &visit{done: make(chan struct{}), err: fetch.ErrPanicked}
		w.remember(url, v)
	}
	w.mu.Unlock()

	if mine {
		defer close(v.done)
		v.cookies = w.Cookies(url)
		if v.record, v.err = w.Visit(ctx, url); v.err == nil {
			v.learn(&v.record.Page, v.record.Location)
		}
	} else if v.done != nil {
		<-v.done // It ends with the same context.
	}
	return v, v.err
}

// Walk visits a URL and follows its redirects, asking admit before each hop. It
// returns the records, not yet settled, of the URL and of those it led through
// and to, in that order.
func (w *Walker) Walk(ctx context.Context, url string, admit func(url string) *fetch.Failure) ([]*record.Record, error) {
	var hops []storage.Hop
	var visits []*visit // of the hops
	for {
		var stale *visit
		if i := lastHop(hops, url); i >= 0 {
			// Coming back with a new cookie is how some sites let a visitor in.
			if stale = visits[i]; stale.done == nil || stale.cookies == w.Cookies(url) {
				return endless(visits[0], hops, url, fetch.Failf(storage.ReasonRedirectLoop, "its redirects go round in a loop")), nil
			}
		}
		if len(hops) > w.MaxRedirects {
			return endless(visits[0], hops, url, fetch.Failf(storage.ReasonTooManyRedirects, "more than %d redirects", w.MaxRedirects)), nil
		}
		if len(hops) > 0 {
			if failure := admit(url); failure != nil {
				return landed(visits, hops, url, &visit{reason: failure.Reason, detail: failure.Detail}), nil
			}
		}
		v, err := w.visit(ctx, url, stale)
		if err != nil {
			return nil, err
		}
		if v.location == "" {
			return landed(visits, hops, url, v), nil
		}
		hops, visits = append(hops, storage.Hop{URL: url, Status: v.status}), append(visits, v)
		url = v.location
	}
}

func lastHop(hops []storage.Hop, url string) int {
	for i, hop := range slices.Backward(hops) {
		if hop.URL == url {
			return i
		}
	}
	return -1
}

// landed returns the records of a chain that ended at a URL.
func landed(visits []*visit, hops []storage.Hop, url string, last *visit) []*record.Record {
	var records []*record.Record
	for i, v := range visits {
		// Of a URL that was met twice, the second answer stands.
		if v.record != nil && hops[i].URL != url && lastHop(hops, hops[i].URL) == i {
			hop := *v.record
			hop.Page.Redirects, hop.Page.FinalURL = hops[i:], url
			hop.Page.Reason, hop.Page.Detail = last.reason, last.detail
			records = append(records, &hop)
		}
	}
	if last.record != nil {
		records = append(records, last.record)
	}
	return records
}

// endless returns the record of a URL whose chain did not end. The URLs on the way
// get none, since from them it might have.
func endless(first *visit, hops []storage.Hop, next string, failure *fetch.Failure) []*record.Record {
	if first.record == nil {
		return nil
	}
	broken := *first.record
	broken.Page.Redirects, broken.Page.FinalURL = hops, next
	record.Fail(&broken.Page, failure)
	return []*record.Record{&broken}
}
