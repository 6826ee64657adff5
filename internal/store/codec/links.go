package codec

import (
	"cmp"
	"crypto/sha256"

	"github.com/sitewalk-go/sitewalk/internal/pool"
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
//
// Those rows are what earlier releases stored, and what the blob's hash is of, so that equal links have one hash in all
// crawls. What is stored now has columns for the third part: see [columnsVersion].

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
	indexes     map[string]int
	items, list []byte
	columns     columnWriter
}

var spareLinkBuffers pool.SizedSpares[linkBuffers]

// The buffers for more links than largeLinks, or for a longer list than largeList, take over 1 MB.
const (
	largeLinks = 5000
	largeList  = 1 << 20
)

// maxSpareIndexes keeps the map that is handed on small, as clearing it takes time by its largest size.
const maxSpareIndexes = 500

// Links is [Packer.Links] without a dictionary.
func Links(links []storage.Link, references []string) (storage.Blob, Outline) {
	return Packer(nil).Links(links, references)
}

// Links packs a page's links, which must be in the order of their text, and its references.
func (p Packer) Links(links []storage.Link, references []string) (storage.Blob, Outline) {
	b := spareLinkBuffers.Get(len(links) > largeLinks)
	defer func() { spareLinkBuffers.Put(b, len(links) > largeLinks || cap(b.list) > largeList) }()
	b.packItems(links)
	outline := Outline{Targets: append([]Target(nil), b.targets...), References: references}
	clear(b.targets)

	b.list = appendOutline(appendNumber(b.list[:0], listVersion), outline)
	outlined := len(b.list)
	b.list = append(b.list, b.items...)
	sum := sha256.Sum256(b.list)
	b.list[0] = columnsVersion
	b.list = b.columns.appendTo(b.list[:outlined])
	blob := p.SummedBlob(storage.BlobLinks, b.list, sum)
	blob.Targets = make([]storage.LinkTarget, 0, len(outline.Targets))
	for _, target := range outline.Targets {
		if urls.IsWeb(target.URL) && len(target.URL) <= storage.MaxKeyBytes {
			blob.Targets = append(blob.Targets, storage.LinkTarget{URL: target.URL, Nofollow: target.Nofollow})
		}
	}
	return blob, outline
}

// packItems packs the third part in both forms, and gathers the targets.
func (b *linkBuffers) packItems(links []storage.Link) {
	if b.indexes == nil {
		b.indexes = map[string]int{}
	}
	indexes := b.indexes
	if len(links) > maxSpareIndexes {
		indexes = make(map[string]int, len(links)/3)
	}
	defer clear(b.indexes)
	targets := b.targets[:0]
	items := appendNumber(b.items[:0], len(links))
	before := new(storage.Link)
	var index, start int
	b.columns.reset()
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
		b.columns.add(link, index)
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

// eachTarget reads a number of targets. The URL is valid only during the call.
func (f *fields) eachTarget(count int, visit func(url []byte, internal, nofollow bool)) {
	url := make([]byte, 0, 2*maxShared)
	for range count {
		url = append(url[:f.upTo(min(len(url), maxShared))], f.bytes()...)
		flags := f.number()
		if f.err != nil {
			return
		}
		visit(url, flags&flagInternal != 0, flags&flagNofollow != 0)
	}
}

func copyURL(url []byte, _ bool) string { return string(url) }

func (f *fields) outline(name func(url []byte, internal bool) string) Outline {
	count := f.count()
	targets := make([]Target, 0, count)
	f.eachTarget(count, func(url []byte, internal, nofollow bool) {
		targets = append(targets, Target{URL: name(url, internal), Internal: internal, Nofollow: nofollow})
	})
	return Outline{Targets: targets, References: f.strings()}
}

// VisitOutline is [ReadOutline] without a string for each target. The URL is valid only during the call.
func VisitOutline(content []byte, visit func(url []byte, internal, nofollow bool)) (references []string, err error) {
	f, _ := readLinkFields(content)
	f.eachTarget(f.count(), visit)
	references = f.strings()
	return references, f.err
}

func readLinkFields(content []byte) (f *fields, inColumns bool) {
	if len(content) > 0 && content[0] == columnsVersion {
		return &fields{rest: content[1:]}, true
	}
	return readFields(content), false
}

// ReadOutline reads the outline from the content of a links blob.
func ReadOutline(content []byte) (Outline, error) {
	f, _ := readLinkFields(content)
	outline := f.outline(copyURL)
	return outline, f.err
}

// LinkReader reads the content of a links blob, for a caller with its own place for each link.
type LinkReader struct {
	Targets []Target
	// Count is how often to call Next.
	Count int

	fields *fields
	// columns is nil for rows, which need link and start.
	columns *columnReader
	link    storage.Link
	start   int
}

// NewLinkReader reads the targets.
func NewLinkReader(content []byte) *LinkReader { return NewNamingLinkReader(content, copyURL) }

// NewNamingLinkReader has name give each target's URL, in order, so that a caller can share its own equal strings.
func NewNamingLinkReader(content []byte, name func(url []byte, internal bool) string) *LinkReader {
	f, inColumns := readLinkFields(content)
	r := &LinkReader{Targets: f.outline(name).Targets, fields: f}
	if inColumns {
		r.columns = f.columns(len(r.Targets))
		r.Count = len(r.columns.forms)
	} else {
		r.Count = f.count()
	}
	return r
}

// Next reads a link, and returns the index of its target.
func (r *LinkReader) Next(link *storage.Link) (target int, err error) {
	f := r.fields
	if r.columns != nil {
		target, err = r.columns.next(link, r.Targets)
		f.err = cmp.Or(f.err, err)
		return target, f.err
	}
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
	f.changes(&r.link)
	*link = r.link
	return target, f.err
}

// changes undoes [appendChanges].
func (f *fields) changes(link *storage.Link) {
	changes := f.number()
	for bit, s := range stringsOf(link) {
		if changes&(1<<bit) != 0 {
			*s = f.string()
		}
	}
	for bit, mark := range marksOf(link) {
		*mark = changes&(1<<(linkStrings+bit)) != 0
	}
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
