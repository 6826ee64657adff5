package byline

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Shown reports whether a page seems to credit an author and to give a date. Unlike [Read] it takes a guess, for a caller
// that is about to say that there is none: any credit or date near the title will do, and so will a link to an author
// or a signature under the text.
func Shown(page *layout.Page, details *storage.Details) (author, date bool) {
	const nameReach = 3
	author = slices.ContainsFunc(page.Links, func(link storage.Link) bool {
		return link.Region != storage.RegionNav && link.Region != storage.RegionFooter && isProfile(link)
	})
	lines := linesOfByline(page, details)
	titles := possibleTitles(page, details)
	for _, title := range titles {
		near := page.Blocks[max(0, title-blocksBefore):min(len(page.Blocks), title+1+2*blocksAfter)]
		lines = append(lines, linesOf(&layout.Page{Text: page.Text}, near)...)
		for _, line := range linesBeside(page, title, 1, nameReach) {
			author = author || line.showsBareName(page.Text)
		}
		date = date || slices.ContainsFunc(linesBeside(page, title, blocksBefore, 2*blocksAfter), line.showsRoughDate)
	}
	afterTitle := page.Blocks
	if len(titles) > 0 {
		afterTitle = page.Blocks[titles[0]+1:]
	}
	lines = append(lines, signedLines(page, afterTitle)...)
	for _, line := range lines {
		author = author || line.showsAuthor()
		date = date || line.showsDate()
	}
	author = author || slices.ContainsFunc(details.Headings, func(h storage.Heading) bool {
		return strings.HasPrefix(strings.ToLower(h.Text), "about the author")
	})
	date = date || slices.ContainsFunc(details.Meta, func(tag storage.Meta) bool {
		return mayNameDate(tag.Name) && !firstDate([]string{tag.Content}).IsZero()
	})
	return author, date || !lastEdited(page).IsZero()
}

// possibleTitles returns the indexes of the first few blocks that are an h1, that the title element starts with, or that
// are an h2 with most of its words.
func possibleTitles(page *layout.Page, details *storage.Details) (indexes []int) {
	const most = 3
	titles := slices.Concat(details.Titles, tagged(details, "og:title"))
	titles = titles[:min(len(titles), most)]
	for i := 0; i < len(page.Blocks) && len(indexes) < most; i++ {
		block := &page.Blocks[i]
		text := page.TextOf(block)
		startsWith := func(title string) bool { return len(text) > fewestShared && strings.HasPrefix(title, text) }
		rewords := func(title string) bool { return block.Level == 2 && sharesWords(text, title) }
		if block.Kind == layout.Heading && block.Level == 1 || slices.ContainsFunc(titles, startsWith) || slices.ContainsFunc(titles, rewords) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// sharesWords reports whether a title has three in four of a heading's words, and the heading is too long for that to be chance.
func sharesWords(heading, title string) bool {
	const fewest = 4
	wordsOf := func(text string) []string { return strings.Fields(textutil.Plain(textutil.Truncate(text, maxLine))) }
	words, inTitle := wordsOf(heading), wordsOf(title)
	shared := 0
	for _, word := range words {
		if slices.Contains(inTitle, word) {
			shared++
		}
	}
	return shared >= fewest && 4*shared >= 3*len(words)
}
