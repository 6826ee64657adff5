package inventory

import (
	"context"
	"errors"

	"github.com/sitewalk-go/sitewalk/internal/lookup/locate"
	"github.com/sitewalk-go/sitewalk/inventory/internal/source"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PageHTML is the source of a page.
type PageHTML struct {
	URL string `json:"url"`
	// RedirectedFrom is the URL that was asked for, if that redirects to this one.
	RedirectedFrom string `json:"redirected_from,omitempty"`
	// Body is the page as it was served, in Charset, but for any credentials, which are masked.
	Body    []byte `json:"-"`
	Charset string `json:"charset"`
	// HTML is the same in UTF-8, which is what [Inventory.Grep] searches.
	HTML string `json:"html"`
}

// HTML returns the source of the page at a URL or path, following its redirects. If that is no page, or its HTML was not
// kept, the error says why and matches [storage.ErrNotFound].
func (inv *Inventory) HTML(ctx context.Context, crawl *archive.Crawl, url string) (*PageHTML, error) {
	if err := checkFinished(crawl); err != nil {
		return nil, err
	}
	if err := source.CheckKept(&crawl.Crawl); err != nil {
		return nil, err
	}
	found, err := locate.Record(ctx, inv.store, crawl, url)
	if err != nil {
		return nil, err
	}
	body, err := crawl.HTML(ctx, *found.Page)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, source.PageError(found.Page)
	}
	if err != nil {
		return nil, err
	}
	return &PageHTML{
		URL: found.URL, RedirectedFrom: found.RedirectedFrom,
		Body: body, Charset: found.Charset, HTML: string(source.Decode(found.Page, body)),
	}, nil
}
