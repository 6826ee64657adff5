package record

import (
	"bytes"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Delivery names the analyzer whose result is [Record.Content]. It has no Run, and comes last. The result is never stored,
// so a page that answers 304 is read again from its stored HTML, and one without any is requested in full.
const Delivery = "sitewalk/delivery"

// Content is a page before its text is cut or its record reduced. It shares no memory that is pooled or changed later.
type Content struct {
	Page    storage.Page
	HTML    []byte
	Details storage.Details
	// Layout has the text and the links.
	Layout layout.Page
}

func newContent(page storage.Page, doc *parse.Document) *Content {
	content := &Content{Page: page, HTML: bytes.Clone(doc.HTML), Details: doc.Details, Layout: *doc.Layout()}
	content.Page.Blobs = storage.PageBlobs{}
	content.Layout.Links = slices.Clone(doc.Links)
	content.Layout.Blocks = slices.Clone(content.Layout.Blocks)
	content.Layout.Styles = slices.Clone(content.Layout.Styles)
	content.Layout.Groups = slices.Clone(content.Layout.Groups)
	return content
}

// Document reads the page again, for what only the parser has.
func (c *Content) Document() *parse.Document {
	return parse.Read(parse.Input{
		URL: c.Page.URL, Header: c.Page.Header, HTML: c.HTML, Charset: c.Page.Charset, XHTML: c.Page.ContentType == typeXHTML, MaxLinks: -1,
	})
}

// itemBytes is about what a link or a block takes, with its strings.
const itemBytes = 160

func (c *Content) weight() int {
	if c == nil {
		return 0
	}
	return len(c.HTML) + len(c.Layout.Text) + itemBytes*(len(c.Layout.Links)+len(c.Layout.Blocks))
}
