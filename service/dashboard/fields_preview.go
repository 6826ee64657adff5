package dashboard

import (
	"context"
	"errors"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/inventory/extract"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// A field is tried on samplePages of a crawl. Of those that have a value, previewRows are shown, with previewMatches each.
const (
	samplePages    = 200
	previewRows    = 20
	previewMatches = 5
)

// fieldPreview is what a field finds in some pages of a crawl.
type fieldPreview struct {
	Crawl int64
	// Total counts the crawl's pages, Tried those that were searched, and Found those of them that have a value.
	Total, Tried, Found int
	Rows                []valueRow
	// Problem is why there are no values, or not all.
	Problem string
}

type valueRow struct {
	Page    look.Link
	Matches []string
	// More counts the matches that are not shown, and Unknown says why the page could not be searched.
	More    int
	Unknown string
}

func (v *visit) previewField(s *site, field extract.Field) (*fieldPreview, error) {
	crawl, err := v.current(s)
	if crawl == nil {
		return &fieldPreview{Problem: "The values are shown here once a crawl has read the site."}, err
	}
	p := &fieldPreview{Crawl: crawl.ID}
	late, err := v.preview(func(ctx context.Context) error { return p.fill(ctx, v.store, crawl, field) })
	switch {
	case late:
		p.Problem = "The preview ran out of time. Simplify the expression, or try again when the server is less busy."
	case errors.Is(err, storage.ErrNotFound):
		p.Problem = fmt.Sprintf("Crawl %d has no HTML to take values from. Crawl the site again with the Audit profile.", crawl.ID)
	case errors.Is(err, sitewalk.ErrInvalid):
		p.Problem = "The expression takes too much work on these pages, and was stopped. Simplify it."
	case err != nil:
		return nil, err
	}
	return p, nil
}

func (p *fieldPreview) fill(ctx context.Context, store storage.Storage, crawl *archive.Crawl, field extract.Field) error {
	// The sample is spread over the site, as its first URLs may all be of one kind.
	var sample []string
	pages := listing.OwnPages(&crawl.Crawl)
	err := eachPage(ctx, crawl, func(url string, isUtility bool) {
		if isUtility {
			return
		}
		if len(sample) < samplePages && len(sample)*pages <= p.Total*samplePages {
			sample = append(sample, url)
		}
		p.Total++
	})
	if err != nil {
		return err
	}
	table, err := extract.Pages(ctx, store, crawl, extract.Query{Fields: []extract.Field{field}, URLs: sample})
	if err != nil {
		return err
	}
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		p.add(look.NewLink(crawl.StartURL, row.URL), row.Values[0])
	}
	return nil
}

func (p *fieldPreview) add(page look.Link, value extract.Value) {
	p.Tried++
	if len(value.Matches) > 0 {
		p.Found++
	} else if value.Unknown == "" {
		return
	}
	if len(p.Rows) == previewRows {
		return
	}
	row := valueRow{Page: page, More: max(0, len(value.Matches)-previewMatches), Unknown: value.Unknown}
	for _, match := range value.Matches[:len(value.Matches)-row.More] {
		row.Matches = append(row.Matches, look.Quote(match))
	}
	p.Rows = append(p.Rows, row)
}
