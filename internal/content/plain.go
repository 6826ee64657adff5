package content

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// script is where plain text needs a sign to keep raised or lowered text from reading as the end of the word before it.
type script struct {
	at   int
	sign byte
}

func scriptsOf(page *layout.Page) (scripts []script) {
	for _, style := range page.Styles {
		if style.Kind != layout.Superscript && style.Kind != layout.Subscript {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(page.Text[:style.Text.Start])
		sign := signOf(style.Kind, before, page.Text[style.Text.Start:style.Text.End])
		if sign != 0 && (scripts == nil || scripts[len(scripts)-1].at < style.Text.Start) {
			scripts = append(scripts, script{style.Text.Start, sign})
		}
	}
	return scripts
}

// signOf gives 2^31, x_i and 101_2, but leaves H2O, 1st and a note's [1] as they are written in plain text.
func signOf(kind layout.StyleKind, before rune, text string) byte {
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case before == utf8.RuneError || unicode.IsSpace(before) || !isWordRune(first) && !strings.ContainsRune("+-−", first):
		return 0
	case kind == layout.Subscript && unicode.IsDigit(first) && !unicode.IsDigit(before):
		return 0
	case kind == layout.Subscript:
		return '_'
	}
	switch text {
	case "st", "nd", "rd", "th", "er", "re", "e", "ème", "º", "ª":
		return 0
	}
	return '^'
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (o *outline) scriptsIn(span storage.Span) []script {
	scripts := dropWhile(o.scripts, func(s *script) bool { return s.at <= span.Start })
	return takeWhile(scripts, func(s *script) bool { return s.at < span.End })
}

// lengthOf returns how many characters a span of the page's text has as plain text.
func (o *outline) lengthOf(span storage.Span) int {
	return utf8.RuneCountInString(o.page.Text[span.Start:span.End]) + len(o.scriptsIn(span))
}

// writePlain writes the plain text, and tells each part where it lies in that.
func (o *outline) writePlain() {
	var out strings.Builder
	size := 0
	for i := range o.parts {
		size += o.parts[i].text.End - o.parts[i].text.Start + 1
	}
	out.Grow(size)
	length := 0
	for i := range o.parts {
		part := &o.parts[i]
		if part.hasText && !part.continues && out.Len() > 0 {
			out.WriteByte('\n')
			length++
		}
		start := out.Len()
		if part.hasText && part.row != 0 {
			o.writePlainRow(&out, part.row)
		} else if part.hasText {
			o.writePlainSpan(&out, part.text)
		}
		part.plain = storage.Span{Start: start, End: out.Len()}
		part.from = length
		length += utf8.RuneCountInString(out.String()[start:])
		part.to = length
	}
	o.plain = out.String()
}

func (o *outline) writePlainSpan(out *strings.Builder, span storage.Span) {
	for _, script := range o.scriptsIn(span) {
		out.WriteString(o.page.Text[span.Start:script.at])
		out.WriteByte(script.sign)
		span.Start = script.at
	}
	out.WriteString(o.page.Text[span.Start:span.End])
}

// writePlainRow writes a row on one line, with tabs between its cells and nowhere else.
func (o *outline) writePlainRow(out *strings.Builder, row layout.GroupID) {
	for column, cell := range o.tree.cells(row) {
		if column > 0 {
			out.WriteByte('\t')
		}
		start := out.Len()
		for i := cell.first; i < cell.end; i++ {
			block := &o.page.Blocks[i]
			if !block.Main {
				continue
			}
			for rest := trim(o.page.Text, block.Text, layout.Paragraph); rest.Start < rest.End; {
				line := rest
				if end := strings.IndexAny(o.page.Text[rest.Start:rest.End], "\t\n"); end >= 0 {
					line.End = rest.Start + end
				}
				if out.Len() > start {
					out.WriteByte(' ')
				}
				o.writePlainSpan(out, line)
				rest.Start = line.End + 1
			}
		}
	}
}

// textOf returns the plain text of some parts.
func (o *outline) textOf(parts run) string {
	text := o.plain[parts[0].plain.Start:parts[len(parts)-1].plain.End]
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \n")
}
