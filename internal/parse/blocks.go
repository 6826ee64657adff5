package parse

import (
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/storage"
)

// blockStart is where a block of the visible text begins. It ends where the next one does.
type blockStart struct {
	at     int
	tag    atom.Atom // of the element that gives it its kind
	region storage.Region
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

// separate marks the start or the end of an element in the text.
func (p *parser) separate(tag atom.Atom, traits traits) {
	p.text.separate(p.channel, traits)
	if traits&(separated|inline) == separated && tag != atom.Br && p.channel == visible {
		p.blockOpen = false
	}
}

// Blocks returns the blocks of the text, in order.
func (d *Document) Blocks() []storage.Block {
	if d.buffers == nil {
		return nil
	}
	blocks := make([]storage.Block, len(d.buffers.blocks))
	end := len(d.Text)
	for i := len(blocks) - 1; i >= 0; i-- {
		start := d.buffers.blocks[i]
		text := d.texts.span(textRange{span{start.at, end}, visible})
		blocks[i] = storage.Block{Kind: blockKind(start.tag), Level: headingLevel(start.tag), Region: start.region, Text: text}
		end = start.at
	}
	return blocks
}
