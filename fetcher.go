package sitewalk

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/net/http/httpguts"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Fetcher requests one URL outside any crawl. It is authorised, checked against robots.txt and paced as a
// crawl is, but tries nothing twice, follows no link and stores no record. It requests no URL that is plainly an action,
// such as a logout. It is for one goroutine.
type Fetcher struct {
	client *siteClient
	// final is where the URL's redirects end, and cookies are those that were needed there, once that is known.
	final   string
	cookies *fetch.Cookies
}

// Fetcher returns a fetcher for a URL of a site, which the caller must close. It makes no request yet.
func (c *Crawler) Fetcher(ctx context.Context, site, url string) (*Fetcher, error) {
	client, err := c.open(ctx, site, url)
	if err != nil {
		return nil, err
	}
	client.once = true
	clear(client.chosen) // The URL may come from a stored crawl.
	return &Fetcher{client: client, final: client.start}, nil
}

// Close releases the fetcher's connections.
func (f *Fetcher) Close() { f.client.close() }

// Fetch requests the URL and follows its redirects in scope. It returns the records of the URL and of those that it
// led to, in that order and without blobs: an extractor sees the content. A failed request is a record, not an error.
func (f *Fetcher) Fetch(ctx context.Context) (pages []storage.Page, err error) {
	walker := f.client.newWalker()
	sent := map[string]*fetch.Cookies{}
	walker.Visitor.Get = func(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
		sent[req.URL] = req.Cookies
		return f.client.get(ctx, req)
	}
	url, records, err := f.client.findStart(ctx, func(url string) ([]*record.Record, error) {
		return walker.WalkStart(ctx, url, f.client.scope.admitStart)
	})
	for _, record := range records {
		if record.Page.URL == url {
			pages = nil // What came before was a detour for a cookie.
		}
		record.Page.Blobs = storage.PageBlobs{}
		pages = append(pages, record.Page)
		f.final = record.Page.URL
		f.cookies = nil
		if record.Page.WithSession {
			f.cookies = sent[f.final]
		}
	}
	return pages, err
}

// Probe requests the last URL that [Fetcher.Fetch] reached, in another crawler's name followed by this one's
// identity, or with the name "" in its own; see [UserAgent.Probing]. It obeys robots.txt for this crawler, follows
// no redirect, and cannot be used with secret headers, credentials or a jar.
func (f *Fetcher) Probe(ctx context.Context, name string) (storage.Page, error) {
	hasSecrets := len(f.client.secrets.Names()) > 0 || f.client.jar != nil
	if name != "" && !httpguts.ValidHeaderFieldName(name) || hasSecrets { // A token has that syntax too.
		return storage.Page{}, fmt.Errorf("%w probe as %q: it takes a crawler's token, and no secrets", ErrInvalid, name)
	}
	visitor := f.client.newWalker().Visitor
	visitor.Get = func(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
		if name != "" {
			req.UserAgent = f.client.options.UserAgent.Probing(name)
		}
		return f.client.get(ctx, req)
	}
	record, err := visitor.Visit(ctx, urls.Target{URL: f.final}, f.cookies)
	if err != nil {
		return storage.Page{}, err
	}
	record.Page.FinalURL = cmp.Or(record.Location.URL, f.final)
	record.Page.Blobs = storage.PageBlobs{}
	return record.Page, nil
}

// Robots is [Crawler.FetchRobots] for the last URL that [Fetcher.Fetch] reached, and makes no request if that has.
func (f *Fetcher) Robots(ctx context.Context) (*Robots, storage.RobotsFile, error) {
	return f.client.robots.file(ctx, f.final)
}
