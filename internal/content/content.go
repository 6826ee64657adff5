// Package content writes a page's main content as Markdown, as plain text and as passages.
package content

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Write returns a page's main content, without its title, author and dates.
func Write(page *layout.Page) storage.MainContent {
	written := storage.MainContent{URL: page.URL, Passages: []storage.Passage{}}
	var texts []string
	for _, section := range Sections(page) {
		texts = append(texts, section.Text)
		passage := storage.Passage{Headings: section.Headings, Anchor: section.Anchor, Markdown: section.Text, Text: section.Text}
		written.Passages = append(written.Passages, passage)
	}
	written.Text = strings.Join(texts, "\n")
	written.Markdown = written.Text
	return written
}

// Section is a passage that has not been written as Markdown.
type Section struct {
	Headings []string
	Anchor   string
	Text     string
	// Span is the part of the page's text that it is drawn from, which may hold other text too.
	Span storage.Span
}

// Sections returns what [Write] makes its passages of, one for each. It is much the faster.
func Sections(page *layout.Page) (sections []Section) {
	for i := range page.Blocks {
		block := &page.Blocks[i]
		if !block.Main {
			continue
		}
		if block.Kind == layout.Heading {
			sections = append(sections, Section{Headings: []string{page.TextOf(block)}, Anchor: block.Anchor, Span: block.Text})
		} else if sections == nil {
			sections = []Section{{Span: block.Text}}
		}
		last := &sections[len(sections)-1]
		last.Span.End = block.Text.End
		last.Text = page.Text[last.Span.Start:last.Span.End]
	}
	return sections
}
