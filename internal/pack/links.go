package pack

import (
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A page's links are packed in three parts, each a count and then its items:
//
//	targets:    URL, flags
//	references: URL
//	links:      index of target, length of text, start of text, fragment, href, anchor, rel, region, kind
//
// A start is left out for a length of 0, and counts from the start before it.
// Crawling and the link graph read only the first two.
const (
	flagInternal = 1 << iota
	flagNofollow
)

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

// Links packs a page's links and references.
func Links(links []storage.Link, references []string) (storage.Blob, Outline) {
	outline := Outline{References: references}
	indexes := make(map[string]int, len(links)/2)
	items := appendNumber(make([]byte, 0, 32*len(links)+1), len(links))
	targetBytes, start := 0, 0
	for i := range links {
		link := &links[i]
		index, ok := indexes[link.URL]
		if !ok {
			index = len(outline.Targets)
			indexes[link.URL] = index
			outline.Targets = append(outline.Targets, Target{URL: link.URL, Internal: link.Internal, Nofollow: true})
			targetBytes += len(link.URL) + 3
		}
		if link.Rel == "" || !link.Nofollow() {
			outline.Targets[index].Nofollow = false
		}
		items = appendNumber(appendNumber(items, index), link.Text.End-link.Text.Start)
		if link.Text.End > link.Text.Start {
			items, start = appendNumber(items, link.Text.Start-start), link.Text.Start
		}
		for _, field := range [...]string{link.Fragment, link.Href, link.Anchor, link.Rel, string(link.Region), string(link.Kind)} {
			items = appendString(items, field)
		}
	}

	list := appendNumber(make([]byte, 0, targetBytes+len(items)+16), listVersion)
	list = appendNumber(list, len(outline.Targets))
	indexed := make([]storage.LinkTarget, 0, len(outline.Targets))
	for _, target := range outline.Targets {
		flags := 0
		if target.Internal {
			flags |= flagInternal
		}
		if target.Nofollow {
			flags |= flagNofollow
		}
		list = appendNumber(appendString(list, target.URL), flags)
		if urls.IsWeb(target.URL) && len(target.URL) <= storage.MaxKeyBytes {
			indexed = append(indexed, storage.LinkTarget{URL: target.URL, Nofollow: target.Nofollow})
		}
	}
	list = appendNumber(list, len(references))
	for _, reference := range references {
		list = appendString(list, reference)
	}
	blob := Blob(storage.BlobLinks, append(list, items...))
	blob.Targets = indexed
	return blob, outline
}

func (f *fields) outline() Outline {
	outline := Outline{Targets: make([]Target, f.count())}
	for i := range outline.Targets {
		url, flags := f.string(), f.number()
		outline.Targets[i] = Target{URL: url, Internal: flags&flagInternal != 0, Nofollow: flags&flagNofollow != 0}
	}
	for range f.count() {
		outline.References = append(outline.References, f.string())
	}
	return outline
}

// ReadOutline reads the outline from the content of a links blob.
func ReadOutline(content []byte) (Outline, error) {
	f := readFields(content)
	outline := f.outline()
	return outline, f.err
}

// ReadLinks reads the links from the content of a links blob.
func ReadLinks(content []byte) ([]storage.Link, error) {
	f := readFields(content)
	targets := f.outline().Targets
	links, start := make([]storage.Link, f.count()), 0
	for i := range links {
		index := f.number()
		if f.err != nil || index >= len(targets) {
			f.fail()
			break
		}
		var text storage.Span
		if length := f.number(); length > 0 {
			start += f.number()
			text = storage.Span{Start: start, End: start + length}
		}
		links[i] = storage.Link{
			URL: targets[index].URL, Internal: targets[index].Internal, Text: text,
			Fragment: f.string(), Href: f.string(), Anchor: f.string(), Rel: f.string(),
			Region: storage.Region(f.string()), Kind: storage.LinkKind(f.string()),
		}
	}
	if f.err != nil {
		return nil, f.err
	}
	return links, nil
}
