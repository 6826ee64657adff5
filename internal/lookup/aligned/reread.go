package aligned

import (
	"context"
	"errors"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *aligner) alignPage(ctx context.Context, was *model.Row) error {
	is := a.after.Row(was.URL)
	var stored storage.PageBlobs
	if is.OK() {
		stored = is.Blobs
	}
	if a.reading == record.Reading {
		if err := a.reread(ctx, was, stored); !errors.Is(err, storage.ErrNotFound) {
			return err
		}
	}
	if !is.OK() {
		return nil
	}
	return a.recast(ctx, was, is)
}

// reread reads a page from its HTML. The error matches [storage.ErrNotFound] if that was not kept.
func (a *aligner) reread(ctx context.Context, was *model.Row, stored storage.PageBlobs) error {
	page := *was.Page
	page.Header = a.before.Header(was)
	visitor, body, err := prepare(ctx, a.crawl, page)
	if err != nil {
		return err
	}
	visitor.MaxText = int(a.limit)
	again, text := visitor.Reread(page, body)
	again.Page.Blobs.Signature = ""
	if signature := sitewalk.Sign(text); signature != nil {
		blob := codec.Blob(storage.BlobSignature, signature)
		again.Page.Blobs.Signature = blob.Hash
		again.Blobs = append(again.Blobs, blob)
	}
	a.view.put(again.Page, again.Blobs, stored)
	return nil
}

// VisibleHash returns the [storage.Page.VisibleHash] that this release would give a stored page, or "" if its HTML was not kept.
func VisibleHash(ctx context.Context, crawl *archive.Crawl, page storage.Page) (string, error) {
	visitor, body, err := prepare(ctx, crawl, page)
	if errors.Is(err, storage.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	visitor.Minimal = true
	again, _ := visitor.Reread(page, body)
	return again.Page.VisibleHash, nil
}

// prepare returns a page's HTML, and a visitor with the options of its crawl.
func prepare(ctx context.Context, crawl *archive.Crawl, page storage.Page) (*record.Visitor, []byte, error) {
	body, err := crawl.HTML(ctx, page)
	if err != nil {
		return nil, nil, err
	}
	o, err := storeio.Options[sitewalk.Options](&crawl.Crawl)
	scope := storeio.Scope(&crawl.Crawl)
	return &record.Visitor{
		Internal: scope.HasHost, Agent: strings.ToLower(o.UserAgent.Name), MaxLinks: o.MaxLinks, MaxText: sitewalk.NoLimit,
		Ignored: o.IgnoreParams,
	}, body, err
}
