package parse

import (
	"bytes"
	"hash/crc32"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/parse/htmltoken"
)

// lookup returns a name's atom. A custom element gets a number that no atom has, so that its end tag matches.
func lookup(name []byte) atom.Atom {
	switch string(name) { // Most of a page's tags are these, and need no hash.
	case "a":
		return atom.A
	case "p":
		return atom.P
	case "li":
		return atom.Li
	case "td":
		return atom.Td
	case "div":
		return atom.Div
	case "code":
		return atom.Code
	case "span":
		return atom.Span
	}
	if known := atom.Lookup(name); known != 0 {
		return known
	}
	name = bytes.ToLower(name)
	if known := atom.Lookup(name); known != 0 {
		return known
	}
	return atom.Atom(crc32.ChecksumIEEE(name) | 1<<31)
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }

type traits uint8

const (
	void      traits = 1 << iota // has no content
	block                        // ends an open p, and keeps an inline end tag from reaching past it
	separated                    // its text does not run into its neighbours'
	inline                       // though separated, it stays on their line
	boundary                     // keeps any end tag but a table's from reaching past it
	headOnly                     // may stand in the head
	invisible                    // its content is not shown as the page's text
)

func traitsOf(tag atom.Atom) traits {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Center, atom.Dd, atom.Details, atom.Dialog,
		atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Li, atom.Listing,
		atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Plaintext, atom.Pre, atom.Search, atom.Section,
		atom.Summary, atom.Ul, atom.Xmp:
		return block | separated
	case atom.Table:
		return block | separated | boundary
	case atom.Td, atom.Th, atom.Caption, atom.Object:
		return separated | boundary
	case atom.Tr, atom.Tbody, atom.Thead, atom.Tfoot, atom.Legend, atom.Option:
		return separated
	case atom.Button:
		return separated | inline
	case atom.Hr:
		return void | block | separated
	case atom.Br:
		return void | separated
	case atom.Img, atom.Image, atom.Input, atom.Embed:
		return void | separated | inline
	case atom.Area, atom.Col, atom.Frame, atom.Keygen, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return void
	case atom.Base, atom.Basefont, atom.Bgsound, atom.Link, atom.Meta:
		return void | headOnly
	case atom.Title, atom.Script, atom.Style, atom.Noframes:
		return headOnly | invisible
	case atom.Template:
		return headOnly | invisible | boundary
	case atom.Noscript:
		return headOnly
	case atom.Iframe, atom.Noembed, atom.Textarea, atom.Select, atom.Datalist, atom.Audio, atom.Video:
		return invisible | separated
	case atom.Rp, atom.Rt: // A reading would split the word that it stands over.
		return invisible
	}
	return 0
}

// endsForeign reports whether a start tag ends an svg or math element that was left open.
func endsForeign(tag atom.Atom) bool {
	switch tag {
	case atom.B, atom.Big, atom.Blockquote, atom.Body, atom.Br, atom.Center, atom.Code, atom.Dd, atom.Div, atom.Dl, atom.Dt, atom.Em,
		atom.Embed, atom.Head, atom.Hr, atom.I, atom.Img, atom.Li, atom.Listing, atom.Menu, atom.Meta, atom.Nobr, atom.Ol, atom.P,
		atom.Pre, atom.Ruby, atom.S, atom.Small, atom.Span, atom.Strike, atom.Strong, atom.Sub, atom.Sup, atom.Table, atom.Tt,
		atom.U, atom.Ul, atom.Var:
		return true
	}
	return headingLevel(tag) > 0
}

func headingLevel(tag atom.Atom) int {
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(tag.String()[1] - '0')
	}
	return 0
}

type attributes []htmltoken.Attribute

func (a attributes) find(name string) (value []byte, ok bool) {
	for i := range a {
		if string(a[i].Name) == name {
			return a[i].Value, true
		}
	}
	return nil, false
}

func (a attributes) has(name string) bool {
	_, ok := a.find(name)
	return ok
}

func (a attributes) trimmed(name string) []byte {
	if value, ok := a.find(name); ok {
		return bytes.TrimSpace(value)
	}
	return nil
}

func (a attributes) get(name string) string { return string(a.trimmed(name)) }

// keyword returns an attribute whose case and spacing do not matter.
func (a attributes) keyword(name string) string {
	if !a.has(name) {
		return ""
	}
	return strings.ToLower(collapse(a.get(name)))
}
