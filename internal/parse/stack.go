package parse

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxDepth is where browsers, too, stop nesting elements.
const maxDepth = 512

// context is what an element's content inherits.
type context struct {
	region   storage.Region
	channel  channel // where its text goes
	inert    bool    // in a template, where nothing counts
	foreign  bool    // in SVG or MathML
	noscript bool
	unseen   bool // in something that a visitor does not meet when the page has loaded
	table    bool
	section  bool      // in an article or section, whose header and footer are not the page's
	blockTag atom.Atom // of the element that gives its text a kind of block, or 0
	shape    blockShape
	styled   [layout.Subscript + 1]bool // by the kinds of style that are open
	target   uint64                     // tells the a element around it from those that lead elsewhere, or is 0
	form     int                        // 1 + the index in references of the enclosing form, or 0
	item     *item                      // the enclosing microdata or RDFa item
}

type element struct {
	tag     atom.Atom
	traits  traits
	outer   context
	text    textRange // whose end is not yet known
	onClose closeActions
	// heading is its index in parser.headings, and value the property that its
	// text is for, if onClose says so.
	heading int
	value   *value
	mount   string
	style   int // its index in parser.styles, if onClose says so
	names   span
	box     classify.BoxID // 0 until a block starts in it
	// operands is how many children it has had, if it is a fraction or the like.
	operands int
	// identified is its index in parser.identified, if onClose says so.
	identified int
	keepsRoom  bool // as in an inlineStyle
}

type closeActions uint16

const (
	closeLink closeActions = 1 << iota
	closeHeading
	closeMenu
	closeMain
	closeValue
	closeMount
	closeTitle
	closeStyle
	closeOperand
	closeCell
	closeUnseen
	closeIdentified
	closeLabel // its text describes a picture
	readJSONLD // its text is structured data
)

type headState uint8

const (
	inHead    headState = iota
	afterHead           // past </head>, where head elements still go into the head
	inBody
)

func (p *parser) onStartTag(selfClosing bool) {
	name := p.tokens.Name()
	tag := lookup(name)
	traits := traitsOf(tag)
	p.attrs = p.tokens.Attributes()
	if p.foreign && endsForeign(tag) {
		p.leaveForeign()
	}
	if tag == atom.Template && (p.foreign || p.attrs.has("shadowrootmode")) {
		traits = headOnly // Browsers show this one, without a script.
	} else if p.foreign {
		traits &= invisible | void // It only shares its name with an HTML element.
	}
	switch tag {
	case atom.Caption, atom.Tbody, atom.Thead, atom.Tfoot, atom.Tr, atom.Td, atom.Th:
		p.leaveHead(tag.String())
		if !p.table && !p.foreign {
			return // Browsers ignore these outside a table.
		}
	case atom.Html:
		if p.doc.Details.Lang == "" && !p.inert {
			p.doc.Details.Lang = cmp.Or(p.attrs.get("lang"), p.attrs.get("xml:lang"))
		}
		return
	case atom.Head:
		return
	case atom.Body, atom.Frameset:
		p.leaveHead("")
	case atom.Noscript:
		p.tokens.NextIsNotRawText()
	default:
		if p.head != inBody && traits&headOnly == 0 {
			p.leaveHead(strings.ToLower(string(name)))
		}
	}
	if !p.foreign {
		p.closeImplied(tag, traits)
	}
	p.separate(tag, traits)

	foreign := p.foreign || tag == atom.Svg || tag == atom.Math
	selfClosing = selfClosing && (foreign || p.XHTML)
	if foreign || selfClosing {
		p.tokens.NextIsNotRawText()
	}
	p.push(tag, traits, foreign)
	if !p.inert {
		open := &p.stack[len(p.stack)-1]
		p.readCommonAttributes(open)
		p.readElement(open, name)
	}
	if selfClosing || traits&void != 0 {
		p.popTo(len(p.stack) - 1)
	}
}

// leaveHead notes that the body has begun. A tracking pixel in a noscript does
// not begin it, since the engines that judge the head do run scripts.
func (p *parser) leaveHead(cause string) {
	if p.noscript || p.inert {
		return
	}
	if p.head == inHead {
		p.headClosedBy = cause
	}
	p.head = inBody
}

func (p *parser) leaveForeign() {
	for p.foreign {
		p.popTo(len(p.stack) - 1)
	}
}

// source returns where the tag being read is. Without one, it is a header that is being read.
func (p *parser) source() storage.Source {
	switch {
	case len(p.stack) == 0:
		return storage.SourceHeader
	case p.head == inBody:
		return storage.SourceBody
	}
	return storage.SourceHead
}

func (p *parser) push(tag atom.Atom, traits traits, foreign bool) {
	if len(p.stack) == maxDepth {
		p.popTo(maxDepth - 1)
	}
	p.stack = append(p.stack, element{}) // It is filled in place, as it is too large to copy for every tag.
	open := &p.stack[len(p.stack)-1]
	open.tag, open.traits = tag, traits
	open.outer = p.context
	p.foreign = foreign && tag != atom.Foreignobject
	p.tokens.AllowCDATA(p.foreign)
	p.inert = p.inert || tag == atom.Template && traits&invisible != 0
	p.table = p.table || tag == atom.Table
	p.noscript = p.noscript || tag == atom.Noscript
	if traits&separated != 0 && blockKind(tag) != storage.BlockOther && (tag != atom.P || p.blockTag == 0) {
		p.blockTag = tag
	}
	if traits&invisible != 0 || p.head != inBody || foreign && tag == atom.Desc {
		p.channel = hidden
	}
}

// closeImplied closes the elements whose end tag may be left out before this one.
func (p *parser) closeImplied(tag atom.Atom, traits traits) {
	switch tag {
	case atom.Li:
		p.closeSibling([]atom.Atom{atom.Li}, atom.Ul, atom.Ol, atom.Menu, atom.Table)
	case atom.Dt, atom.Dd:
		p.closeSibling([]atom.Atom{atom.Dt, atom.Dd}, atom.Dl, atom.Table)
	case atom.Td, atom.Th:
		p.closeSibling([]atom.Atom{atom.Td, atom.Th}, atom.Table)
	case atom.Tr:
		p.closeSibling([]atom.Atom{atom.Tr}, atom.Table)
	case atom.Option:
		p.closeSibling([]atom.Atom{atom.Option}, atom.Select, atom.Datalist)
	case atom.Rt, atom.Rp:
		p.doc.Reworded = true
		p.closeSibling([]atom.Atom{atom.Rt, atom.Rp}, atom.Ruby)
	case atom.A:
		p.endAnchor()
	}
	if traits&block == 0 {
		return
	}
	for i := len(p.stack) - 1; i >= 0; i-- {
		open := &p.stack[i]
		if open.tag == atom.P || headingLevel(open.tag) > 0 && headingLevel(tag) > 0 {
			p.popTo(i)
			return
		}
		if open.traits&(block|boundary) != 0 || open.tag == atom.Noscript {
			return
		}
	}
}

// closeSibling closes the nearest sibling that is open inside the nearest parent.
func (p *parser) closeSibling(siblings []atom.Atom, parents ...atom.Atom) {
	for i := len(p.stack) - 1; i >= 0; i-- {
		open := &p.stack[i]
		if slices.Contains(siblings, open.tag) {
			p.popTo(i)
			return
		}
		if open.tag == atom.Template || slices.Contains(parents, open.tag) {
			return
		}
	}
}

func (p *parser) onEndTag() {
	switch tag := lookup(p.tokens.Name()); tag {
	case atom.Html, atom.Body:
		p.leaveHead("") // Browsers put whatever follows into the body.
	case atom.Head:
		if p.head == inHead {
			p.head = afterHead
		}
		p.endHead()
	case atom.A:
		p.endAnchor()
	case atom.P, atom.Br:
		p.leaveForeign()
		if tag == atom.Br {
			p.leaveHead("br")
		}
		if !p.closeElement(tag) {
			p.separate(tag, separated) // Browsers make an element of these two.
		}
	default:
		p.closeElement(tag)
	}
}

// endAnchor ends the open a element. Blocks left open inside it stay open.
func (p *parser) endAnchor() {
	if !p.inert && !p.closeElement(atom.A) {
		p.endLink()
	}
}

// closeElement closes the nearest open element that an end tag can reach.
func (p *parser) closeElement(tag atom.Atom) bool {
	if last := len(p.stack) - 1; last >= 0 && p.stack[last].tag == tag {
		p.popTo(last)
		return true
	}
	var barrier traits
	switch tag {
	case atom.Template, atom.Noscript, atom.Svg, atom.Math:
	case atom.Table, atom.Tbody, atom.Thead, atom.Tfoot, atom.Tr:
		if p.inert {
			barrier = boundary
		}
	default:
		barrier = boundary
		if traitsOf(tag)&(separated|invisible) == 0 {
			barrier |= block
		}
	}
	heading := headingLevel(tag) > 0
	for i := len(p.stack) - 1; i >= 0; i-- {
		open := &p.stack[i]
		if open.tag == tag || heading && headingLevel(open.tag) > 0 {
			p.popTo(i)
			return true
		}
		if open.traits&barrier != 0 {
			break
		}
	}
	return false
}

func (p *parser) popTo(depth int) {
	for len(p.stack) > depth {
		open := &p.stack[len(p.stack)-1]
		if open.onClose != 0 {
			p.runOnClose(open)
		}
		p.context = open.outer
		p.separate(open.tag, open.traits)
		if open.box == 0 && open.names.end == len(p.names) { // Only those of boxes are read again.
			p.names = p.names[:open.names.start]
		}
		p.stack = p.stack[:len(p.stack)-1]
	}
	p.tokens.AllowCDATA(p.foreign)
}

func (p *parser) runOnClose(open *element) {
	content := p.text.toEnd(open.text)
	if open.onClose&closeLink != 0 {
		p.endLink()
	}
	if open.onClose&closeUnseen != 0 {
		p.addHiddenText(content)
	}
	if open.onClose&closeIdentified != 0 {
		p.identified[open.identified].text = content
	}
	if open.onClose&closeStyle != 0 {
		p.styles[open.style].Text.End = len(p.text[visible])
	}
	if open.onClose&closeOperand != 0 {
		p.spellOut(")")
	}
	if open.onClose&closeCell != 0 {
		p.endCell(content)
	}
	if open.onClose&closeHeading != 0 {
		p.headings[open.heading].text, p.headingOpen = content, false
	}
	if open.onClose&closeMenu != 0 {
		p.menuDepth--
		if p.menuDepth == 0 {
			p.menus = append(p.menus, content.span)
		}
	}
	if open.onClose&closeMain != 0 && p.main.open {
		p.main.end, p.main.open = content.end, false
	}
	if open.onClose&closeValue != 0 {
		open.value.text = p.text.copy(content, maxValue)
	}
	if open.onClose&closeMount != 0 && p.text.copy(content, 2) == "" {
		p.doc.Details.EmptyMount = open.mount
	}
	if open.onClose&closeLabel != 0 {
		label := p.text.copy(content, maxAnchor)
		p.label(label)
		if open.outer.channel == visible && open.tag == atom.Title {
			p.offerIcon(label)
		}
	}
	if open.onClose&closeTitle != 0 {
		p.doc.Details.Titles = append(p.doc.Details.Titles, p.text.copy(content, maxValue))
	}
}
