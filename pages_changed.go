package sitewalk

import (
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// findLastDelivered finds the last equivalent crawl that gave its pages to a hook, however it ended. One without a hook
// does not count: an edit that it was the first to read would never be reported.
func (r *run) findLastDelivered(ctx context.Context) (err error) {
	if r.wiring.OnPage == nil {
		return nil
	}
	own := &r.journal.Crawl
	r.lastDelivered, err = storeio.Newest(ctx, r.store, r.site, func(other *storage.Crawl) bool {
		return other.ID != own.ID && other.Fingerprint == own.Fingerprint && wasDelivered(other) && other.Counts.OK > 0
	})
	return err
}

// hasChanged returns [PageContent.Changed]. A page that cannot be compared has changed: that costs the caller only some work.
func (r *run) hasChanged(ctx context.Context, now *record.Record) bool {
	if r.lastDelivered == nil {
		return true
	}
	contents := storeio.Crawl{Store: r.store, Site: r.site, ID: r.lastDelivered.ID}
	before, err := contents.Page(ctx, now.Page.URL)
	switch {
	case err != nil || before == nil || before.Outcome != storage.OutcomeOK:
		return true
	case isSameReading(before, &now.Page):
		return before.Canonical != now.Page.Canonical || !slices.Equal(before.Robots, now.Page.Robots) // Headers can set these.
	case r.options.Keep == KeepMinimal:
		return before.VisibleHash != now.Page.VisibleHash
	}
	blobs, err := contents.Blobs(ctx, before.Blobs.Text, before.Blobs.Links, before.Blobs.Details, before.Blobs.Layout)
	if err != nil {
		return true
	}
	stored, err := model.Decode(&model.Row{Page: before}, blobs, model.Text|model.Links|model.Details|model.Layout)
	return err != nil || !saysTheSame(stored, now.Content)
}

// isSameReading reports whether the same bytes gave the same page. A new version of a reader may find other text in them.
func isSameReading(before, now *storage.Page) bool {
	return before.ContentHash == now.ContentHash && before.Charset == now.Charset &&
		before.Title == now.Title && before.Blobs.Text == now.Blobs.Text && before.VisibleHash == now.VisibleHash
}

// saysTheSame overlooks random tokens anywhere, and times and dates outside the main content.
func saysTheSame(before *model.Content, now *record.Content) bool {
	was := excerpt.VisibleHash(before.Page, before.Text, before.Links, withoutImageHosts(before.Details))
	if was != excerpt.VisibleHash(&now.Page, now.Layout.Text, now.Layout.Links, withoutImageHosts(now.Details)) {
		return false
	}
	if before.Text == now.Layout.Text {
		return true
	}
	laidOut := &layout.Page{URL: now.Page.URL, Text: before.Text, Links: before.Links, Layout: before.Layout}
	classify.Choose(laidOut, nil)
	return mainWords(laidOut) == mainWords(&now.Layout)
}

// withoutImageHosts leaves only the paths of images, as some sites pick one of several hosts for each at random.
func withoutImageHosts(details storage.Details) *storage.Details {
	details.Images = slices.Clone(details.Images)
	for i, image := range details.Images {
		if urls.IsWeb(image.URL) {
			details.Images[i].URL = urls.Path(image.URL)
		}
	}
	return &details
}

func mainWords(page *layout.Page) string {
	var text strings.Builder
	for i := range page.Blocks {
		if block := &page.Blocks[i]; block.Main {
			text.WriteString(page.TextOf(block) + "\n")
		}
	}
	return excerpt.WithoutTokens(text.String())
}
