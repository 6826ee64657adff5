package model

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/byline"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// LaidOut is a page with its layout.
type LaidOut struct {
	Row *Row
	layout.Page
	Details storage.Details
	// Reread is true if the page was stored without a layout, and all of this comes from reading its HTML now. Its text
	// may then differ from the stored one. Guessed is true if there was no HTML either.
	Reread, Guessed bool
}

// MainContent writes the page's main content. It needs the page's links and details.
func (l *LaidOut) MainContent(limit storeio.TextLimit) storage.MainContent {
	written := WriteMain(&l.Page, &l.Details)
	written.Cut = l.IsCut(limit)
	return written
}

// IsCut reports whether the page goes on past its text.
func (l *LaidOut) IsCut(limit storeio.TextLimit) bool { return !l.Reread && limit.Cuts(l.Text) }

// WriteMain puts together the main content of a page, whether that is stored or in memory.
func WriteMain(page *layout.Page, details *storage.Details) storage.MainContent {
	written := content.Write(page)
	written.Title = titleOf(page, details)
	stated := byline.Read(page, details)
	written.Author, written.Published, written.Modified = stated.Author, stated.Published, stated.Modified
	return written
}

// titleOf returns a page's title, or else its first heading. One in the main content comes before a banner's.
func titleOf(page *layout.Page, details *storage.Details) string {
	if len(details.Titles) > 0 && details.Titles[0] != "" {
		return details.Titles[0]
	}
	var first string
	for i := range page.Blocks {
		block := &page.Blocks[i]
		if block.Kind != layout.Heading {
			continue
		}
		heading := strings.ReplaceAll(page.TextOf(block), "\n", " ")
		if block.Main && heading != "" {
			return heading
		}
		first = cmp.Or(first, heading)
	}
	return first
}

// ReadMain yields some pages in the order given, each with its main content marked by both its own shape and what the site
// repeats. Links and details come if parts asks for them. The site must have its link graph.
func (s *Site) ReadMain(ctx context.Context, pages []*Row, parts Parts) iter.Seq2[*LaidOut, error] {
	return ScanMain(ctx, s, pages, parts, func(page *LaidOut) *LaidOut { return page })
}

// ScanMain is [Site.ReadMain] with some work on each page, which other goroutines do ahead of the loop.
func ScanMain[T any](ctx context.Context, s *Site, pages []*Row, parts Parts, work func(*LaidOut) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		boilerplate, err := s.Boilerplate(ctx)
		if err != nil {
			yield(*new(T), err)
			return
		}
		scanLayouts(ctx, s, pages, parts, func(page *LaidOut) T {
			if page.Row.IsReadFile() {
				page.TakeAll()
			} else {
				classify.Choose(&page.Page, boilerplate.templates[PrimaryLanguage(page.Row.Language)].evidence(&page.Page))
			}
			return work(page)
		})(yield)
	}
}

// scanLayouts is [ScanMain] before the main content is chosen.
func scanLayouts[T any](ctx context.Context, s *Site, pages []*Row, parts Parts, work func(*LaidOut) T) iter.Seq2[T, error] {
	parts |= Text | Layout
	for _, page := range pages {
		if page.Blobs.Layout == "" {
			parts |= Details // A guess needs its headings.
		}
	}
	return Scan(ctx, s, pages, parts, func(row *Row, blobs storeio.Blobs) (result T, err error) {
		page, err := s.layOut(row, blobs, parts)
		if err != nil {
			return result, err
		}
		return work(page), nil
	})
}

func (s *Site) layOut(row *Row, blobs storeio.Blobs, parts Parts) (*LaidOut, error) {
	if _, hasHTML := blobs[row.Blobs.HTML]; hasHTML && row.Blobs.Layout == "" {
		return s.reread(row, blobs)
	}
	stored, err := Decode(row, blobs, parts)
	if err != nil {
		return nil, err
	}
	page := &LaidOut{Row: row, Page: layout.Page{URL: row.URL, Text: stored.Text, Links: stored.Links}, Details: stored.Details}
	page.Layout = stored.Layout
	if row.Blobs.Layout == "" {
		page.Layout = layout.Guess(stored.Text, stored.Details.Headings, stored.Landmark())
		page.Guessed = true
	}
	return page, nil
}

func (s *Site) reread(row *Row, blobs storeio.Blobs) (*LaidOut, error) {
	body, err := storeio.Read(blobs, row.Blobs.HTML, storeio.Bytes)
	if err != nil {
		return nil, err
	}
	header := s.Header(row)
	_, parameters := fetch.ContentType(header)
	decoded := parse.Decode(body, parameters)
	doc := parse.Read(parse.Input{
		URL: row.URL, Header: header, HTML: decoded.HTML, Charset: decoded.Charset,
		XHTML: row.ContentType == "application/xhtml+xml", MaxLinks: -1,
	})
	defer doc.Release()
	return &LaidOut{Row: row, Page: *doc.Layout(), Details: doc.Details, Reread: true}, nil
}
