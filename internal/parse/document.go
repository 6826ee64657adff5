// Package parse reads everything that sitewalk keeps of an HTML page in one
// pass of the tokenizer. The pass builds no tree: a stack of open elements is enough to
// know where each token stands.
//
// It sees the page as a crawler that runs no scripts does, so what is in a
// noscript element counts. The one thing that it does for a script is to put the parts that React streams in their places.
package parse

import (
	"bytes"
	"iter"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/parse/htmltoken"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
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
	// AllMain makes all of the text main content.
	AllMain bool
	// Agent is the crawler's name in lower case, which a meta tag may address.
	Agent string
	// MaxLinks is how many links to keep, or negative for all.
	MaxLinks int
	// Transient promises that the document's Links and layout are not used after [Document.Release], which then reuses them too.
	Transient bool
}

// Document is a page in memory. Its anchors and headings share memory with Text.
//
// One that is put together from stored parts, and not by [Read], has no blocks and no references.
type Document struct {
	HTML []byte
	// Text is all the visible text, with a newline between blocks. Other white space is one space, except in preformatted text.
	Text string
	// WordCount leaves out navigation.
	WordCount int
	// Reworded is true if the words differ from a plain reading of the markup: streamed parts or closed tabs were put in,
	// a formula was written on one line, or something such as a ruby reading or the number of a line of code was left out.
	Reworded bool
	// Links have no Internal flag yet.
	Links        []storage.Link
	LinksOmitted int
	// Images also counts those past the limit of Details. ImagesWithoutAlt counts only those that need one.
	Images, ImagesWithoutAlt int
	// Frames are the pages of its frameset, or of a refresh for browsers without scripts.
	Frames      []string
	SchemaTypes []string
	Details     storage.Details

	// buffers has the blocks, references and words in compact form, which costs nothing more unless someone asks for them.
	buffers *buffers
	texts   texts
	hrefs   string
	url     string
	base    *urls.Base

	allMain, transient bool

	markOnce sync.Once
	marked   *classify.Page

	domOnce sync.Once
	dom     *html.Node
	domErr  error
}

type parser struct {
	buffers
	Input
	tokens *htmltoken.Tokenizer
	attrs  attributes
	looks  appearance // of the element that has attrs
	doc    *Document
	kept   strings.Builder // see keep

	// context is what the innermost open element passes on to its content.
	context
	head headState
	// headClosedBy is what ended the head, reported if its end tag follows after all.
	headClosedBy string
	// strayMetadata is true once a tag that belongs in the head has come after its end.
	strayMetadata bool

	lengths        [listCount]int
	link           int    // the index in references of the open a element, or -1
	lastTarget     uint64 // that of the last text
	main           landmark
	menus          []span
	menuDepth      int
	items          []*item // the top-level microdata and RDFa items
	properties     int
	headingOpen    bool
	blockOpen      bool
	lineEnded      bool // the white space that waits in code has a newline
	hasFormula     bool
	icon           string // the label of the last in the open cell
	refreshSeconds int
	// anchor is for the next block. hasOwnAnchor is true once the open heading or term has an id in it.
	anchor       string
	hasOwnAnchor bool
}

// Read reads a page.
func Read(in Input) *Document {
	isLarge := bytes.Count(in.HTML, []byte("<")) > largeTags
	kept := spareBuffers.Get(isLarge)
	doc := &Document{HTML: in.HTML, buffers: kept, url: in.URL, allMain: in.AllMain, transient: in.Transient}
	assembled := assemble(in.HTML)
	doc.Reworded = !bytes.Equal(assembled, in.HTML)
	p := parser{buffers: kept.emptied(), Input: in, tokens: htmltoken.New(assembled), doc: doc, link: -1}
	p.readHeader()
	for sampling := isLarge; ; {
		if sampling && len(p.tokens.Rest()) < len(assembled)-len(assembled)/sampleShare {
			p.foresee()
			sampling = false
		}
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
			doc.markScriptedLinks()
			return p.doc
		}
	}
}

// Release lets the next [Read] reuse the document's memory, and leaves it without blocks and references. It is optional.
func (d *Document) Release() {
	if d.buffers != nil {
		spareBuffers.Put(d.buffers, d.buffers.isLarge())
	}
	d.buffers = nil
}

// TextBytes returns Text, which may have been cut short since it was read, as bytes that are good until [Document.Release].
// They must not be changed.
func (d *Document) TextBytes() []byte {
	if d.buffers == nil {
		return []byte(d.Text)
	}
	return d.buffers.text[visible][:len(d.Text)]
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
