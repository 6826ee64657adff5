package delta

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// ToRefill returns the earlier crawl's pages of which the later has a fuller record, in order of URL: one with a layout in place
// of a guess, or with text past the earlier limit.
func ToRefill(ctx context.Context, before, after *snapshot.Snapshot) ([]*model.Row, error) {
	shared := model.Filter(before.Pages, func(page *model.Row) bool { return before.Shows(page) && after.Shows(after.Row(page.URL)) })
	isCut := map[*model.Row]bool{}
	if storeio.TextLimitOf(&before.Crawl.Crawl) < storeio.TextLimitOf(&after.Crawl.Crawl) {
		cut, err := before.CutAmong(ctx, shared)
		if err != nil {
			return nil, err
		}
		for _, page := range cut {
			isCut[page] = page.Blobs.Layout != "" // Any other is read again whole, or guessed.
		}
	}
	return model.Filter(shared, func(page *model.Row) bool {
		return isCut[page] || isGuessed(before, page) && !isGuessed(after, after.Row(page.URL))
	}), nil
}

func isGuessed(s *snapshot.Snapshot, page *model.Row) bool {
	return page.Blobs.Text != "" && page.Blobs.Layout == "" && (page.Blobs.HTML == "" || s.Crawl.HTMLDropped)
}
