package byline

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Shown reports whether a page seems to credit an author and to give a date. Unlike [Read] it takes a guess, for a caller
// that is about to say that there is none: any credit or date near the title will do, and so will a link to an author.
func Shown(page *layout.Page, details *storage.Details) (author, date bool) {
	author = slices.ContainsFunc(page.Links, func(link storage.Link) bool {
		return link.Region != storage.RegionNav && link.Region != storage.RegionFooter && isProfile(link)
	})
	lines := linesOfByline(page, details)
	for _, title := range possibleTitles(page, details) {
		near := page.Blocks[max(0, title-blocksBefore):min(len(page.Blocks), title+1+2*blocksAfter)]
		lines = append(lines, linesOf(&layout.Page{Text: page.Text}, near)...)
	}
	for _, line := range lines {
		author = author || line.authors() != nil
		date = date || writtenDate.MatchString(line.text) && !isSentence(line.text)
	}
	author = author || slices.ContainsFunc(details.Headings, func(h storage.Heading) bool {
		return strings.HasPrefix(strings.ToLower(h.Text), "about the author")
	})
	date = date || slices.ContainsFunc(details.Meta, func(tag storage.Meta) bool {
		return mayNameDate(tag.Name) && !firstDate([]string{tag.Content}).IsZero()
	})
	return author, date || !lastEdited(page).IsZero()
}

// possibleTitles returns the indexes of the first few blocks that are an h1, or that the title element starts with.
func possibleTitles(page *layout.Page, details *storage.Details) (indexes []int) {
	const most = 3
	titles := slices.Concat(details.Titles, tagged(details, "og:title"))
	for i := 0; i < len(page.Blocks) && len(indexes) < most; i++ {
		block := &page.Blocks[i]
		text := page.TextOf(block)
		startsWith := func(title string) bool { return len(text) > fewestShared && strings.HasPrefix(title, text) }
		if block.Kind == layout.Heading && block.Level == 1 || slices.ContainsFunc(titles[:min(len(titles), most)], startsWith) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
