package sitemapfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxDepth is how many elements may be open. Entries lie within the first few.
	maxDepth        = 32
	maxTranslations = 500
	maxHreflang     = 40
)

// entryNames maps each format's root element to the element of its entries.
var entryNames = map[string]string{"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "rdf": "item", "feed": "entry"}

type element struct {
	prefix, name string
	// href and skip are what the attributes of a link or guid say.
	href string
	skip bool
}

type reader struct {
	warn  func(string)
	yield func(Entry) bool

	root, entryName string
	open            []element
	// depth is that of the open entry, or 0.
	depth     int
	entry     Entry
	permalink string
	text      []byte // of the entry's open child
	stopped   bool
}

// readXML is [Read] for UTF-8 XML. encoding/xml would lose every later entry to one stray "<" in a caption.
func readXML(text io.Reader, warn func(string), yield func(Entry) bool) error {
	r, s := reader{warn: warn, yield: yield}, scanner{source: bufio.NewReader(text)}
	for s.more(); s.err == nil && !r.stopped; {
		p := s.next()
		if name, isEnd := bytes.CutPrefix(p.tag, []byte("/")); isEnd {
			r.onEnd(newElement(name))
		} else if p.tag != nil {
			if err := r.onStart(p.tag); err != nil {
				return err
			}
		}
		r.onText(p)
	}
	switch {
	case r.stopped:
		return nil
	case !errors.Is(s.err, io.EOF):
		return s.err
	case r.root == "":
		return NotSitemap("it is not XML")
	case len(r.open) > 0 && r.open[0].name == r.root:
		return fetch.Failf(storage.ReasonBadResponse, "it breaks off before </%s>", r.root)
	}
	return nil
}

func newElement(tag []byte) element {
	if end := bytes.IndexAny(tag, " \t\r\n/"); end >= 0 {
		tag = tag[:end]
	}
	name := strings.ToLower(string(tag))
	if prefix, local, ok := strings.Cut(name, ":"); ok {
		return element{prefix: prefix, name: local}
	}
	return element{name: name}
}

func (r *reader) onStart(tag []byte) error {
	checkAmpersands(tag, r.warn)
	e := newElement(tag)
	switch {
	case r.root == "":
		r.root, r.entryName = e.name, entryNames[e.name]
		if r.entryName == "" {
			return NotSitemap("it starts with <" + e.name + ">")
		}
	case len(r.open) == 0:
		r.warn("there is more after its last end tag")
	case r.depth == 0 && e.name == "loc":
		r.warn("a loc is outside any entry, and is ignored")
	}
	isEntry := r.startsEntry(e)
	if isEntry && r.depth > 0 { // The last one was left open.
		r.warn(unbalanced)
		r.popTo(r.depth - 1)
	} else if len(r.open) == maxDepth {
		r.warn(unbalanced)
		r.popTo(maxDepth - 1)
	}
	r.open = append(r.open, e)
	if isEntry && !r.stopped {
		r.depth = len(r.open)
		r.entry = Entry{IsSitemap: e.name == "sitemap"}
		r.permalink = ""
	} else if r.inChild() {
		r.text = r.text[:0]
		r.readAttributes(&r.open[r.depth], tag)
	}
	if e.name == "link" && r.root == "urlset" && r.depth > 0 && len(r.open) == r.depth+1 {
		r.readTranslation(tag)
	}
	if bytes.HasSuffix(tag, []byte("/")) {
		r.popTo(len(r.open) - 1)
	}
	return nil
}

func (r *reader) startsEntry(e element) bool {
	if r.depth > 0 {
		return e == r.open[r.depth-1]
	}
	misplaced := e.name == "url" && r.root == "sitemapindex" || e.name == "sitemap" && r.root == "urlset"
	if misplaced {
		r.warn("a URL set lists a sitemap, or an index a page")
	}
	return misplaced || e.name == r.entryName
}

// inChild reports whether the innermost element is the entry's own, unlike image:loc.
func (r *reader) inChild() bool {
	return r.depth > 0 && len(r.open) == r.depth+1 && r.open[r.depth].prefix == r.open[r.depth-1].prefix
}

func (r *reader) readAttributes(child *element, tag []byte) {
	if child.name != "link" && child.name != "guid" {
		return
	}
	for _, match := range attribute.FindAllSubmatch(tag, -1) {
		switch value := string(unescape(slices.Concat(match[2:]...))); strings.ToLower(string(match[1])) {
		case "href":
			child.href = value
		case "rel":
			child.skip = child.skip || value != "alternate"
		case "hreflang":
			child.skip = child.skip || r.root == "urlset" // A translation.
		case "ispermalink":
			child.skip = value == "false"
		}
	}
}

func (r *reader) readTranslation(tag []byte) {
	var translation storage.Translation
	for _, match := range attribute.FindAllSubmatch(tag, -1) {
		switch value := string(unescape(slices.Concat(match[2:]...))); strings.ToLower(string(match[1])) {
		case "href":
			translation.URL = value
		case "hreflang":
			translation.Hreflang = textutil.Truncate(textutil.Storable(value), maxHreflang)
		}
	}
	if translation.Hreflang != "" && translation.URL != "" && len(r.entry.Translations) < maxTranslations {
		r.entry.Translations = append(r.entry.Translations, translation)
	}
}

func (r *reader) onText(p piece) {
	checkAmpersands(p.text, r.warn)
	checkCharacters(p.cdata, r.warn)
	checkCharacters(p.text, r.warn)
	if p.stray {
		r.warn(`malformed XML: a "<" is not escaped`)
		p.cdata = []byte("<")
	}
	if r.inChild() {
		r.text = append(append(r.text, p.cdata...), unescape(p.text)...)
	}
}

func (r *reader) onEnd(end element) {
	for i, e := range slices.Backward(r.open) {
		if e.prefix == end.prefix && e.name == end.name {
			if i < len(r.open)-1 {
				r.warn(unbalanced)
			}
			r.popTo(i)
			return
		}
	}
	r.warn(unbalanced)
}

func (r *reader) popTo(depth int) {
	for ; len(r.open) > depth; r.open = r.open[:len(r.open)-1] {
		if r.inChild() {
			r.closeChild(r.open[r.depth])
		} else if len(r.open) == r.depth {
			r.entry.Location = cmp.Or(r.entry.Location, r.permalink)
			r.depth, r.stopped = 0, !r.yield(r.entry)
		}
	}
}

func (r *reader) closeChild(child element) {
	if child.skip {
		return
	}
	switch value := strings.TrimSpace(string(slices.DeleteFunc(r.text, isControl))); child.name {
	case "loc", "link":
		r.entry.Location = cmp.Or(r.entry.Location, child.href, value)
	case "guid":
		if urls.IsWeb(value) {
			r.permalink = value
		}
	case "lastmod", "updated", "modified", "pubdate":
		r.entry.Date = value
	}
}
