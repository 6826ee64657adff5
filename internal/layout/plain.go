package layout

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Guess returns a layout for a text that was stored without one, and without its HTML: a block for each line, which is a
// heading if it reads as the next of the page's. Only the blocks within main score.
func Guess(text string, headings []storage.Heading, main storage.Span) Layout {
	const skippable = 8 // Hidden headings are listed, and are not in the text.
	var guessed Layout
	at := 0
	for line := range strings.SplitSeq(text, "\n") {
		block := Block{Text: storage.Span{Start: at, End: at + len(line)}}
		if block.Text.End > main.Start && at < main.End {
			block.Score = MaxScore
		}
		at = block.Text.End + 1
		next := headings[:min(len(headings), skippable)]
		if i := slices.IndexFunc(next, func(h storage.Heading) bool { return h.Text == line }); i >= 0 {
			block.Kind, block.Level = Heading, uint8(next[i].Level)
			headings = headings[i+1:]
		}
		if line != "" {
			guessed.Blocks = append(guessed.Blocks, block)
		}
	}
	return guessed
}

// TakeAll makes every block main content.
func (l *Layout) TakeAll() {
	for i := range l.Blocks {
		l.Blocks[i].Main, l.Blocks[i].Score = true, MaxScore
	}
}

// Cut returns the layout of the first so many bytes of its text.
func (l *Layout) Cut(length int) Layout {
	var cut Layout
	var lastGroup GroupID
	for _, block := range l.Blocks {
		if block.Text.Start < length {
			block.Text.End = min(block.Text.End, length)
			cut.Blocks = append(cut.Blocks, block)
			lastGroup = max(lastGroup, block.Group)
		}
	}
	cut.Groups = l.Groups[:lastGroup]
	for _, style := range l.Styles {
		if style.Text.Start < length {
			style.Text.End = min(style.Text.End, length)
			cut.Styles = append(cut.Styles, style)
		}
	}
	for _, image := range l.Images {
		if image.Block < len(cut.Blocks) && image.At <= length {
			cut.Images = append(cut.Images, image)
		}
	}
	return cut
}
