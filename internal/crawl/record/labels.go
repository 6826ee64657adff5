package record

import (
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Label is how a page shows a link.
type Label struct {
	Anchor string
	Region storage.Region
}

// Labels returns a label for each internal URL that a page links to: that of the first link with text, or else of the last.
// It leaves out what cannot be unpacked.
func (r *Record) Labels() map[string]Label {
	content := r.links
	for _, blob := range r.Blobs {
		if blob.Kind == storage.BlobLinks && blob.Data != nil {
			content, _ = r.packer.Content(blob) // This crawl packed it.
		}
	}
	reader := codec.NewLinkReader(content)
	labels := make(map[string]Label, len(reader.Targets))
	hasText := make([]bool, len(reader.Targets))
	var link storage.Link
	for range reader.Count {
		target, err := reader.Next(&link)
		if err != nil {
			break
		}
		if link.Internal && !hasText[target] {
			labels[link.URL] = Label{Anchor: link.Anchor, Region: link.Region}
			hasText[target] = link.Anchor != ""
		}
	}
	return labels
}
