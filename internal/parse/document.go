// Package parse reads everything that sitewalk keeps of an HTML page in one
// pass of the tokenizer. The pass builds no tree: a stack of open elements is enough to
// know where each token stands.
//
// It sees the page as a crawler that runs no scripts does, so what is in a
// noscript element counts.
package parse

import (
	"bytes"
	"iter"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/parse/htmltoken"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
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

// Document is a page in memory. Its anchors and headings share memory with Text.
//
// One that is put together from stored parts, and not by [Read], has no blocks and no references.
type Document struct {
	HTML []byte
	// Text is all the visible text, with a newline between blocks and one space for other white space.
	Text string
	// WordCount leaves out navigation.
	WordCount int
	// Links have no Internal flag yet.
	Links        []storage.Link
	LinksOmitted int
	// Images also counts those past the limit of Details.
	Images, ImagesWithoutAlt int
	// Frames are the pages of its frameset, or of a refresh for browsers without scripts.
	Frames      []string
	SchemaTypes []string
	Details     storage.Details

	// buffers has the blocks, references and words in compact form, which costs nothing more unless someone asks for them.
	buffers *buffers
	texts   texts
	hrefs   string

	domOnce sync.Once
	dom     *html.Node
	domErr  error
}

// buffers is the memory that one document hands to the next.
type buffers struct {
	stack      []element
	text       textBuffers
	hrefs      []byte
	references []reference
	headings   []pendingHeading
	blocks     []blockStart
	words      []uint64
}

// maxPooledPage is the largest page whose buffers are reused. A larger one's would be held to the end of the crawl.
const maxPooledPage = 1 << 20

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

type parser struct {
	buffers
	Input
	tokens *htmltoken.Tokenizer
	attrs  attributes
	doc    *Document

	// context is what the innermost open element passes on to its content.
	context
	head headState
	// headClosedBy is what ended the head, reported if its end tag follows after all.
	headClosedBy string

	lengths        [listCount]int
	link           int // the index in references of the open a element, or -1
	main           landmark
	menus          []span
	menuDepth      int
	items          []*item // the top-level microdata and RDFa items
	properties     int
	headingOpen    bool
	blockOpen      bool
	refreshSeconds int
}

// Read reads a page.
func Read(in Input) *Document {
	kept := bufferPool.Get().(*buffers)
	p := parser{Input: in, tokens: htmltoken.New(in.HTML), doc: &Document{HTML: in.HTML, buffers: kept}, link: -1}
	p.buffers = buffers{
		stack: kept.stack[:0], text: textBuffers{kept.text[visible][:0], kept.text[hidden][:0]}, hrefs: kept.hrefs[:0],
		references: kept.references[:0], headings: kept.headings[:0], blocks: kept.blocks[:0], words: kept.words[:0],
	}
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
			p.doc.Details.Doctype = true
		case html.CommentToken:
		case html.ErrorToken:
			p.popTo(0)
			p.finish()
			*kept = p.buffers
			return p.doc
		}
	}
}

// Release lets the next [Read] reuse the document's memory, and leaves it without blocks and references. It is optional.
func (d *Document) Release() {
	if d.buffers != nil && len(d.HTML) <= maxPooledPage {
		bufferPool.Put(d.buffers)
	}
	d.buffers = nil
}

// Words yields what [textutil.Hashes] does for the text, without splitting it again.
func (d *Document) Words() iter.Seq[uint64] {
	if d.buffers == nil {
		return textutil.Hashes(d.Text)
	}
	return slices.Values(d.buffers.words)
}

// DOM returns the tree that a browser without scripts would build. The first call builds it.
func (d *Document) DOM() (*html.Node, error) {
	d.domOnce.Do(func() {
		d.dom, d.domErr = html.ParseWithOptions(bytes.NewReader(d.HTML), html.ParseOptionEnableScripting(false))
	})
	return d.dom, d.domErr
}
