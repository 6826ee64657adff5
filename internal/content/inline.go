package content

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// setting is what some inline text stands in.
type setting uint8

const (
	inParagraph setting = iota
	inHeading
	inCell
	// inSharedCell is for one of a cell's several blocks, whose delimiters could pair with another's.
	inSharedCell
)

var delimiters = [markKinds][2]string{
	superscriptMark: {"<sup>", "</sup>"}, subscriptMark: {"<sub>", "</sub>"}, struckMark: {"~~", "~~"}, deletedMark: {"<del>", "</del>"},
	strongMark: {"**", "**"}, emphasisMark: {"*", "*"}, linkMark: {"[", "]"},
}

// inline is the state of writing one block's text.
type inline struct {
	*writer
	escaper
	// at is how far it has come in the page's text, and end where it stops.
	at, end int
	// code is that which it has not yet passed.
	code []mark
}

// writeInline writes a piece of the block with an index.
func (w *writer) writeInline(index int, piece storage.Span, where setting) {
	text := trim(w.page.Text, piece, w.page.Blocks[index].Kind)
	w.marker.find(index, piece, text)
	marks := w.marker.marks
	in := inline{writer: w, at: text.Start, end: text.End, code: w.marker.code}
	in.escaper = newEscaper(w.page.Text[text.Start:text.End], marks, where)
	for len(marks) > 0 {
		marks = in.writeMark(marks)
	}
	in.writeUpTo(text.End, true)
}

// writeMark writes up to the end of the first of some marks, and returns those that do not nest in it.
func (in *inline) writeMark(marks []mark) (rest []mark) {
	first, rest := &marks[0], marks[1:]
	in.writeUpTo(first.Start, false)
	if first.image != nil {
		in.writeImage(first.image)
		return rest
	}
	in.writeMarkup(delimiters[first.kind][0])
	in.inLink = in.inLink || first.link != nil
	for len(rest) > 0 && rest[0].Start < first.End {
		rest = in.writeMark(rest)
	}
	in.writeUpTo(first.End, false)
	in.writeMarkup(delimiters[first.kind][1])
	if first.link != nil {
		in.out = appendDestination(in.out, first.link.URL, first.link.Fragment)
		in.inLink = false
	}
	return rest
}

func (in *inline) writeMarkup(markup string) {
	if last := len(in.out) - 1; markup == "[" && last >= 0 && in.out[last] == '!' {
		in.out = append(in.out[:last], `\!`...)
	}
	in.out = append(in.out, markup...)
	in.startsLine = false
}

// writeImage writes an image as a word of its own.
func (in *inline) writeImage(image *layout.Image) {
	if !in.startsLine && in.out[len(in.out)-1] != ' ' {
		in.out = append(in.out, ' ')
	}
	isLink := !in.inLink && isSafe(image.Link) && image.Link != image.URL
	if isLink {
		in.writeMarkup("[")
	}
	in.writeMarkup("![")
	alt := escaper{setting: in.setting, inLink: true}
	in.out = append(alt.append(in.out, strings.TrimSpace(image.Alt), false), ']')
	in.out = appendDestination(in.out, image.URL, "")
	if isLink {
		in.out = appendDestination(append(in.out, ']'), image.Link, "")
	}
	if in.at < in.end && in.page.Text[in.at] > ' ' {
		in.out = append(in.out, ' ')
	}
}

// writeUpTo writes the text and code before an offset. isLast is true if no markup follows.
func (in *inline) writeUpTo(end int, isLast bool) {
	for in.at < end {
		line := storage.Span{Start: in.at, End: end}
		length := strings.IndexByte(in.page.Text[in.at:end], '\n')
		if length < 0 {
			in.writeLine(line, isLast)
			return
		}
		line.End = in.at + length
		in.writeLine(line, in.setting == inParagraph)
		in.writeBreak()
		in.at++
	}
}

func (in *inline) writeBreak() {
	switch in.setting {
	case inParagraph:
		in.out = append(in.out, "  "...)
		in.newLine()
		in.startsLine, in.isPastBreak = true, true
	case inHeading:
		in.out = append(in.out, ' ')
	case inCell, inSharedCell:
		in.writeMarkup("<br>")
	}
}

func (in *inline) writeLine(line storage.Span, endsLine bool) {
	for ; len(in.code) > 0 && in.code[0].Start < line.End; in.code = in.code[1:] {
		if code := overlap(in.code[0].Span, line); code.Start < code.End && !isBlank(in.page.Text[code.Start:code.End]) {
			in.writeText(code.Start, false)
			in.writeCodeSpan(in.page.Text[code.Start:code.End])
			in.at = code.End
		}
		if in.code[0].End > line.End {
			break
		}
	}
	in.writeText(line.End, endsLine)
}

func (in *inline) writeText(end int, endsLine bool) {
	if in.at < end {
		in.out = in.append(in.out, in.page.Text[in.at:end], endsLine)
		in.at = end
		in.startsLine = false
	}
}

func (in *inline) writeCodeSpan(code string) {
	fence := longestRun(code, '`') + 1
	padding := ""
	if first, last := code[0], code[len(code)-1]; first == '`' || last == '`' || first == ' ' && last == ' ' {
		padding = " "
	}
	if in.isInCell() {
		code = strings.ReplaceAll(code, "|", `\|`)
	}
	in.out = append(appendRepeated(in.out, "`", fence), padding...)
	in.out = append(in.out, code...)
	in.out = appendRepeated(append(in.out, padding...), "`", fence)
	in.startsLine = false
}
