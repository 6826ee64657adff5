package preview

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// settleUnread gives a record to each URL that the preview names only at the live address, and follows its redirects there.
func (c *crawlCopy) settleUnread(ctx context.Context) error {
	var leaving []*storage.Page
	for url, page := range c.pages {
		page.TLS = nil
		switch {
		case page.Outcome != storage.OutcomeRedirect:
		case page.FinalURL == url:
			delete(c.pages, url)
			c.named[url] = true
		case page.Reason == storage.ReasonOutOfScope && c.isOnSite(page.FinalURL):
			leaving = append(leaving, page)
			c.named[page.FinalURL] = true
		}
	}
	for url := range c.named {
		if err := c.borrow(ctx, url); err != nil {
			return err
		}
		if c.pages[url] == nil && !urls.IsAsset(url) && !urls.TooLong(url) && !c.scope.Excludes(url) {
			c.record.Preview.Unread++
			c.pages[url] = &storage.Page{
				URL: url, FinalURL: url, Outcome: storage.OutcomeSkipped, Reason: storage.ReasonOnlyLive,
				Detail: "the preview does not lead to its own copy",
			}
		}
	}
	for _, page := range leaving {
		if final := c.pages[page.FinalURL]; final != nil {
			page.Redirects = append(page.Redirects, final.Redirects...)
			page.FinalURL, page.Reason, page.Detail = final.FinalURL, final.Reason, final.Detail
		}
	}
	return nil
}

// borrow takes the live crawl's record of a URL that the preview's lacks, and those of all that only it leads to.
func (c *crawlCopy) borrow(ctx context.Context, url string) error {
	for queue := []string{url}; len(queue) > 0; queue = queue[1:] {
		live := c.liveRow(queue[0])
		if live == nil || c.pages[live.URL] != nil {
			continue
		}
		page := *live.Page
		page.URL, page.FinalURL, page.Graph = live.URL, cmp.Or(page.FinalURL, live.URL), nil
		c.pages[page.URL] = &page
		queue = append(queue, page.FinalURL)
		if !live.OK() {
			continue
		}
		page.Header = c.livePages.Header(live)
		if !live.Utility() {
			c.record.Preview.Borrowed++
		}
		outline, err := model.Fetch(ctx, c.livePages, page.Blobs.Links, codec.ReadOutline)
		if err != nil {
			return err
		}
		queue = append(queue, outline.References...)
		for _, target := range outline.Targets {
			queue = append(queue, target.URL)
		}
	}
	return nil
}
