package aligned

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Bare returns a text without the characters that readings differ in. They differ in words only where
// [storage.Page.MinReading] says so.
func Bare(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(parse.PermalinkMarks, r) {
			return -1
		}
		return r
	}, text)
}

// pieces has where each line and each block of code lies in a later text, in order, by its [Bare] form.
type pieces map[string][]storage.Span

func piecesOf(page *layout.Page) pieces {
	all := pieces{}
	add := func(span storage.Span) {
		if text := page.Text[span.Start:span.End]; strings.TrimSpace(text) != "" {
			key := Bare(text)
			all[key] = append(all[key], span)
		}
	}
	at := 0
	for line := range strings.SplitSeq(page.Text, "\n") {
		add(storage.Span{Start: at, End: at + len(line)})
		at += len(line) + 1
	}
	for i := range page.Blocks {
		if block := &page.Blocks[i]; block.Kind == layout.Code && strings.Contains(page.TextOf(block), "\n") {
			add(block.Text)
		}
	}
	for _, spans := range all {
		slices.SortFunc(spans, byStart)
	}
	return all
}

func byStart(a, b storage.Span) int { return a.Start - b.Start }

// find returns the first piece with a line's words from some offset on, or else the last.
func (p pieces) find(line string, from int) (storage.Span, bool) {
	spans := p[Bare(line)]
	if spans == nil {
		return storage.Span{}, false
	}
	i, _ := slices.BinarySearchFunc(spans, storage.Span{Start: from}, byStart)
	return spans[min(i, len(spans)-1)], true
}

// lastShared returns how many of a cut text's lines lead up to the last that the later text has just once, and where it ends there.
func (p pieces) lastShared(lines []string) (count, end int) {
	for count = len(lines) - 1; count > 0; count-- { // The last line is not whole.
		if spans := p[Bare(lines[count-1])]; len(spans) == 1 {
			return count, spans[0].End
		}
	}
	return 0, 0
}

// recastText returns an earlier text with each of its lines as a later page has it, if it does, and where its main landmark
// then lies. A text that was cut goes on as the later one does.
func recastText(text string, main *storage.Span, cut bool, later *layout.Page) (string, *storage.Span) {
	if was, is := Bare(text), Bare(later.Text); was == is || cut && strings.HasPrefix(is, was) {
		return later.Text, nil
	}
	known, lines, rest := piecesOf(later), strings.Split(text, "\n"), ""
	if cut {
		count, end := known.lastShared(lines)
		lines, rest = lines[:count], strings.TrimPrefix(later.Text[end:], "\n")
	}
	var out strings.Builder
	var moved storage.Span
	at, from := 0, 0
	for _, line := range lines {
		start := at
		at += len(line) + 1
		if span, found := known.find(line, from); found {
			line, from = later.Text[span.Start:span.End], span.End
		} else if Bare(line) == "" {
			continue
		}
		if main != nil && start <= main.Start {
			moved.Start = out.Len()
		}
		out.WriteString(line + "\n")
		if main != nil && start < main.End {
			moved.End = out.Len() - 1
		}
	}
	recast := strings.TrimSuffix(out.String()+rest, "\n")
	if main == nil {
		return recast, nil
	}
	if main.End > at {
		moved.End = len(recast)
	}
	moved.End = max(moved.Start, moved.End)
	return recast, &moved
}
