package record

import (
	"cmp"
	"context"
	"crypto/sha256"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/dictionary"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// keepHTML adds a page's body to its record. If only its markup has changed, as with a nonce, that may be a delta.
func (v *Visitor) keepHTML(ctx context.Context, record *Record, body []byte, sum [sha256.Size]byte, previous *storage.Page) {
	page := &record.Page
	hadHTML := previous != nil && previous.Blobs.HTML != ""
	if hadHTML && previous.ContentHash == page.ContentHash {
		page.Blobs.HTML = record.add(storage.Blob{Kind: storage.BlobHTML, Hash: previous.Blobs.HTML})
		return
	}
	blob := record.packer.SummedBlob(storage.BlobHTML, body, sum)
	// With other text, the copy would keep words that the site has taken down for as long as the page lasts.
	if hadHTML && previous.Blobs.Text == page.Blobs.Text {
		if whole := v.wholeCopy(ctx, previous.Blobs.HTML); whole != nil && whole.Hash != blob.Hash {
			if delta := codec.Delta(whole, body, sum); 2*len(delta.Data) < len(blob.Data) {
				blob = delta
			}
		}
	}
	page.Blobs.HTML = record.add(blob)
	record.Blobs = append(record.Blobs, dictionary.DeltaNeeds(blob.Data)...)
}

// wholeCopy returns some HTML of the previous crawl, or the copy that it is a delta on.
// It returns nil if that cannot be read, which costs room and not the crawl.
func (v *Visitor) wholeCopy(ctx context.Context, html storage.Hash) *codec.Base {
	blobs, err := v.Previous.Blobs(ctx, html)
	whole := cmp.Or(codec.WholeCopy(blobs[html]), html)
	content, readErr := storeio.Read(blobs, whole, storeio.Bytes)
	if cmp.Or(err, readErr) != nil {
		return nil
	}
	return &codec.Base{Hash: whole, Content: content}
}
