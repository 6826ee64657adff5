// Package content writes a page's main content as Markdown, as plain text and as passages.
//
// It first makes an outline: a flat list of parts, each a block or a table's row, with their plain text. A passage is a run
// of parts, and any run can be written as Markdown that stands by itself.
package content

import (
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Write returns a page's main content, without its title, author and dates.
func Write(page *layout.Page) storage.MainContent {
	outline := newOutline(page)
	writer := newWriter(outline)
	runs := outline.split()
	ids := outline.identify(runs)
	passages := make([]storage.Passage, len(runs))
	for i, run := range runs {
		section := outline.section(run)
		markdown := writer.write(run)
		passages[i] = storage.Passage{
			ID: ids[i], Headings: section.Headings, Anchor: section.Anchor, Markdown: markdown, Text: section.Text,
			Hash: hashOf(section.Headings, markdown),
		}
	}
	return storage.MainContent{URL: page.URL, Markdown: writer.write(outline.parts), Text: outline.plain, Passages: passages}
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
	outline := newOutline(page)
	for _, run := range outline.split() {
		sections = append(sections, outline.section(run))
	}
	return sections
}

func (o *outline) section(parts run) Section {
	lead := parts.lead()
	span := storage.Span{Start: parts[0].text.Start, End: parts[len(parts)-1].text.End}
	return Section{Headings: lead.topic.path(), Anchor: lead.anchor, Text: o.textOf(parts), Span: span}
}
