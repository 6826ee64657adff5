package parse

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse/htmltoken"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// readMarkup notes what a visible element does to the layout of its content.
func (p *parser) readMarkup(open *element, role string) {
	if p.shape.kind == layout.Code {
		p.readCodeMarkup(open.tag)
		return
	}
	if open.tag == atom.Span && p.isAuxiliary() {
		p.leaveOut()
		if p.link >= 0 {
			open.onClose |= closeLabel
		}
		return
	}
	if open.tag == atom.Svg || role == "img" {
		p.offerIcon(p.attrs.get("aria-label"))
	}
	if open.traits&separated == 0 {
		p.openStyle(open)
		return
	}
	switch level := headingLevel(open.tag); {
	case isPreformatted(open.tag) || open.tag == atom.Div && isStyledAsCode(p.attrs.trimmed("style")):
		p.shape.kind, p.shape.level = layout.Code, 0
	case level > 0:
		p.shape.kind, p.shape.level = layout.Heading, uint8(level)
		p.hasOwnAnchor = false
	case open.tag == atom.Dt || open.tag == atom.Summary:
		p.shape.kind, p.shape.level = layout.Term, 0
		p.hasOwnAnchor = false
	case open.tag == atom.Caption || open.tag == atom.Figcaption:
		p.shape.kind, p.shape.level = layout.Caption, 0
	case open.tag == atom.Td && p.inTableHead():
		p.openGroup(open, layout.HeaderCell)
	case open.tag == atom.Li && p.attrs.has("value"):
		p.renumber(open)
		p.openGroup(open, layout.Item)
	default:
		p.openGroup(open, groupKind(open.tag, role))
	}
}

// renumber puts an item that states its number, and those after it, in a list that starts there.
func (p *parser) renumber(item *element) {
	if p.shape.group == 0 || p.groups[p.shape.group-1].Kind != layout.OrderedList {
		return
	}
	list := p.groups[p.shape.group-1]
	list.Start = int32(p.attrs.number("value", 0, math.MaxInt32))
	p.groups = append(p.groups, list)
	p.shape.group = layout.GroupID(len(p.groups))
	item.outer.shape.group = p.shape.group
}

// offerIcon keeps what a drawing stands for, in case its cell has nothing else.
func (p *parser) offerIcon(label string) {
	if label != "" && p.link < 0 {
		p.icon = textutil.Truncate(label, maxAnchor)
	}
}

// endCell gives a cell without text or pictures the label of its icon, such as the "Yes" of a tick in a table of features.
func (p *parser) endCell(content textRange) {
	if p.icon != "" && content.start == content.end && !p.blockOpen {
		p.spellOut(p.icon)
	}
	p.icon = ""
}

// isAuxiliary reports whether the span being read has no words of the page's own: it is MediaWiki's "[edit]" beside a heading,
// KaTeX's drawing of the MathML before it, or the label of a permalink.
func (p *parser) isAuxiliary() bool {
	class := p.attrs.trimmed("class")
	return string(class) == "mw-editsection" || string(class) == "katex-html" && p.hasFormula || p.labelsPermalink()
}

// leaveOut keeps the element being read out of the page's text.
func (p *parser) leaveOut() {
	p.channel = hidden
	p.doc.Reworded = true
}

// inTableHead reports whether the cell being read is in a row of a thead element.
func (p *parser) inTableHead() bool {
	const headRowAndCell = 3
	return len(p.stack) >= headRowAndCell && p.stack[len(p.stack)-headRowAndCell].tag == atom.Thead
}

func groupKind(tag atom.Atom, role string) layout.GroupKind {
	switch {
	case tag == atom.Ul || tag == atom.Menu || tag == atom.Dir:
		return layout.List
	case tag == atom.Ol:
		return layout.OrderedList
	case tag == atom.Li:
		return layout.Item
	case tag == atom.Blockquote:
		return layout.Quote
	case tag == atom.Table || role == "table" || role == "grid":
		return layout.Table
	case tag == atom.Tr || role == "row":
		return layout.Row
	case tag == atom.Th || role == "columnheader" || role == "rowheader":
		return layout.HeaderCell
	case tag == atom.Td || role == "cell" || role == "gridcell":
		return layout.Cell
	}
	return 0
}

func (p *parser) openGroup(open *element, kind layout.GroupKind) {
	// These are the limits of browsers.
	const maxColumns, maxRows = 1000, 65534
	group := layout.Group{Kind: kind, Parent: p.shape.group}
	switch kind {
	case 0:
		return
	case layout.OrderedList:
		group.Start = int32(p.attrs.number("start", 0, math.MaxInt32))
	case layout.Cell, layout.HeaderCell:
		group.Columns = uint16(p.attrs.number("colspan", 1, maxColumns) - 1)
		group.Rows = uint16(p.attrs.number("rowspan", 1, maxRows) - 1)
		open.onClose |= closeCell
		p.icon = ""
	default:
	}
	p.groups = append(p.groups, group)
	p.shape = blockShape{group: layout.GroupID(len(p.groups))}
}

// number returns an attribute within some bounds, or 1 if it is no number.
func (a attributes) number(name string, least, most int) int {
	written := a.trimmed(name)
	if len(written) == 0 {
		return 1
	}
	n, err := strconv.Atoi(string(written))
	if err != nil {
		return 1
	}
	return min(max(n, least), most)
}

func styleKind(tag atom.Atom) layout.StyleKind {
	switch tag {
	case atom.Em, atom.I:
		return layout.Emphasis
	case atom.Strong, atom.B:
		return layout.Strong
	case atom.Code, atom.Kbd, atom.Samp, atom.Tt:
		return layout.InlineCode
	case atom.Del, atom.S, atom.Strike:
		return layout.Struck
	case atom.Sup:
		return layout.Superscript
	case atom.Sub:
		return layout.Subscript
	}
	return 0
}

// openStyle starts a style, unless one of its kind is open.
func (p *parser) openStyle(open *element) {
	kind := styleKind(open.tag)
	if kind == 0 || p.styled[kind] {
		return
	}
	p.styled[kind] = true
	open.style = len(p.styles)
	open.onClose |= closeStyle
	p.styles = append(p.styles, layout.Style{Kind: kind, Text: storage.Span{Start: len(p.text[visible])}})
}

// addName keeps an attribute that may tell what its element is for.
func (p *parser) addName(attr *htmltoken.Attribute) {
	const longest = 300
	value := attr.Value[:min(len(attr.Value), longest)]
	switch string(attr.Name) {
	case "class", "id", "role", "itemprop", "aria-label", "data-testid":
	case "data-lang", "data-language":
		p.names = append(p.names, "lang-"...)
	case "aria-hidden":
		if string(value) != "true" {
			return
		}
		value = []byte("ariahidden")
	case "style":
		if !bytes.Contains(value, []byte("display:none")) && !bytes.Contains(value, []byte("display: none")) {
			return
		}
		value = []byte("displaynone")
	default:
		return
	}
	p.names = append(append(p.names, value...), ' ')
}

// picture is an image that a visitor sees. Its address is in buffers.hrefs.
type picture struct {
	block, at int
	href      span
	alt       string
	link      int // the index in references of the link around it, or -1
}

// addPicture adds the img element being read to the layout, by the address that a script would load it from.
func (p *parser) addPicture(alt string) {
	const iconPixels = 16
	isSmall := func(name string) bool { return p.attrs.has(name) && p.attrs.number(name, 0, math.MaxInt) <= iconPixels }
	if p.channel != visible || p.inCode() || alt == "" && (p.attrs.get("width") == "1" || isSmall("width") && isSmall("height")) {
		return
	}
	for _, name := range [...]string{"data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset"} {
		href := p.attrs.trimmed(name)
		if strings.HasSuffix(name, "set") {
			href, _, _ = bytes.Cut(href, []byte(" "))
		}
		if len(href) == 0 || bytes.HasPrefix(href, []byte("data:")) {
			continue
		}
		if !p.blockOpen {
			p.openBlock()
		}
		p.pictures = append(p.pictures, picture{len(p.blocks) - 1, len(p.text[visible]), p.addHref(href), alt, p.link})
		return
	}
}
