package dictionary

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// listMark is named by every crawl that names a dictionary. It tells a site that has lost its list from one that needs none.
var listMark = storage.Blob{Kind: storage.BlobDetails, Hash: codec.Name([]byte(listKey)), Data: codec.Uncompressed([]byte(listKey))}

// list has each kind's dictionaries, oldest first.
type list map[storage.BlobKind][]storage.Hash

// readList returns a site's list and its document. One that is missing or damaged is made again, since
// a crawl that went without would lose its pages with the crawls before it.
func readList(ctx context.Context, store storage.Storage, site string) (listed list, document storage.Document, err error) {
	document, err = storeio.Document(ctx, store, site, listKey)
	if err != nil || json.Unmarshal(document.Value, &listed) == nil && len(listed) > 0 {
		return listed, document, err
	}
	marks, err := store.Blobs(ctx, site, []storage.Hash{listMark.Hash})
	if len(marks) == 0 {
		return nil, document, err
	}
	listed = list{}
	if err := listed.addSite(ctx, store, site); err != nil {
		return nil, document, err
	}
	document.Value, _ = json.Marshal(listed) // Strings cannot fail.
	err = store.PutDocuments(ctx, []storage.Document{document})
	document.Version++
	return listed, document, err
}

// addSite adds the dictionaries that any page of a site rests on.
func (l list) addSite(ctx context.Context, store storage.Storage, site string) error {
	for crawl, err := range storeio.Crawls(ctx, store, site) {
		if err != nil {
			return err
		}
		contents := storeio.Crawl{Store: store, Site: site, ID: crawl.ID}
		for pages, err := range contents.Pages(ctx) {
			if err == nil {
				err = l.addPages(ctx, contents, pages)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (l list) addPages(ctx context.Context, contents storeio.Crawl, pages []storage.Page) error {
	named := list{}
	for i := range pages {
		blobs := &pages[i].Blobs
		for kind, hash := range map[storage.BlobKind]storage.Hash{
			storage.BlobHTML: blobs.HTML, storage.BlobText: blobs.Text, storage.BlobLinks: blobs.Links,
			storage.BlobDetails: blobs.Details, storage.BlobLayout: blobs.Layout,
		} {
			named[kind] = append(named[kind], hash)
		}
	}
	for kind, hashes := range named {
		blobs, err := contents.Blobs(ctx, hashes...)
		if err != nil {
			return err
		}
		for _, data := range blobs {
			if base := codec.BaseOf(data); base != "" && codec.WholeCopy(data) == "" && !slices.Contains(l[kind], base) {
				l[kind] = append(l[kind], base)
			}
		}
	}
	return nil
}
