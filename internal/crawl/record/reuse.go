package record

import (
	"context"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// previous returns the URL's record in the previous crawl if that is a page read in the same way, or nil.
func (v *Visitor) previous(ctx context.Context, url string) (*storage.Page, error) {
	if v.Previous == nil {
		return nil, nil
	}
	page, err := v.previousRecord(ctx, url)
	if page == nil || page.Outcome != storage.OutcomeOK || page.Reading != Reading || !v.readsAsBefore(page) {
		return nil, err
	}
	return page, nil
}

func (v *Visitor) previousRecord(ctx context.Context, url string) (*storage.Page, error) {
	if v.PreviousSite == nil {
		return v.Previous.Page(ctx, url)
	}
	if row := v.PreviousSite.Row(url); row.OK() {
		return v.PreviousSite.Record(row), nil
	}
	return nil, nil
}

// previousLinks returns the content of the links blob of a page of the previous crawl, and its outline.
func (v *Visitor) previousLinks(ctx context.Context, page *storage.Page) (links []byte, outline codec.Outline, err error) {
	var blobs storeio.Blobs
	if site := v.PreviousSite; site != nil && site.Row(page.URL).OK() {
		blobs, err = site.LinksBlob(ctx, site.Row(page.URL))
	} else {
		blobs, err = v.Previous.Blobs(ctx, page.Blobs.Links)
	}
	if err != nil {
		return nil, outline, err
	}
	outline, err = storeio.Read(blobs, page.Blobs.Links, func(content []byte) (codec.Outline, error) {
		links = content
		return codec.ReadOutline(content)
	})
	return links, outline, err
}

// Reusable reports whether a 304 may stand for a page's record. An extractor that failed gets
// another try, and a page behind a gate is out of the reach of a crawl's sample.
func Reusable(page *storage.Page) bool {
	failed := func(e storage.Extracted) bool { return e.Error != "" }
	hasValidator := page.Header.Get("Etag") != "" || page.Header.Get("Last-Modified") != ""
	return page.Outcome == storage.OutcomeOK && hasValidator && page.Reading == Reading &&
		!page.WithSession && !slices.ContainsFunc(page.Extracted, failed)
}

// canReuse reports whether a 304 would be enough, so that it is worth asking for one.
func (v *Visitor) canReuse(ctx context.Context, previous *storage.Page) bool {
	if previous == nil || !Reusable(previous) {
		return false
	}
	outdated := func(a Analyzer) bool { return v.outdated(a, previous, previous.Header) }
	return previous.Blobs.HTML != "" || !slices.ContainsFunc(v.Analyzers, outdated) || v.storedDocument(ctx, previous, outdated) != nil
}

// confirms reports whether the answer to a conditional request lets the previous record be reused.
func confirms(resp *fetch.Response, previous *storage.Page) bool {
	return resp.Status == http.StatusNotModified && !resp.Challenged && sameDeclarations(previous.Header, resp.Header)
}

// conditions returns the headers that ask whether a page has changed.
func conditions(previous *storage.Page) http.Header {
	header := http.Header{}
	if tag := previous.Header.Get("Etag"); tag != "" {
		// Apache adds the coding to the tag that it sends, and then matches only the tag without it.
		if bare := codingSuffix.ReplaceAllString(tag, `"`); bare != tag {
			tag += ", " + bare
		}
		header.Set("If-None-Match", tag)
	}
	if date := previous.Header.Get("Last-Modified"); date != "" {
		header.Set("If-Modified-Since", date)
	}
	return header
}

var codingSuffix = regexp.MustCompile(`-(?:gzip|br)"$`)

// sameDeclarations reports whether a 304 repeats the headers that shape a record.
// A server's configuration can add or remove a noindex without touching the file,
// so if they differ the page has to be fetched in full.
func sameDeclarations(before, now http.Header) bool {
	same := func(name string) bool { return slices.Equal(before[name], now[name]) }
	// A 304 may leave these two out. That is taken on trust unless a Link names a page.
	namesPage := pageRelation.MatchString(strings.Join(before["Link"], ","))
	return same("X-Robots-Tag") && same("Refresh") &&
		(same("Link") || now["Link"] == nil && !namesPage) && (same("Content-Language") || now["Content-Language"] == nil)
}

var pageRelation = regexp.MustCompile(`(?i)canonical|hreflang|\b(?:next|prev)`)

// reuse makes the record of a page that answered 304. It returns nil if an analyzer needs more of the page than was kept.
func (v *Visitor) reuse(ctx context.Context, previous *storage.Page, resp *fetch.Response) (*Record, error) {
	links, outline, err := v.previousLinks(ctx, previous)
	if err != nil {
		return nil, err
	}
	record := &Record{Page: *previous, Outline: outline, Cookies: resp.Cookies, links: links}
	page := &record.Page
	page.NotModified = true
	page.Graph = nil
	page.Extracted = nil
	page.Blobs.Signature = ""
	setTiming(page, resp)
	SetIndexable(page)
	page.Header = maps.Clone(page.Header)
	for name, values := range storableHeader(resp.Header) {
		// Its other Content- headers describe the body that it does not have.
		if !strings.HasPrefix(name, "Content-") || strings.HasPrefix(name, "Content-Security") {
			page.Header[name] = values
		}
	}
	record.add(storage.Blob{Kind: storage.BlobHTML, Hash: page.Blobs.HTML})
	record.add(storage.Blob{Kind: storage.BlobText, Hash: page.Blobs.Text})
	record.add(storage.Blob{Kind: storage.BlobLinks, Hash: page.Blobs.Links})
	record.add(storage.Blob{Kind: storage.BlobDetails, Hash: page.Blobs.Details})
	record.add(storage.Blob{Kind: storage.BlobLayout, Hash: page.Blobs.Layout})

	outdated := func(a Analyzer) bool { return v.outdated(a, previous, page.Header) }
	if !slices.ContainsFunc(v.Analyzers, outdated) {
		v.analyze(ctx, record, nil, previous, outdated)
		return record, nil
	}
	var analyzed *Record
	err = v.withinBudget(ctx, page.Size, func() {
		if doc := v.storedDocument(ctx, page, outdated); doc != nil {
			defer doc.Release()
			v.analyze(ctx, record, doc, previous, outdated)
			analyzed = record
		}
	})
	return analyzed, err
}
