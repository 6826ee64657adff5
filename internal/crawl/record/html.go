package record

import (
	"cmp"
	"context"
	"crypto/sha256"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// keepHTML adds a page's body to its record. If only its markup has changed, as with a nonce, that may be a delta.
func (v *Visitor) keepHTML(ctx context.Context, record *Record, body []byte, sum [sha256.Size]byte, previous *storage.Page) {
	page := &record.Page
	if previous != nil && previous.Blobs.HTML != "" {
		if previous.ContentHash == page.ContentHash {
			record.keepStoredHTML(previous.Blobs.HTML)
			return
		}
		// With other text, the copy would keep words that the site has taken down for as long as the page lasts.
		if previous.Blobs.Text == page.Blobs.Text && v.keepDelta(ctx, record, body, sum, previous.Blobs.HTML) {
			return
		}
	}
	page.Blobs.HTML = record.add(record.packer.SummedBlob(storage.BlobHTML, body, sum))
}

// keepDelta packs a body against the page's last whole copy, if that takes under half of what the copy does.
func (v *Visitor) keepDelta(ctx context.Context, record *Record, body []byte, sum [sha256.Size]byte, previous storage.Hash) (kept bool) {
	whole := cmp.Or(codec.WholeCopy(previous), previous)
	blobs, err := v.Previous.Blobs(ctx, whole)
	content, readErr := storeio.Read(blobs, whole, storeio.Bytes)
	if cmp.Or(err, readErr) != nil {
		return false // A copy that cannot be read costs room, not the crawl.
	}
	delta := codec.Delta(&codec.Base{Hash: whole, Content: content}, body, sum)
	if 2*len(delta.Data) >= len(blobs[whole]) {
		return false
	}
	record.Page.Blobs.HTML = record.add(delta)
	record.add(storage.Blob{Kind: storage.BlobHTML, Hash: whole})
	return true
}

// keepStoredHTML gives a page the HTML that it had in the previous crawl.
func (r *Record) keepStoredHTML(hash storage.Hash) {
	r.Page.Blobs.HTML = r.add(storage.Blob{Kind: storage.BlobHTML, Hash: hash})
	r.add(storage.Blob{Kind: storage.BlobHTML, Hash: codec.WholeCopy(hash)})
}
