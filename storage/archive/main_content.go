package archive

import (
	"context"
	"fmt"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// MainContent returns what an ok page says, as Markdown, as text and as passages. It is told from the rest both by the
// page's own shape and by what the site repeats, so the first call reads other pages too.
//
// It is not found for any other record, or if the crawl was a site read, which keeps no content.
func (c *Crawl) MainContent(ctx context.Context, page storage.Page) (storage.MainContent, error) {
	only := func(site *model.Site) []*model.Row {
		return model.Filter([]*model.Row{site.Row(page.URL)}, (*model.Row).OK)
	}
	for content, err := range c.mainContent(ctx, only) {
		return content, err
	}
	err := fmt.Errorf("%s is no ok page of crawl %d, so its main content is %w", page.URL, c.ID, storage.ErrNotFound)
	return storage.MainContent{}, c.explain(err)
}

// AllMainContent yields the [Crawl.MainContent] of every ok page that is no utility page, in order of URL.
func (c *Crawl) AllMainContent(ctx context.Context) iter.Seq2[storage.MainContent, error] {
	return c.mainContent(ctx, (*model.Site).ContentPages)
}

func (c *Crawl) mainContent(ctx context.Context, choose func(*model.Site) []*model.Row) iter.Seq2[storage.MainContent, error] {
	return func(yield func(storage.MainContent, error) bool) {
		var site *model.Site
		err := storeio.CheckContentKept(&c.Crawl)
		if err == nil {
			site, err = model.Of(ctx, c)
		}
		if err != nil {
			yield(storage.MainContent{}, err)
			return
		}
		limit := storeio.TextLimitOf(&c.Crawl)
		write := func(page *model.LaidOut) storage.MainContent { return page.MainContent(limit) }
		model.ScanMain(ctx, site, choose(site), model.Links|model.Details, write)(yield)
	}
}
