// Package parse reads everything that sitewalk keeps of an HTML page in one
// pass of the tokenizer. It builds no tree: a stack of open elements is enough to
// know where each token stands.
//
// It sees the page as a crawler that runs no scripts does, so what is in a
// noscript element counts.
package parse

import (
	"net/http"
	"slices"
	"sync"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/parse/htmltoken"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Input is a page to read.
type Input struct {
	// URL is normalised.
	URL    string
	Header http.Header
	// HTML is valid UTF-8; see [Decode].
	HTML []byte
	// Charset is the one that it was in.
	Charset string
	// XHTML makes "<script/>" and its like close themselves.
	XHTML bool
	// Agent is the crawler's name in lower case, which a meta tag may address.
	Agent string
	// MaxLinks is how many links to keep, or negative for all.
	MaxLinks int
}

// Page is what was read. Its anchors and headings share memory with Text.
type Page struct {
	// Text is all the visible text, with a newline between blocks and one space for any
	// other white space.
	Text string
	// WordCount leaves out navigation.
	WordCount int
	// Links have no Internal flag yet.
	Links        []storage.Link
	LinksOmitted int
	// Images counts those too that Details has no room for.
	Images, ImagesWithoutAlt int
	// Frames are the pages that it shows in a frameset, or that a refresh for
	// browsers without scripts leads to.
	Frames      []string
	SchemaTypes []string
	Details     storage.Details
}

// A short reference grows when it is resolved against a long URL, and nested headings share
// their text. So maxListed bounds each such list of Details, and maxURLBytes the URLs of a
// page's links and, once more, those of its Details.
const (
	maxListed   = 10_000
	maxURLBytes = 16 << 20
)

// list appends to the named list if it has room.
func list[T any](p *parser, name string, items *[]T, item T) bool {
	if len(*items) == maxListed {
		p.truncate(name)
		return false
	}
	*items = append(*items, item)
	return true
}

func (p *parser) truncate(list string) {
	if details := &p.page.Details; !slices.Contains(details.Truncated, list) {
		details.Truncated = append(details.Truncated, list)
	}
}

// parser is the state of one pass.
type parser struct {
	scratch
	Input
	tokens *htmltoken.Tokenizer
	attrs  attributes
	page   Page

	// context is what the innermost open element passes on to its content.
	context
	head headState
	// headClosedBy is what ended the head, reported if its end tag follows after all.
	headClosedBy string

	link        int // the index in links of the open a element, or -1
	main        landmark
	menus       []span
	menuDepth   int
	items       []*item // the top-level microdata and RDFa items
	properties  int
	headingOpen bool
	refresh     *storage.Refresh
}

// scratch is the memory that one pass hands to the next.
type scratch struct {
	stack    []element
	text     textBuffers
	hrefs    []byte
	links    []pendingLink
	headings []pendingHeading
}

// maxScratchPage is the largest page whose scratch is handed on. A larger one's would be held to the end of the crawl.
const maxScratchPage = 1 << 20

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Read reads a page.
func Read(in Input) Page {
	kept := scratches.Get().(*scratch)
	p := parser{Input: in, tokens: htmltoken.New(in.HTML), link: -1, scratch: scratch{
		stack: kept.stack[:0], hrefs: kept.hrefs[:0], links: kept.links[:0], headings: kept.headings[:0],
		text: textBuffers{kept.text[shown][:0], kept.text[unshown][:0]},
	}}
	defer func() {
		if *kept = p.scratch; len(in.HTML) <= maxScratchPage {
			scratches.Put(kept)
		}
	}()
	p.readHeader()
	for {
		switch token := p.tokens.Next(); token {
		case html.TextToken:
			p.onText()
		case html.StartTagToken, html.SelfClosingTagToken:
			p.onStartTag(token == html.SelfClosingTagToken)
		case html.EndTagToken:
			p.onEndTag()
		case html.DoctypeToken:
			p.page.Details.Doctype = true
		case html.CommentToken:
		case html.ErrorToken:
			p.popTo(0)
			return p.finish()
		}
	}
}
