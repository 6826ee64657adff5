package parse

import (
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// buffers is the memory that one document hands to the next.
type buffers struct {
	stack      []element
	text       textBuffers
	hrefs      []byte
	references []reference
	headings   []pendingHeading
	ids        []string
	identified []identified
	blocks     []blockStart
	words      []uint64
	// boxes begins with one for the page itself, and names has their classes and the like.
	boxes    []box
	names    []byte
	groups   []layout.Group
	styles   []layout.Style
	pictures []picture
	// space is the white space in preformatted text that nothing has yet followed.
	space []byte
	// recent has the page's latest references, resolved.
	recent  *urls.Recent
	results results
}

// emptied returns the same memory with nothing in it.
func (b *buffers) emptied() buffers {
	return buffers{
		stack: b.stack[:0], text: textBuffers{b.text[visible][:0], b.text[hidden][:0]}, hrefs: b.hrefs[:0],
		references: b.references[:0], headings: b.headings[:0], blocks: b.blocks[:0], words: b.words[:0],
		boxes: append(b.boxes[:0], box{}), names: b.names[:0], groups: b.groups[:0], styles: b.styles[:0],
		pictures: b.pictures[:0], identified: b.identified[:0], space: b.space[:0], ids: b.ids[:0], recent: b.recent,
		results: b.results,
	}
}

// maxPooledBytes is the weight of the largest buffers that are reused. Larger ones would be held to the end of the crawl.
const maxPooledBytes = 4 << 20

// weight estimates the bytes in use. A page's size says little of that, since most of a large one is scripts and drawings.
func (b *buffers) weight() int {
	const entry = 100
	entries := 3*len(b.references) + 2*len(b.blocks) + len(b.headings) + len(b.ids) + len(b.pictures)
	entries += (len(b.boxes) + len(b.groups) + len(b.styles)) / 2
	return entry*entries + 8*len(b.words) + len(b.text[visible]) + len(b.text[hidden]) + len(b.hrefs) + len(b.names) + cap(b.space)
}

var bufferPool = sync.Pool{New: func() any { return &buffers{recent: new(urls.Recent)} }}

// results is the memory for the longest lists that a document gives out.
type results struct {
	links  []storage.Link
	boxes  []classify.Box
	leads  []classify.BoxID
	blocks []layout.Block
	styles []layout.Style
}

// room returns the memory for the document's results: an earlier document's if it is transient, and else none yet.
func (d *Document) room() *results {
	if d.transient {
		return &d.buffers.results
	}
	return new(results)
}

// take returns an empty list that can hold n entries, in the memory of an old one if that is enough.
func take[T any](old *[]T, n int) []T {
	clear(*old) // Or what lies past n would keep an earlier page alive.
	if *old == nil || cap(*old) < n {
		*old = make([]T, n)
	}
	*old = (*old)[:n]
	return (*old)[:0:n]
}

// extend is append for one entry, but doubles a full list. Growing by a quarter makes five times a long one's size in garbage.
func extend[T any](list []T, entry T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, entry)
}
