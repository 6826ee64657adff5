package agent

import (
	"context"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

var checks = []storage.Check{storage.CheckAssets, storage.CheckOutside}

// Reference is an [archive.Reference] in short: an asset, or a URL on another site.
type Reference struct {
	URL   string         `json:"url"`
	Roles []storage.Role `json:"roles"`
	// Verdict is "unchecked" if it was not requested. One that is unknown may well work in a browser.
	Verdict storage.Verdict `json:"verdict"`
	// Detail says why it is not alive.
	Detail       string    `json:"detail,omitempty"`
	Status       int       `json:"status,omitempty"`
	FinalURL     string    `json:"final_url,omitempty"`
	ContentType  string    `json:"content_type,omitempty"`
	Size         int64     `json:"size,omitempty"`
	FailingSince time.Time `json:"failing_since,omitzero"`
	// Texts are its first three alts or anchors, and Pages the first three of the PagesTotal that name it.
	Texts      []string `json:"texts,omitempty"`
	Pages      []string `json:"pages"`
	PagesTotal int      `json:"pages_total"`
}

func referenceOf(reference archive.Reference) Reference {
	const examples = 3
	short := Reference{
		URL: reference.URL, Roles: reference.Roles, Verdict: checked.VerdictOf(reference),
		Texts: first(reference.Texts, examples), Pages: first(reference.Pages, examples), PagesTotal: len(reference.Pages),
	}
	if result := reference.Result; result != nil {
		short.Detail = result.Detail
		short.Status = result.Status
		short.FinalURL = result.FinalURL
		short.ContentType = result.ContentType
		short.Size = result.Size
		short.FailingSince = result.FailingSince.UTC().Truncate(time.Second)
	}
	return short
}

// listReferences lists the assets or outside URLs of a page, or of the whole site.
func (t *Tools) listReferences(ctx context.Context, crawl *archive.Crawl, in OutboundInput) (*LinksResult, error) {
	page, err := t.pageURL(ctx, crawl, in.URL)
	if err != nil {
		return nil, err
	}
	query := checked.Query{Check: in.Check, Page: page}
	if in.Verdict != "" {
		query.Verdicts = []storage.Verdict{in.Verdict}
	} else if in.BrokenOnly {
		query.Verdicts = []storage.Verdict{storage.VerdictDead}
	}
	found, err := checked.List(ctx, crawl, query)
	if err != nil {
		return nil, err
	}
	out := &LinksResult{Provenance: provenanceOf(crawl), URL: page, Unknown: listing.CheckGaps(&crawl.Crawl, in.Check)}
	return fill(out, &out.References, convert(found, referenceOf), in.Window, manyItems), nil
}
