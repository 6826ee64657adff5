package parse

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/pool"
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
	if b.recent == nil {
		b.recent = new(urls.Recent)
	}
	return buffers{
		stack: b.stack[:0], text: textBuffers{b.text[visible][:0], b.text[hidden][:0]}, hrefs: b.hrefs[:0],
		references: b.references[:0], headings: b.headings[:0], blocks: b.blocks[:0], words: b.words[:0],
		boxes: append(b.boxes[:0], box{}), names: b.names[:0], groups: b.groups[:0], styles: b.styles[:0],
		pictures: b.pictures[:0], identified: b.identified[:0], space: b.space[:0], ids: b.ids[:0], recent: b.recent,
		results: b.results,
	}
}

// A page is expected to need large buffers if it has more tags than largeTags. Its size says little, since most of a
// large one is scripts and drawings. Buffers are large if they hold more than largeBytes.
const (
	largeTags  = 16_000
	largeBytes = 6 << 20
)

var spareBuffers pool.SizedSpares[buffers]

// isLarge estimates the bytes that the buffers hold, with the results that are made of them.
func (b *buffers) isLarge() bool {
	const entry = 100
	entries := 3*cap(b.references) + 2*cap(b.blocks) + cap(b.headings) + cap(b.ids) + cap(b.pictures)
	entries += (cap(b.boxes) + cap(b.groups) + cap(b.styles)) / 2
	texts := cap(b.text[visible]) + cap(b.text[hidden]) + cap(b.hrefs) + cap(b.names) + cap(b.space)
	return entry*entries+8*cap(b.words)+texts > largeBytes
}

// sampleShare is the part of a page with many tags from which the rest is foreseen.
const sampleShare = 8

// foresee gives the longest lists room for the whole of a page whose sample has been read. To grow step by step
// would take several times their size.
func (b *buffers) foresee() {
	b.text[visible], b.hrefs, b.names = foreseen(b.text[visible]), foreseen(b.hrefs), foreseen(b.names)
	b.references, b.blocks, b.boxes = foreseen(b.references), foreseen(b.blocks), foreseen(b.boxes)
	b.groups, b.styles, b.ids = foreseen(b.groups), foreseen(b.styles), foreseen(b.ids)
}

// foreseen allows for one sample more, as pages are uneven.
func foreseen[T any](list []T) []T {
	if cap(list) >= sampleShare*len(list) {
		return list
	}
	return append(make([]T, 0, (sampleShare+1)*len(list)), list...)
}

// results is the memory for the longest lists that a document gives out.
type results struct {
	links  []storage.Link
	boxes  []classify.Box
	leads  []classify.BoxID
	blocks []layout.Block
	styles []layout.Style
	groups []layout.Group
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
