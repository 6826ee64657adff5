package storage

import (
	"encoding/json"
	"strings"
)

// Link is one link on a page. A page's links are kept in document order.
type Link struct {
	// URL is the target, normalised. It is empty if Href could not be parsed.
	URL string `json:"url"`
	// Fragment is what followed the "#", as written.
	Fragment string `json:"fragment,omitempty"`
	// Href is the attribute as written, kept only when it could not be parsed or
	// when normalising took tracking or session parameters out of it. For a [LinkScript]
	// it is the script: its onclick, or else its href.
	Href string `json:"href,omitempty"`
	// Anchor is the link's text, else its name for screen readers: by aria-labelledby, its image's alt, an aria-label or a title.
	Anchor string `json:"anchor,omitempty"`
	// Text is where the link's words lie in the page's text; zero if they are not in it.
	Text Span `json:"text,omitzero"`
	// Rel is the rel attribute in lower case.
	Rel    string   `json:"rel,omitempty"`
	Region Region   `json:"region,omitempty"`
	Kind   LinkKind `json:"kind"`
	// Internal is true if the target is on a host in the crawl's scope.
	Internal bool `json:"internal,omitempty"`
	// Hidden is true if a visitor does not meet it when the page has loaded. It or an element around it is then a dialog or
	// a noscript, or is hidden by the hidden or aria-hidden attribute, an inline style, or a class such as "hidden".
	// An empty, unstyled link that only a program looks for is hidden too.
	Hidden bool `json:"hidden,omitempty"`
	// Control is true if its href has a "#" and its markup says that a script takes its clicks, as a tab's or a menu button's does.
	// So is a disabled one, and one whose missing target an inline script names.
	Control bool `json:"control,omitempty"`
	// Described is true if its text is a stock phrase such as "Read more", and its label or title says more.
	Described bool `json:"described,omitempty"`
}

// Nofollow reports whether the link has rel nofollow, ugc or sponsored.
func (l Link) Nofollow() bool {
	for rel := range strings.FieldsSeq(l.Rel) {
		if rel == "nofollow" || rel == "ugc" || rel == "sponsored" {
			return true
		}
	}
	return false
}

// LinkKind is the markup that makes a link.
type LinkKind string

// The kinds of link.
const (
	LinkAnchor  LinkKind = "a"
	LinkArea    LinkKind = "area"
	LinkRefresh LinkKind = "refresh" // a meta refresh or Refresh header
	LinkScript  LinkKind = "script"  // an a element that navigates only by script; it has no URL
)

// Region is the innermost landmark around a link, by element or ARIA role. It is
// empty outside any.
type Region string

// The regions.
const (
	RegionNav    Region = "nav"
	RegionHeader Region = "header"
	RegionMain   Region = "main"
	RegionAside  Region = "aside"
	RegionFooter Region = "footer"
)

// Details is the markup of a page as an audit needs it, in document order, so
// that nothing has to parse the page again.
type Details struct {
	// Titles and Descriptions are all that the page has, empty ones too.
	Titles       []string `json:"titles,omitempty"`
	Descriptions []string `json:"descriptions,omitempty"`
	// BodyTitles is how many of the Titles, the last ones, are in the body.
	BodyTitles int       `json:"body_titles,omitempty"`
	Headings   []Heading `json:"headings,omitempty"`
	// HiddenHeadings are the indexes of the Headings that are hidden as a [Link] can be, or whose role is presentation, in order.
	HiddenHeadings []int         `json:"hidden_headings,omitempty"`
	RoleHeadings   []RoleHeading `json:"role_headings,omitempty"`
	// HiddenText has the parts of the page's text that are hidden in that way, in order.
	HiddenText []Span `json:"hidden_text,omitempty"`
	// IDs are what a fragment can point at: ids, and the names of a elements.
	IDs []string `json:"ids,omitempty"`

	// Relations are the canonical, hreflang, next and prev links.
	Relations []Relation  `json:"relations,omitempty"`
	Robots    []RobotsTag `json:"robots,omitempty"`
	// Dates are the datetime attributes of its first ten time elements.
	Dates []string `json:"dates,omitempty"`
	// Meta holds Open Graph, X card, article, author and date tags; a link element with rel
	// author counts as one.
	Meta           []Meta           `json:"meta,omitempty"`
	StructuredData []StructuredData `json:"structured_data,omitempty"`
	Refresh        *Refresh         `json:"refresh,omitempty"`

	Images    []Image    `json:"images,omitempty"`
	Resources []Resource `json:"resources,omitempty"`
	Forms     []Form     `json:"forms,omitempty"`
	// Exact has, by normalised URL, what a browser asks for where that differs: with its tracking, session and ignored
	// parameters. It covers images, resources, relations and links to the site's assets. Other links have [Link.Href].
	Exact map[string]string `json:"exact,omitempty"`

	// Bases are the hrefs of its base elements, as written.
	Bases []string `json:"bases,omitempty"`
	// Lang is the html element's, and Viewport the meta tag's content.
	Lang     string `json:"lang,omitempty"`
	Viewport string `json:"viewport,omitempty"`
	Doctype  bool   `json:"doctype,omitempty"`
	// CharsetDeclared is true if a header, byte order mark or meta tag named one.
	CharsetDeclared bool `json:"charset_declared,omitempty"`
	// OutsideHead names each title, description, canonical, robots or hreflang tag
	// that a browser puts in the body. A title or a description that follows one with text is not named.
	OutsideHead []string `json:"outside_head,omitempty"`
	// HeadClosedBy is the element, or "#text", that ended the head before its end tag, with metadata still to come.
	HeadClosedBy string `json:"head_closed_by,omitempty"`

	// Truncated names each of "headings", "images", "resources", "relations", "frames" and
	// "forms" of which the page has more than is kept, and "urls" if some were left empty.
	Truncated []string `json:"truncated,omitempty"`

	// Main is where the first main landmark, or else the first article, lies in the
	// page's text. It is nil if there is neither.
	Main *Span `json:"main,omitempty"`
	// Scripts counts the script elements that a browser would run.
	Scripts int `json:"scripts,omitempty"`
	// EmptyMount is the id or name of an element without text that a JavaScript
	// framework would fill, such as "root".
	EmptyMount string `json:"empty_mount,omitempty"`
}

// Span is a range of bytes in a page's text.
type Span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Block is a paragraph, a heading, a cell or the like in a page's text. Blocks do not nest or overlap, and together hold
// all of the text. Extractors can ask for them; they are not stored.
type Block struct {
	Kind BlockKind `json:"kind"`
	// Level is 1 to 6 for a heading, and otherwise 0.
	Level  int    `json:"level,omitempty"`
	Region Region `json:"region,omitempty"`
	// Text is where it lies in the page's text. A br element is a newline within it.
	Text Span `json:"text"`
}

// BlockKind is given by the innermost of these elements around a block, where a p counts only outside the others.
// Later releases may add kinds.
type BlockKind string

// The kinds of block.
const (
	BlockParagraph    BlockKind = "paragraph"    // p
	BlockHeading      BlockKind = "heading"      // h1 to h6
	BlockListItem     BlockKind = "list_item"    // li, dt or dd
	BlockCell         BlockKind = "cell"         // td or th
	BlockPreformatted BlockKind = "preformatted" // pre, which keeps its white space
	BlockQuote        BlockKind = "quote"        // blockquote
	BlockCaption      BlockKind = "caption"      // caption or figcaption
	BlockOther        BlockKind = "other"        // none of them
)

// Reference is a URL that a page names. Extractors can ask for them; what is stored is the [Link], [Image], [Resource],
// [Relation], [Form] or [Refresh] that each one becomes.
type Reference struct {
	// Href is as written, without credentials. URL is it resolved and normalised, or empty if it cannot be. Only a link's
	// may have another scheme than http or https.
	Href string `json:"href"`
	URL  string `json:"url,omitempty"`
	// Element and Attribute are where it was written, such as "img" and "srcset". A header has its name as Attribute,
	// and no Element.
	Element   string `json:"element,omitempty"`
	Attribute string `json:"attribute"`
	// Rel, Anchor and Text are as in a [Link]. An image's Anchor is its alt.
	Rel    string `json:"rel,omitempty"`
	Anchor string `json:"anchor,omitempty"`
	Text   Span   `json:"text,omitzero"`
	Region Region `json:"region,omitempty"`
	Source Source `json:"source"`
}

// Heading is an h1 to h6 element.
type Heading struct {
	Level int    `json:"level"`
	Text  string `json:"text"`
	// Anchor is the fragment, without "#", that leads to it. An outline of main content has it, and [Details] do not.
	Anchor string `json:"anchor,omitempty"`
}

// RoleHeading is an element that is a heading only by its ARIA role.
type RoleHeading struct {
	Level int `json:"level"`
	// After is how many of the page's h1 to h6 elements come before it.
	After int `json:"after"`
}

// Source is where a declaration was found.
type Source string

// The sources.
const (
	SourceHead   Source = "head"
	SourceBody   Source = "body"
	SourceHeader Source = "header"
)

// Relation is a link element, or an entry of the Link header.
type Relation struct {
	// Rel is "canonical", "alternate", "next" or "prev".
	Rel string `json:"rel"`
	// Href is as written. URL is it resolved, or empty if it is no http(s) URL.
	Href     string `json:"href"`
	URL      string `json:"url,omitempty"`
	Hreflang string `json:"hreflang,omitempty"`
	// Qualified is true for a canonical with hreflang, lang, media or type, which
	// search engines ignore.
	Qualified bool   `json:"qualified,omitempty"`
	Source    Source `json:"source"`
}

// RobotsTag is the directives that one meta tag or X-Robots-Tag gives one crawler.
type RobotsTag struct {
	// Agent is in lower case, and empty for all crawlers.
	Agent      string   `json:"agent,omitempty"`
	Directives []string `json:"directives"`
	Source     Source   `json:"source"`
}

// Meta is a meta tag. Name is its name or property, in lower case.
type Meta struct {
	Name    string `json:"name"`
	Content string `json:"content"`
}

// DataFormat is the markup in which structured data is written.
type DataFormat string

// The formats.
const (
	FormatJSONLD    DataFormat = "json-ld"
	FormatMicrodata DataFormat = "microdata"
	FormatRDFa      DataFormat = "rdfa"
)

// StructuredData is one JSON-LD block, or one top-level microdata or RDFa item.
type StructuredData struct {
	Format DataFormat `json:"format"`
	// JSON is the data in the shape of JSON-LD; empty if it was beyond repair.
	JSON json.RawMessage `json:"json,omitempty"`
	// Error is set if the block is not valid JSON, even if it could be repaired.
	Error string `json:"error,omitempty"`
}

// Refresh is a meta refresh or Refresh header that leads to another URL.
type Refresh struct {
	URL     string `json:"url"`
	Seconds int    `json:"seconds"`
	Source  Source `json:"source"`
}

// Form is a form element.
type Form struct {
	// Action is the URL that it is sent to, and Method is in lower case.
	Action   string `json:"action"`
	Method   string `json:"method"`
	Password bool   `json:"password,omitempty"`
}
