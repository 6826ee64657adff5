package sitewalk

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Extractor adds named data to the record of each page.
//
// A site keeps its history and its 304s when extractors are added, changed or removed. For a page that answers 304, a new
// one runs over what is stored; if what it needs was not kept, the page is fetched in full.
type Extractor struct {
	name    string
	version int
	inputs  Inputs
	extract func(context.Context, *PageContent) ([]byte, error)
}

// NewExtractor returns an extractor whose results are stored as JSON in
// [storage.Page.Extracted]. A nil result stores nothing, and an error is stored in
// the result's place. The function is called from many goroutines.
//
// It runs on every page that is read in full. A page that answers 304 keeps its result from the crawl before, so
// use [Extractor.WithVersion] when you change what it returns.
func NewExtractor[T any](name string, extract func(context.Context, *PageContent) (*T, error)) Extractor {
	return Extractor{name: name, extract: func(ctx context.Context, page *PageContent) ([]byte, error) {
		value, err := extract(ctx, page)
		if value == nil || err != nil {
			return nil, err
		}
		return json.Marshal(value)
	}}
}

// WithVersion returns the extractor with a version, which is otherwise 0. No result of another version is reused.
func (e Extractor) WithVersion(version int) Extractor {
	e.version = version
	return e
}

// WithInputs returns the extractor with the promise that its result depends only on a page's URL and on these inputs.
// It is given no others, and need not run on a page where they are as they were in the crawl before.
func (e Extractor) WithInputs(inputs Inputs) Extractor {
	e.inputs = inputs
	return e
}

// Inputs are parts of a [PageContent]. Text covers the page's WordCount too, and Details the fields that are drawn from
// it, such as Title and Language. The zero value promises nothing, and is given everything.
type Inputs struct {
	// HTML covers the blocks, the references and the DOM too.
	HTML bool
	// Header is the page's response header, in which a new Date is no change.
	Header               bool
	Text, Links, Details bool
}

// PageContent is a page while it is in memory, before its text is cut or its record reduced. It must not be changed.
// [Wiring.OnPage] may keep it and use it on any goroutine; an extractor must not keep it.
// One that a test makes by hand needs Page.URL and HTML for its methods.
type PageContent struct {
	Page storage.Page
	// HTML is the body in UTF-8, and Text all of its visible text.
	HTML    []byte
	Text    string
	Links   []storage.Link
	Details storage.Details

	// Changed is true if the page is new, or says something else than in the site's last crawl with the same options and an OnPage.
	// Markup, random tokens, the queries of links, and times and dates outside the main content do not count.
	// It is set only for [Wiring.OnPage].
	Changed bool

	// An extractor is lent doc. OnPage is given what can outlive that.
	doc     *parse.Document
	laidOut *layout.Page
	reread  func() *parse.Document
}

// Blocks returns the paragraphs, headings, list items, cells and other blocks of Text, in order.
func (p *PageContent) Blocks() []storage.Block { return p.document().Blocks() }

// References returns the URLs of the page's links, images, resources, relations, forms and refresh, in order.
func (p *PageContent) References() []storage.Reference { return p.document().References() }

// DOM returns the tree that a browser without scripts builds of HTML. It is built at the first call and shared by
// the page's extractors, so it must not be changed. The error is that of [html.Parse], for a page nested too deeply.
func (p *PageContent) DOM() (*html.Node, error) { return p.document().DOM() }

func (p *PageContent) document() *parse.Document {
	if p.doc != nil {
		return p.doc
	}
	if p.reread != nil {
		return p.reread()
	}
	return parse.Read(parse.Input{URL: p.Page.URL, Header: p.Page.Header, HTML: p.HTML, MaxLinks: NoLimit})
}

func (e Extractor) run(ctx context.Context, page storage.Page, doc *parse.Document) ([]byte, error) {
	content := &PageContent{Page: page}
	all := e.inputs == Inputs{}
	if all || e.inputs.HTML {
		content.HTML, content.doc = doc.HTML, doc
	}
	if !all && !e.inputs.Header {
		content.Page.Header = nil
	}
	if all || e.inputs.Text {
		content.Text = doc.Text
	}
	if all || e.inputs.Links {
		content.Links = doc.Links
	}
	if all || e.inputs.Details {
		content.Details = doc.Details
	}
	if !strings.HasPrefix(e.name, "sitewalk/") { // Later pages are written over these, and only ours are known to keep no part of them.
		content.HTML = bytes.Clone(content.HTML)
		content.Links = slices.Clone(content.Links)
	}
	return e.extract(ctx, content)
}

// analyzers returns all the work on a page after it is parsed: its signature, the extractors, and its content for OnPage.
func (c *Crawler) analyzers() []record.Analyzer {
	sign := func(_ context.Context, _ storage.Page, doc *parse.Document) ([]byte, error) {
		if c.options.Keep == KeepMinimal {
			return nil, nil
		}
		return signWords(doc.Words()), nil
	}
	analyzers := []record.Analyzer{
		{Name: record.Signature, Version: signatureVersion, Inputs: record.Inputs{Text: true}, Run: sign, Brief: briefOf},
	}
	for _, e := range c.wiring.Extractors {
		analyzers = append(analyzers, record.Analyzer{Name: e.name, Version: e.version, Inputs: record.Inputs(e.inputs), Run: e.run})
	}
	if c.wiring.OnPage != nil {
		analyzers = append(analyzers, record.Analyzer{Name: record.Delivery})
	}
	return analyzers
}

func (c *Crawler) checkExtractors() error {
	taken := map[string]bool{"": true, record.Signature: true, record.Delivery: true}
	for _, e := range c.wiring.Extractors {
		if taken[e.name] {
			return fmt.Errorf("%w extractor %q: each needs a name of its own", ErrInvalid, e.name)
		}
		taken[e.name] = true
	}
	return nil
}
