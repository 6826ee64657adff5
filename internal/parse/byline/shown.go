package byline

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Shown reports whether a page's text seems to credit an author and to give a date. Unlike [Read] it takes a guess, for a caller
// that is about to say that there is none: any credit or date near the title will do, and so will a link to an author.
func Shown(page *layout.Page, details *storage.Details) (author, date bool) {
	author = slices.ContainsFunc(page.Links, func(link storage.Link) bool {
		return link.Region != storage.RegionNav && link.Region != storage.RegionFooter && isProfile(link)
	})
	title := findTitle(page, details)
	if title < 0 { // It may not be marked up as a heading.
		title = slices.IndexFunc(page.Blocks, func(block layout.Block) bool {
			text := page.TextOf(&block)
			return len(text) > fewestShared && len(details.Titles) > 0 && strings.HasPrefix(details.Titles[0], text)
		})
	}
	near := page.Blocks[max(0, title-blocksBefore):min(len(page.Blocks), title+1+2*blocksAfter)]
	for _, line := range append(linesOf(&layout.Page{Text: page.Text}, near), linesOfByline(page, details)...) {
		author = author || line.authors() != nil
		date = date || writtenDate.MatchString(line.text) && !isSentence(line.text)
	}
	author = author || slices.ContainsFunc(details.Headings, func(h storage.Heading) bool {
		return strings.HasPrefix(strings.ToLower(h.Text), "about the author")
	})
	return author, date || !lastEdited(page).IsZero()
}
