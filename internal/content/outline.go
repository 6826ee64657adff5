package content

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxPart is the most characters of plain text in a part. It leaves room in a passage for the headings above it.
const maxPart = storage.MaxPassageLength * 3 / 4

// outline is a page's main content before it is split or written.
type outline struct {
	page    *layout.Page
	tree    tree
	scripts []script
	parts   run
	plain   string
}

// part is what a passage cannot be split within: a block, a row of a table, or a sentence or line of a very long block.
type part struct {
	// block is the index of its first block.
	block int
	// kind is Paragraph for a row, and for a block without text.
	kind layout.BlockKind
	// row is its group if it is a row.
	row layout.GroupID
	// continues is true if the part before it is of the same block.
	continues bool
	// hasText is false if its block or row has only images.
	hasText bool
	// text is in the page's text, and plain in the outline's.
	text, plain storage.Span
	// from and to count the characters of plain text before its start and its end.
	from, to int
	topic    *topic
	// startsTopic is true of a heading, or of the first of the terms that share a definition.
	startsTopic bool
	// anchor is the last at or before it.
	anchor string
}

func (p *part) isTitle() bool { return p.kind == layout.Heading || p.kind == layout.Term }

// run is some parts that follow each other.
type run []part

// length is at least how many characters its plain text has.
func (r run) length() int { return r[len(r)-1].to - r[0].from }

// lead returns the part that says what the run is about: the first with text under its titles, or else the last.
func (r run) lead() *part {
	for i := range r {
		if !r[i].isTitle() && r[i].hasText {
			return &r[i]
		}
	}
	return &r[len(r)-1]
}

func newOutline(page *layout.Page) *outline {
	o := &outline{page: page, scripts: scriptsOf(page), parts: make(run, 0, len(page.Blocks))}
	o.growTree()
	for i := 0; i < len(page.Blocks); i++ {
		switch node := &o.tree[page.Blocks[i].Group]; {
		case !o.shows(i) || node.isGutter:
		case node.row != 0:
			last := o.tree[node.row].end - 1
			text := storage.Span{Start: page.Blocks[i].Text.Start, End: page.Blocks[last].Text.End}
			o.parts = append(o.parts, part{block: i, row: node.row, text: text, hasText: !isBlank(page.Text[text.Start:text.End])})
			i = last
		default:
			o.addBlock(i)
		}
	}
	o.writePlain()
	o.findTopics()
	return o
}

// shows reports whether the block with an index is main content with something to see.
func (o *outline) shows(index int) bool {
	block := &o.page.Blocks[index]
	return block.Main && (!isBlank(o.page.TextOf(block)) || len(o.imagesIn(index, block.Text)) > 0)
}

func (o *outline) addBlock(index int) {
	block := &o.page.Blocks[index]
	next := part{block: index, kind: block.Kind, text: block.Text, hasText: !isBlank(o.page.TextOf(block))}
	if !next.hasText {
		next.kind = layout.Paragraph
	}
	if o.lengthOf(block.Text) <= maxPart {
		o.parts = append(o.parts, next)
		return
	}
	o.parts = slices.Grow(o.parts, strings.Count(o.page.TextOf(block), "\n")+len(o.page.Blocks)-index)
	for next.text.Start < block.Text.End {
		next.text.End = next.text.Start + firstPiece(o.page.Text[next.text.Start:block.Text.End], block.Kind)
		o.parts = append(o.parts, next)
		next.text.Start = next.text.End
		next.continues = true
	}
}

// firstPiece returns the length of a text's first line or sentence, or else of as many words or characters as make a short one.
func firstPiece(text string, kind layout.BlockKind) int {
	const longest = maxPart / 3
	start := textutil.Truncate(text, longest)
	for i, r := range start {
		endsSentence := r == '。' || r == ' ' && i > 0 && strings.IndexByte(".?!", start[i-1]) >= 0
		if r == '\n' || endsSentence && kind != layout.Code {
			return i + utf8.RuneLen(r)
		}
	}
	if space := strings.LastIndexByte(start, ' '); space >= 0 && len(start) < len(text) {
		return space + 1
	}
	return max(len(start), 1)
}

// imagesIn returns the images that stand in a piece of the block with an index.
func (o *outline) imagesIn(index int, piece storage.Span) []layout.Image {
	whole := o.page.Blocks[index].Text
	images := dropWhile(o.page.Images, func(image *layout.Image) bool {
		return image.Block < index || image.Block == index && image.At < piece.Start && piece.Start > whole.Start
	})
	return takeWhile(images, func(image *layout.Image) bool {
		return image.Block == index && (image.At < piece.End || piece.End == whole.End)
	})
}

// isInvisible is true of white space and of the characters of no width that editors leave in empty paragraphs.
func isInvisible(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func isBlank(text string) bool { return strings.TrimLeftFunc(text, isInvisible) == "" }

// trim returns a span without the white space around it. Code keeps the indent of its first line.
func trim(text string, span storage.Span, kind layout.BlockKind) storage.Span {
	kept := strings.TrimRightFunc(text[span.Start:span.End], isInvisible)
	space := kept[:len(kept)-len(strings.TrimLeftFunc(kept, isInvisible))]
	if kind == layout.Code {
		space = space[:strings.LastIndexByte(space, '\n')+1]
	}
	return storage.Span{Start: span.Start + len(space), End: span.Start + len(kept)}
}
