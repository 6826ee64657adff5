package content

import "github.com/sitewalk-go/sitewalk/internal/layout"

// Entry is a heading, or a term with an anchor, in a page's table of contents.
type Entry struct {
	Title string
	// Level is 1 to 6 for a heading, and 0 for a term.
	Level int
	// Anchor is its own, and is empty if it has none.
	Anchor string
	// First and End bound the indexes of its blocks: its own and all that stand under it.
	First, End int
}

// Contents returns the entries of a page's main content, in order.
func Contents(page *layout.Page) (entries []Entry) {
	indexes := map[*topic]int{}
	parts := newOutline(page).parts
	for i, part := range parts {
		block := &page.Blocks[part.block]
		if _, known := indexes[part.topic]; !known && part.topic != nil {
			indexes[part.topic] = len(entries)
			entries = append(entries, Entry{Title: part.topic.title, Level: int(block.Level), First: part.block})
			if block.Anchor != "" || part.topic.isTerm() {
				entries[len(entries)-1].Anchor = part.anchor
			}
		}
		end := len(page.Blocks)
		if i+1 < len(parts) {
			end = parts[i+1].block
		}
		for topic := part.topic; topic != nil; topic = topic.parent {
			entries[indexes[topic]].End = end
		}
	}
	return entries
}
