// Package record turns one URL into its page record and blobs.
package record

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/dictionary"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	acceptHTML = "text/html,application/xhtml+xml;q=0.9,*/*;q=0.1"
	typeHTML   = "text/html"
	typeXHTML  = "application/xhtml+xml"
	sniffBytes = 512
)

// Record is what one request for a URL gave.
type Record struct {
	Page    storage.Page
	Blobs   []storage.Blob
	Outline codec.Outline
	// Location is where it redirects to. The page's hops are not yet filled in.
	Location urls.Target
	// Cookies are those sent and those set. They are never stored.
	Cookies *fetch.Cookies
	// HasPassword is true if the page has a field for one, and [Visitor.SignedIn] is set.
	HasPassword bool
	// Stale is set if a 304 for these validators would have hidden a change; see [Visitor.Verify].
	Stale *storage.Validators
	// Cause is the error behind the page's failure, if any. It is never stored.
	Cause error

	// Content is set for an ok page if the analyzers include [Delivery].
	Content *Content

	// links is the content of the links blob of a page that was not modified.
	links []byte
	// packer makes its blobs.
	packer codec.Packer
}

// Weigh estimates the bytes that records hold.
func Weigh(records []*Record) (weight int) {
	for _, record := range records {
		weight += codec.Weigh(record.Blobs) + len(record.links) + record.Content.weight()
		if record.Page.NotModified { // Its outline shares nothing with a blob.
			for _, target := range record.Outline.Targets {
				weight += len(target.URL)
			}
		}
	}
	return weight
}

// add adds a blob unless it is none, and returns its hash. One without data is one that the store has already.
func (r *Record) add(blob storage.Blob) storage.Hash {
	if blob.Hash != "" {
		r.Blobs = append(r.Blobs, blob)
	}
	return blob.Hash
}

// Visitor makes the records of one crawl. It is safe for concurrent use.
type Visitor struct {
	// Get makes a request, or gives a response whose Failure says why not.
	Get func(context.Context, fetch.Request) (*fetch.Response, error)
	// Internal reports whether a web URL is on one of the site's hosts.
	Internal  func(url string) bool
	Analyzers []Analyzer
	Readers   Readers
	// Ignored are dropped from the site's URLs wherever a response names one.
	Ignored urls.Ignored
	// Previous, if set, is the crawl whose unchanged pages are reused. PreviousVersions are those of its analyzers, by name.
	Previous         *storeio.Crawl
	PreviousVersions map[string]int
	// PreviousSite is the model of Previous once that is loaded, which spares the store a query for each page.
	PreviousSite *model.Site
	// Verify has every page read in full, and Previous used only to find out whether reuse would be safe.
	Verify bool

	// Dictionaries, if set, are what blobs are packed with.
	Dictionaries *dictionary.Set

	// SignedIn has pages searched for a login form.
	SignedIn bool

	// Agent is the crawler's name in lower case.
	Agent string
	// A negative limit is none.
	MaxBytes          int64
	MaxLinks, MaxText int
	KeepHTML          bool
	// Minimal keeps only what a site read may; see minimal.go.
	Minimal bool
	// ParseBudget is from [NewParseBudget].
	ParseBudget *ParseBudget
}

// Visit requests a URL, in its exact form if it has one, without following a redirect.
// A failed request is a record; the error is the context's, the store's or a hook's.
func (v *Visitor) Visit(ctx context.Context, target urls.Target, cookies *fetch.Cookies) (*Record, error) {
	previous, err := v.previous(ctx, target.URL)
	if err != nil {
		return nil, err
	}
	visit := v.visit
	if v.Verify && previous != nil && Reusable(previous) {
		visit = v.visitAndVerify
	}
	record, err := visit(ctx, target, cookies, previous)
	if err != nil {
		return nil, err
	}
	needed, err := v.Dictionaries.Needs(ctx, record.Page.Blobs.HTML)
	if err != nil {
		return nil, err
	}
	record.Blobs = append(record.Blobs, needed...)
	return record, nil
}

// visit reuses what it can of the previous record, if there is one.
func (v *Visitor) visit(ctx context.Context, target urls.Target, cookies *fetch.Cookies, previous *storage.Page) (*Record, error) {
	url := target.URL
	body := buffers.Get().(*body)
	body.empty()
	defer func() {
		if body.Cap() <= maxKeptBuffer {
			buffers.Put(body)
		}
	}()
	request := fetch.Request{URL: url, Exact: target.Exact, Accept: acceptHTML, Cookies: cookies}
	request.Read = func(resp *fetch.Response, r io.Reader) error { return v.readBody(url, resp, r, body) }
	if !v.Verify && v.canReuse(ctx, previous) {
		request.Header = conditions(previous)
	}
	resp, err := v.Get(ctx, request)
	if err == nil && resp.Status == http.StatusNotModified && !resp.Challenged && request.Header != nil {
		if confirms(resp, previous) {
			if record, err := v.reuse(ctx, previous, resp); record != nil || err != nil {
				return record, err
			}
		}
		request.Header = nil
		resp, err = v.Get(ctx, request)
	}
	if err != nil {
		return nil, err
	}

	record := &Record{Page: describe(url, resp), Cookies: resp.Cookies}
	failure := resp.Problem()
	if resp.Failure == nil && resp.Redirected() {
		record.Page.Outcome = storage.OutcomeRedirect
		record.Location, failure = resp.Location(url)
		// Like a session id, it is sent after all if the site insists.
		if cleaned := v.clean(record.Location.URL); cleaned != record.Location.URL {
			record.Location.Exact = cmp.Or(record.Location.Exact, record.Location.URL)
			record.Location.URL = cleaned
		}
	}
	switch {
	case failure != nil && body.readAs != "" && resp.Succeeded():
		Fail(&record.Page, unread(body.readAs, "the download stopped: "+failure.Detail))
	case failure != nil:
		Fail(&record.Page, failure)
		record.Cause = failure.Cause
	case record.Location.URL != "":
	case body.readAs != "":
		err = v.readFile(ctx, record, resp, body, previous)
	default:
		err = v.withinBudget(ctx, int64(body.Len()), func() { v.readPage(ctx, record, resp, body.Bytes(), previous) })
	}
	if err != nil {
		return nil, err
	}
	if v.Minimal {
		record.Page = reducePage(record.Page)
	}
	return record, nil
}

// Fail gives a page the outcome of a failure.
func Fail(page *storage.Page, failure *fetch.Failure) {
	page.Outcome = failure.Outcome()
	page.Reason = failure.Reason
	page.Detail = failure.Detail
}

func describe(url string, resp *fetch.Response) storage.Page {
	page := storage.Page{URL: url, FinalURL: url, Status: resp.Status}
	page.ContentType, _ = fetch.ContentType(resp.Header)
	page.Size, page.Header = max(resp.Length, 0), storableHeader(resp.Header)
	setTiming(&page, resp)
	return page
}

// storableHeader gives nil for an empty header.
func storableHeader(header http.Header) (kept http.Header) {
	for name, values := range header {
		if kept == nil {
			kept = make(http.Header, len(header))
		}
		for _, value := range values {
			kept.Add(textutil.Storable(name), textutil.Storable(value))
		}
	}
	return kept
}

func setTiming(page *storage.Page, resp *fetch.Response) {
	page.FetchedAt = resp.Started.UTC().Truncate(time.Millisecond)
	page.FirstByte = resp.FirstByte.Round(time.Microsecond)
	page.Elapsed = resp.Elapsed.Round(time.Microsecond)
	page.TLS, page.Transferred = resp.TLS, resp.Transferred
}
