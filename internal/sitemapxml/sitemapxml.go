// Package sitemapxml finds the entries of an XML sitemap, sitemap index or feed.
//
// It uses the HTML tokenizer, which never gives up. encoding/xml stops at the first stray
// "<", and would lose every later entry to one image caption.
package sitemapxml

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/tokens"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
)

// maxDepth is how many elements may be open. Entries lie within the first few.
const maxDepth = 32

// ErrNotSitemap matches the error for a file of another kind.
var ErrNotSitemap = errors.New("not a sitemap")

// entryNames maps each format's root element to the element of its entries.
var entryNames = map[string]string{"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "rdf": "item", "feed": "entry"}

// Entry is an entry as it is written. Its Location is empty if it has none.
type Entry struct {
	Location, Date string
	IsSitemap      bool
}

type element struct {
	prefix, name string
	// href and skip are what the attributes of a link or guid say.
	href string
	skip bool
}

type reader struct {
	tokens *tokens.Tokenizer
	warn   func(string)
	yield  func(Entry) bool

	root, entryName string
	open            []element
	// depth is that of the open entry, or 0.
	depth     int
	entry     Entry
	permalink string
	text      []byte // of the entry's open child
	stopped   bool
}

// Read yields the entries of UTF-8 text until yield returns false, and tells warn of each
// fault that it gets over.
func Read(text io.Reader, warn func(string), yield func(Entry) bool) error {
	r := reader{tokens: tokens.New(text), warn: warn, yield: yield}
	r.tokens.AllowCDATA(true)
	for !r.stopped {
		switch token := r.tokens.Next(); token {
		case html.StartTagToken, html.SelfClosingTagToken:
			r.tokens.NextIsNotRawText()
			if err := r.onStart(token == html.SelfClosingTagToken); err != nil {
				return err
			}
		case html.EndTagToken:
			r.onEnd()
		case html.TextToken:
			r.onText()
		case html.CommentToken, html.DoctypeToken:
		case html.ErrorToken:
			return r.onError(r.tokens.Err())
		}
	}
	return nil
}

func (r *reader) onError(err error) error {
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case r.root == "":
		return fmt.Errorf("%w: it is not XML", ErrNotSitemap)
	case len(r.open) > 0 && r.open[0].name == r.root:
		return fmt.Errorf("it breaks off before </%s>: %w", r.root, io.ErrUnexpectedEOF)
	}
	return nil
}

// name returns the present tag's element, in lower case and without its attributes.
func (r *reader) name() element {
	name, _ := r.tokens.TagName()
	if prefix, local, ok := bytes.Cut(name, []byte(":")); ok {
		return element{prefix: string(prefix), name: string(local)}
	}
	return element{name: string(name)}
}

func (r *reader) onStart(selfClosing bool) error {
	checkMarkup(r.tokens.Raw()[1:], r.warn)
	e := r.name()
	if r.root == "" {
		if r.root, r.entryName = e.name, entryNames[e.name]; r.entryName == "" {
			return fmt.Errorf("%w: it starts with <%s>", ErrNotSitemap, words.Truncate(e.name, 40))
		}
	} else if len(r.open) == 0 {
		r.warn("there is more after its last end tag")
	}
	if r.depth > 0 && len(r.open) == r.depth && e == r.open[r.depth-1] || len(r.open) == maxDepth {
		r.warn(unbalanced)
		r.popTo(len(r.open) - 1)
	}
	if r.open = append(r.open, e); r.depth == 0 && e.name == r.entryName {
		r.depth, r.entry, r.permalink = len(r.open), Entry{IsSitemap: r.entryName == "sitemap"}, ""
	} else if r.inChild() {
		r.text = r.text[:0]
		r.readAttributes(&r.open[r.depth])
	}
	if selfClosing {
		r.popTo(len(r.open) - 1)
	}
	return nil
}

// inChild reports whether the innermost element is one of the entry's own, which
// image:loc and its like are not.
func (r *reader) inChild() bool {
	return r.depth > 0 && len(r.open) == r.depth+1 && r.open[r.depth].prefix == r.open[r.depth-1].prefix
}

func (r *reader) readAttributes(child *element) {
	for more := true; more; {
		var name, value []byte
		switch name, value, more = r.tokens.TagAttr(); string(name) {
		case "href":
			child.href = string(value)
		case "rel":
			child.skip = child.skip || string(value) != "alternate"
		case "hreflang":
			child.skip = child.skip || r.root == "urlset" // A translation.
		case "ispermalink":
			child.skip = string(value) == "false"
		}
	}
}

func (r *reader) onText() {
	text, isCDATA := bytes.CutPrefix(r.tokens.Raw(), []byte("<![CDATA["))
	if isCDATA {
		text = bytes.TrimSuffix(text, []byte("]]>"))
	} else {
		checkMarkup(bytes.TrimRight(text, "</"), r.warn) // Less the start of a tag that was cut off.
	}
	checkCharacters(text, r.warn)
	if r.inChild() && isCDATA {
		r.text = append(r.text, text...)
	} else if r.inChild() {
		r.text = append(r.text, unescape(text)...)
	}
}

func (r *reader) onEnd() {
	end := r.name()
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

// popTo closes elements until depth are left.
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
