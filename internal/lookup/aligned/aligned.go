// Package aligned lets crawls from before and after an upgrade be compared. A release that reads HTML in a new way
// raises [storage.Page.Reading], and gives an unchanged page another text, other headings and another count of words.
//
// So the earlier crawl is shown as the later reading would have recorded it. A page whose HTML was kept is read again.
// Of any other, each line that differs only as readings do takes the later crawl's form. Nothing stored is changed.
package aligned

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Crawl is an earlier crawl as the reading of a later one would have recorded it.
type Crawl struct {
	*archive.Crawl
	// Unknown are the URLs of the pages whose words cannot be compared, and Cut those of which only the start can. Both are
	// in order. These pages have the later crawl's text in place of what is not known.
	Unknown, Cut []string

	// store is the one that the crawl reads.
	store storage.Storage
}

// To aligns a crawl with another of its site. Unless that has a later reading, the result holds the crawl itself.
func To(ctx context.Context, store storage.Storage, crawl, later *archive.Crawl) (Crawl, error) {
	return alignTo(ctx, store, crawl, later, false)
}

// ToList is [To] for a later crawl of a few URLs, which lies in a scratch store. Only the pages at those URLs are aligned.
func ToList(ctx context.Context, store, scratch storage.Storage, crawl, list *archive.Crawl) (Crawl, error) {
	return alignTo(ctx, withScratch{store, scratch}, crawl, list, true)
}

func alignTo(ctx context.Context, store storage.Storage, crawl, later *archive.Crawl, onlyListed bool) (Crawl, error) {
	if storeio.IsMinimal(&crawl.Crawl) || storeio.IsMinimal(&later.Crawl) {
		return Crawl{Crawl: crawl, store: store}, nil // Their text is not compared.
	}
	after, before, err := model.Compared(ctx, later, crawl)
	if err != nil {
		return Crawl{}, err
	}
	a := &aligner{before: before, after: after, crawl: crawl, view: newView(store, crawl.ID)}
	for _, page := range after.Pages {
		a.reading = max(a.reading, page.Reading)
	}
	outdated := model.Filter(before.Pages, func(page *model.Row) bool {
		is := after.Row(page.URL)
		if is.OK() {
			return page.Reading < is.Reading // A crawl that was resumed after an upgrade has pages of both readings.
		}
		return page.Reading < a.reading && (!onlyListed || is != nil)
	})
	if len(outdated) == 0 {
		return Crawl{Crawl: crawl, store: store}, nil
	}
	a.limit = max(storeio.TextLimitOf(&crawl.Crawl), storeio.TextLimitOf(&later.Crawl))
	return a.align(ctx, outdated)
}

type aligner struct {
	before, after *model.Site
	crawl         *archive.Crawl
	// reading and limit are those that the result has.
	reading int
	limit   storeio.TextLimit
	view    *view
	result  Crawl
}

func (a *aligner) align(ctx context.Context, pages []*model.Row) (_ Crawl, err error) {
	for _, page := range pages {
		if err := a.alignPage(ctx, page); err != nil {
			return Crawl{}, err
		}
	}
	if err := a.groupDuplicates(ctx); err != nil {
		return Crawl{}, err
	}
	if a.result.Crawl, err = archive.New(a.view).Crawl(ctx, a.crawl.Site, a.crawl.ID); err != nil {
		return Crawl{}, err
	}
	options, err := storeio.Options[sitewalk.Options](&a.crawl.Crawl)
	if err != nil {
		return Crawl{}, err
	}
	a.result.store = a.view
	options.MaxTextBytes = int(a.limit)
	a.result.Options, err = json.Marshal(options)
	return a.result, err
}

// groupDuplicates finds the near-duplicates anew, by the signatures that the pages have now.
func (a *aligner) groupDuplicates(ctx context.Context) error {
	contents := storeio.Crawl{Store: a.view, Site: a.crawl.Site, ID: a.crawl.ID}
	var signed []sitewalk.SignedPage
	for rows := range slices.Chunk(a.before.ContentPages(), 256) {
		hashes := make([]storage.Hash, len(rows))
		isText := make([]bool, len(rows))
		for i, row := range rows {
			hashes[i], isText[i] = codec.SignatureSource(a.view.current(*row.Page).Blobs)
		}
		blobs, err := contents.Blobs(ctx, hashes...)
		if err != nil {
			return err
		}
		for i, row := range rows {
			signature, err := storeio.Read(blobs, hashes[i], storeio.Bytes)
			if err != nil {
				return err
			}
			if isText[i] {
				signature = sitewalk.Sign(string(signature))
			}
			signed = append(signed, sitewalk.SignedPage{URL: row.URL, Signature: signature})
		}
	}
	for i, group := range sitewalk.NearDuplicates(signed) {
		for _, url := range group {
			a.view.groups[url] = i + 1
		}
	}
	return nil
}
