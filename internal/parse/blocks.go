package parse

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// blockStart is where a block of the visible text begins. It ends where the next one does.
type blockStart struct {
	at     int
	tag    atom.Atom // of the element that gives it its [storage.BlockKind]
	region storage.Region
	shape  blockShape
	// box is the innermost element around its start, and depth how many of those around it hold the block before too.
	box    classify.BoxID
	depth  uint16
	anchor string
	// offersTranslation is true if it has a link with hreflang and rel alternate.
	offersTranslation bool
}

// blockShape is what the elements around a block make of it in a layout.
type blockShape struct {
	kind  layout.BlockKind
	level uint8
	group layout.GroupID
}

// box is an element with a block in it. Its names are in buffers.names.
type box struct {
	parent classify.BoxID
	tag    atom.Atom
	inline bool
	names  span
}

func blockKind(tag atom.Atom) storage.BlockKind {
	switch tag {
	case atom.P:
		return storage.BlockParagraph
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return storage.BlockHeading
	case atom.Li, atom.Dt, atom.Dd:
		return storage.BlockListItem
	case atom.Td, atom.Th:
		return storage.BlockCell
	case atom.Pre, atom.Listing, atom.Xmp, atom.Plaintext:
		return storage.BlockPreformatted
	case atom.Blockquote:
		return storage.BlockQuote
	case atom.Caption, atom.Figcaption:
		return storage.BlockCaption
	}
	return storage.BlockOther
}

// inCode reports whether text goes into a block of code.
func (p *parser) inCode() bool { return p.shape.kind == layout.Code && p.channel == visible }

func (p *parser) separate(tag atom.Atom, traits traits) {
	if traits&separated != 0 || tag == atom.Tr {
		p.separateText(tag, traits)
	}
}

func (p *parser) separateText(tag atom.Atom, traits traits) {
	if p.inCode() {
		p.separateCode(tag, traits)
		return
	}
	p.text.separate(p.channel, traits)
	if traits&(separated|inline) == separated && tag != atom.Br && p.channel == visible {
		p.blockOpen = false
		p.space, p.lineEnded = p.space[:0], false
	}
}

// openBlock starts a block at the end of the text, and gives a box to each open element that has none.
func (p *parser) openBlock() {
	shared := len(p.stack)
	for shared > 0 && p.stack[shared-1].box == 0 {
		shared--
	}
	var parent classify.BoxID
	if shared > 0 {
		parent = p.stack[shared-1].box
	}
	for i := shared; i < len(p.stack); i++ {
		open := &p.stack[i]
		open.box = classify.BoxID(len(p.boxes))
		p.boxes = extend(p.boxes, box{parent, open.tag, open.traits&(separated|inline) != separated, open.names})
		parent = open.box
	}
	p.blocks = extend(p.blocks, blockStart{
		at: len(p.text[visible]), tag: p.blockTag, region: p.region, shape: p.shape,
		box: parent, depth: uint16(shared), anchor: p.anchor,
	})
	p.blockOpen = true
	p.anchor = ""
}

// blockSpan returns where the block with an index lies in the text. It is empty if the block has only images.
func (d *Document) blockSpan(i int) storage.Span {
	blocks := d.buffers.blocks
	start, end := min(blocks[i].at, len(d.Text)), len(d.Text)
	if i+1 < len(blocks) {
		end = min(blocks[i+1].at, end)
	}
	text := strings.TrimRight(d.Text[start:end], " \n")
	end = start + len(text)
	if blocks[i].shape.kind != layout.Code {
		start = end - len(strings.TrimLeft(text, " \n"))
	}
	return storage.Span{Start: start, End: end}
}

// Blocks returns the blocks of the text, in order.
func (d *Document) Blocks() []storage.Block {
	if d.buffers == nil {
		return nil
	}
	blocks := make([]storage.Block, 0, len(d.buffers.blocks))
	for i, start := range d.buffers.blocks {
		if text := d.blockSpan(i); text.Start < text.End {
			block := storage.Block{Kind: blockKind(start.tag), Level: headingLevel(start.tag), Region: start.region, Text: text}
			blocks = append(blocks, block)
		}
	}
	return blocks
}
