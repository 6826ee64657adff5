package codec

import (
	"math"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A page's layout is packed as four lists, each a count and then its items. The blocks go field by field, as like
// values compress better together.
//
//	groups: kind, how far back its parent is or 0, and a list's start or a cell's columns and rows
//	blocks: gaps before their text; lengths; kinds with levels and regions; scores with Linked; places; depths;
//	        how far each group is from the one before, zigzag; the anchors of headings and terms and the languages of code
//	styles: kind, how far it starts from the one before, length
//	images: how far its block and its offset are from those before, URL, alt, link

var regions = []storage.Region{"", storage.RegionNav, storage.RegionHeader, storage.RegionMain, storage.RegionAside, storage.RegionFooter}

const (
	kindBits  = 3
	levelBits = 3
	maxLevel  = 6
)

var spareLayouts = sync.Pool{New: func() any { return new([]byte) }}

// Layout is [Packer.Layout] without a dictionary.
func Layout(l *layout.Layout) storage.Blob { return Packer(nil).Layout(l) }

// Layout packs a page's layout.
func (p Packer) Layout(l *layout.Layout) storage.Blob {
	spare := spareLayouts.Get().(*[]byte)
	defer spareLayouts.Put(spare)
	list := appendNumber((*spare)[:0], listVersion)
	list = appendBlocks(appendGroups(list, l.Groups), l.Blocks)
	list = appendNumber(list, len(l.Styles))
	at := 0
	for _, style := range l.Styles {
		list = appendNumber(appendNumber(list, int(style.Kind)), style.Text.Start-at)
		list = appendNumber(list, style.Text.End-style.Text.Start)
		at = style.Text.Start
	}
	list = appendNumber(list, len(l.Images))
	var before layout.Image
	for _, image := range l.Images {
		list = appendNumber(appendNumber(list, image.Block-before.Block), image.At-before.At)
		list = appendString(appendString(appendString(list, image.URL), image.Alt), image.Link)
		before = image
	}
	*spare = list
	return p.Blob(storage.BlobLayout, list)
}

func appendGroups(list []byte, groups []layout.Group) []byte {
	list = appendNumber(list, len(groups))
	for i, group := range groups {
		back := 0
		if group.Parent != 0 {
			back = i + 1 - int(group.Parent)
		}
		list = appendNumber(appendNumber(list, int(group.Kind)), back)
		switch group.Kind {
		case layout.OrderedList:
			list = appendNumber(list, int(group.Start))
		case layout.Cell, layout.HeaderCell:
			list = appendNumber(appendNumber(list, int(group.Columns)), int(group.Rows))
		default:
		}
	}
	return list
}

func appendBlocks(list []byte, blocks []layout.Block) []byte {
	list = appendNumber(list, len(blocks))
	column := func(value func(block, before *layout.Block) int) {
		before := new(layout.Block)
		for i := range blocks {
			list = appendNumber(list, value(&blocks[i], before))
			before = &blocks[i]
		}
	}
	column(func(b, before *layout.Block) int { return b.Text.Start - before.Text.End })
	column(func(b, _ *layout.Block) int { return b.Text.End - b.Text.Start })
	column(func(b, _ *layout.Block) int {
		return int(b.Kind) | int(b.Level)<<kindBits | slices.Index(regions, b.Region)<<(kindBits+levelBits)
	})
	column(func(b, _ *layout.Block) int {
		if b.Linked {
			return int(b.Score)<<1 | 1
		}
		return int(b.Score) << 1
	})
	column(func(b, _ *layout.Block) int { return int(b.Place) })
	column(func(b, _ *layout.Block) int { return int(b.Depth) })
	column(func(b, before *layout.Block) int { return zigzag(int(b.Group - before.Group)) })
	for i := range blocks {
		if label := labelOf(&blocks[i]); label != nil {
			list = appendString(list, *label)
		}
	}
	return list
}

// labelOf returns the one string that a block of its kind may have, or nil.
func labelOf(block *layout.Block) *string {
	switch block.Kind {
	case layout.Heading, layout.Term:
		return &block.Anchor
	case layout.Code:
		return &block.Language
	default:
		return nil
	}
}

func zigzag(n int) int   { return n<<1 ^ n>>63 }
func unzigzag(n int) int { return n>>1 ^ -(n & 1) }

// ReadLayout reads the content of a layout blob. Its offsets lie within a text of the given length, or it is damaged.
func ReadLayout(content []byte, textLength int) (layout.Layout, error) {
	f := readFields(content)
	var l layout.Layout
	l.Groups = f.groups()
	l.Blocks = f.blocks(textLength, len(l.Groups))
	at := 0
	l.Styles = readList(f, func() layout.Style {
		kind := layout.StyleKind(f.upTo(int(layout.Subscript)))
		at += f.upTo(textLength - at)
		return layout.Style{Kind: kind, Text: storage.Span{Start: at, End: at + f.upTo(textLength-at)}}
	})
	var image layout.Image
	l.Images = readList(f, func() layout.Image {
		image.Block += f.upTo(len(l.Blocks) - 1 - image.Block)
		image.At += f.upTo(textLength - image.At)
		image.URL, image.Alt, image.Link = f.string(), f.string(), f.string()
		return image
	})
	if f.err != nil {
		return layout.Layout{}, f.err
	}
	return l, nil
}

// upTo reads a number that cannot be larger than most.
func (f *fields) upTo(most int) int {
	n := f.number()
	if n > most {
		f.fail()
		return 0
	}
	return n
}

func (f *fields) groups() []layout.Group {
	id := 0
	return readList(f, func() layout.Group {
		id++
		group := layout.Group{Kind: layout.GroupKind(f.upTo(int(layout.HeaderCell)))}
		if back := f.upTo(id - 1); back > 0 {
			group.Parent = layout.GroupID(id - back)
		}
		switch group.Kind {
		case layout.OrderedList:
			group.Start = int32(f.upTo(math.MaxInt32))
		case layout.Cell, layout.HeaderCell:
			group.Columns, group.Rows = uint16(f.number()), uint16(f.number())
		default:
		}
		return group
	})
}

func (f *fields) blocks(textLength, groups int) []layout.Block {
	blocks := readList(f, func() layout.Block { return layout.Block{Text: storage.Span{Start: f.upTo(textLength)}} })
	column := func(read func(block *layout.Block)) {
		for i := range blocks {
			read(&blocks[i])
		}
	}
	at, group := 0, 0
	column(func(b *layout.Block) {
		b.Text.Start += at
		b.Text.End = b.Text.Start + f.upTo(textLength-b.Text.Start)
		at = b.Text.End
	})
	column(func(b *layout.Block) {
		n := f.upTo(len(regions)<<(kindBits+levelBits) - 1)
		b.Kind = layout.BlockKind(n & (1<<kindBits - 1))
		b.Level = uint8(min(n>>kindBits&(1<<levelBits-1), maxLevel))
		b.Region = regions[n>>(kindBits+levelBits)]
	})
	column(func(b *layout.Block) {
		n := f.upTo(layout.MaxScore<<1 | 1)
		b.Score, b.Linked = uint8(n>>1), n&1 == 1
	})
	column(func(b *layout.Block) { b.Place = uint16(f.number()) })
	column(func(b *layout.Block) { b.Depth = uint16(f.number()) })
	column(func(b *layout.Block) {
		group += unzigzag(f.number())
		if group < 0 || group > groups {
			f.fail()
		}
		b.Group = layout.GroupID(group)
	})
	column(func(b *layout.Block) {
		if label := labelOf(b); label != nil {
			*label = f.string()
		}
	})
	return blocks
}
