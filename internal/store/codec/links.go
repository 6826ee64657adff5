package codec

import (
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A page's links are packed in three parts, each a count and then its items:
//
//	targets:    how many bytes of the URL before it begin this one, the rest of the URL, flags
//	references: URL
//	links:      index of target, length of text, start of text, changes, strings
//
// A start is left out for a length of 0, and counts from the start before it. Changes has a bit for each of
// [stringsOf] that differs from the link before, and only those follow. Its higher bits are the link's
// [marksOf]. Crawling and the link graph read only the first two parts.

const (
	flagInternal = 1 << iota
	flagNofollow
)

const linkStrings = 6

func stringsOf(link *storage.Link) [linkStrings]*string {
	return [...]*string{&link.Fragment, &link.Href, &link.Anchor, &link.Rel, (*string)(&link.Region), (*string)(&link.Kind)}
}

func marksOf(link *storage.Link) [3]*bool {
	return [...]*bool{&link.Hidden, &link.Control, &link.Described}
}

// Target is one of the distinct URLs that a page's links have.
type Target struct {
	URL      string
	Internal bool
	// Nofollow is true if every link to it is.
	Nofollow bool
}

// Outline is where a page leads.
type Outline struct {
	Targets []Target
	// References are the internal URLs that it names without linking to them: its
	// canonical, its translations and the like.
	References []string
}

// linkBuffers is the memory that one call of Links hands to the next.
type linkBuffers struct {
	targets     []Target
	items, list []byte
}

var spareLinkBuffers = sync.Pool{New: func() any { return new(linkBuffers) }}

// Links is [Packer.Links] without a dictionary.
func Links(links []storage.Link, references []string) (storage.Blob, Outline) {
	return Packer(nil).Links(links, references)
}

// Links packs a page's links, which must be in the order of their text, and its references.
func (p Packer) Links(links []storage.Link, references []string) (storage.Blob, Outline) {
	b := spareLinkBuffers.Get().(*linkBuffers)
	defer spareLinkBuffers.Put(b)
	b.packItems(links)
	outline := Outline{Targets: append([]Target(nil), b.targets...), References: references}
	clear(b.targets)

	b.list = appendOutline(appendNumber(b.list[:0], listVersion), outline)
	b.list = append(b.list, b.items...)
	blob := p.Blob(storage.BlobLinks, b.list)
	blob.Targets = make([]storage.LinkTarget, 0, len(outline.Targets))
	for _, target := range outline.Targets {
		if urls.IsWeb(target.URL) && len(target.URL) <= storage.MaxKeyBytes {
			blob.Targets = append(blob.Targets, storage.LinkTarget{URL: target.URL, Nofollow: target.Nofollow})
		}
	}
	return blob, outline
}

// packItems packs the third part, and gathers the targets.
func (b *linkBuffers) packItems(links []storage.Link) {
	indexes := make(map[string]int, len(links)/3)
	targets := b.targets[:0]
	items := appendNumber(b.items[:0], len(links))
	before := new(storage.Link)
	var index, start int
	for i := range links {
		link := &links[i]
		known := true
		if i == 0 || link.URL != links[i-1].URL {
			index, known = indexes[link.URL]
		}
		if !known {
			index = len(targets)
			indexes[link.URL] = index
			targets = append(targets, Target{URL: link.URL, Internal: link.Internal, Nofollow: true})
		}
		if link.Rel == "" || !link.Nofollow() {
			targets[index].Nofollow = false
		}
		items = appendNumber(appendNumber(items, index), link.Text.End-link.Text.Start)
		if link.Text.End > link.Text.Start {
			items = appendNumber(items, link.Text.Start-start)
			start = link.Text.Start
		}
		items = appendChanges(items, before, link)
		before = link
	}
	b.targets, b.items = targets, items
}

func appendChanges(items []byte, before, link *storage.Link) []byte {
	changes, was, now := 0, stringsOf(before), stringsOf(link)
	for bit, s := range now {
		if *s != *was[bit] {
			changes |= 1 << bit
		}
	}
	for bit, mark := range marksOf(link) {
		if *mark {
			changes |= 1 << (linkStrings + bit)
		}
	}
	items = appendNumber(items, changes)
	for bit, s := range now {
		if changes&(1<<bit) != 0 {
			items = appendString(items, *s)
		}
	}
	return items
}

func appendOutline(list []byte, outline Outline) []byte {
	list = appendNumber(list, len(outline.Targets))
	before := ""
	for _, target := range outline.Targets {
		shared, flags := 0, 0
		for shared < min(len(before), len(target.URL), maxShared) && before[shared] == target.URL[shared] {
			shared++
		}
		if target.Internal {
			flags |= flagInternal
		}
		if target.Nofollow {
			flags |= flagNofollow
		}
		list = appendNumber(appendString(appendNumber(list, shared), target.URL[shared:]), flags)
		before = target.URL
	}
	return appendStrings(list, outline.References)
}

// maxShared keeps the number to one byte, and what a damaged list can unpack to in proportion to its size.
const maxShared = 127

func (f *fields) outline() Outline {
	outline := Outline{Targets: make([]Target, f.count())}
	before := ""
	for i := range outline.Targets {
		shared := f.number()
		if shared > min(len(before), maxShared) {
			f.fail()
			break
		}
		url := before[:shared] + string(f.bytes())
		flags := f.number()
		outline.Targets[i] = Target{URL: url, Internal: flags&flagInternal != 0, Nofollow: flags&flagNofollow != 0}
		before = url
	}
	outline.References = f.strings()
	return outline
}

// ReadOutline reads the outline from the content of a links blob.
func ReadOutline(content []byte) (Outline, error) {
	f := readFields(content)
	outline := f.outline()
	return outline, f.err
}

// LinkReader reads the content of a links blob, for a caller with its own place for each link.
type LinkReader struct {
	Targets []Target
	// Count is how often to call Next.
	Count int

	fields *fields
	link   storage.Link
	start  int
}

// NewLinkReader reads the targets.
func NewLinkReader(content []byte) *LinkReader {
	f := readFields(content)
	return &LinkReader{Targets: f.outline().Targets, Count: f.count(), fields: f}
}

// Next reads a link, and returns the index of its target.
func (r *LinkReader) Next(link *storage.Link) (target int, err error) {
	f := r.fields
	target = f.number()
	if f.err != nil || target >= len(r.Targets) {
		f.fail()
		return 0, f.err
	}
	r.link.URL = r.Targets[target].URL
	r.link.Internal = r.Targets[target].Internal
	r.link.Text = storage.Span{}
	if length := f.number(); length > 0 {
		r.start += f.number()
		r.link.Text = storage.Span{Start: r.start, End: r.start + length}
	}
	changes := f.number()
	for bit, s := range stringsOf(&r.link) {
		if changes&(1<<bit) != 0 {
			*s = f.string()
		}
	}
	for bit, mark := range marksOf(&r.link) {
		*mark = changes&(1<<(linkStrings+bit)) != 0
	}
	*link = r.link
	return target, f.err
}

// Err returns the error of all reading so far.
func (r *LinkReader) Err() error { return r.fields.err }

// ReadLinks reads the links from the content of a links blob.
func ReadLinks(content []byte) ([]storage.Link, error) {
	reader := NewLinkReader(content)
	links := make([]storage.Link, reader.Count)
	for i := range links {
		if _, err := reader.Next(&links[i]); err != nil {
			return nil, err
		}
	}
	return links, reader.Err()
}
