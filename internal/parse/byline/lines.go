package byline

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// A byline lies within so many blocks of the title.
	blocksBefore, blocksAfter = 3, 14
	// A block of more bytes than maxLine is prose. A summary or a subtitle may come before the byline.
	maxLine = 160
	// A heading of no more bytes than fewestShared may be the site's name.
	fewestShared = 12
)

// line is a short block.
type line struct {
	text string
	// label is the line before, which may say what this one is.
	label string
	// profiles are the texts of its links to a person's page.
	profiles []string
}

// linesOfByline returns the lines where a page's own byline may be, the likeliest first.
func linesOfByline(whole *layout.Page, details *storage.Details) []line {
	page := new(*whole)
	page.Links = slices.DeleteFunc(slices.Clone(page.Links), func(link storage.Link) bool { return link.Text.End == 0 })
	title := findTitle(page, details)
	if title < 0 {
		return nil
	}
	return append(linesNear(page, title), closingLines(page, title)...)
}

// linesNear returns the lines after a page's title, and then those before it. A list of other pages has none.
func linesNear(page *layout.Page, title int) []line {
	end, prose := title+1, 0
	for ; end < min(title+1+blocksAfter, len(page.Blocks)) && prose < 2; end++ {
		block := &page.Blocks[end]
		if isBeside(block) {
			continue
		}
		if isTeaser(page, block) && prose == 0 {
			return nil
		}
		if isTeaser(page, block) || block.Kind == layout.Heading && prose > 0 {
			break
		}
		if len(page.TextOf(block)) > maxLine || block.Kind == layout.Heading && block.Level <= 2 {
			prose++
		}
	}
	return append(linesOf(page, page.Blocks[title+1:end]), linesOf(page, page.Blocks[max(0, title-blocksBefore):title])...)
}

var (
	closing = regexp.MustCompile(`^(?:Published|Posted|This entry was posted)\b`)
	// afterword matches a heading under which others speak, or other pages are listed.
	afterword = regexp.MustCompile(`(?i)comment|repl(?:y|ies)|response|thoughts? on|review|answer|related|recent|latest|more `)
)

// closingLines returns the "Published" line that some themes put under a post, and the line after it.
func closingLines(page *layout.Page, title int) []line {
	for i := title + 1; i < len(page.Blocks); i++ {
		block := &page.Blocks[i]
		text := page.TextOf(block)
		switch {
		case isBeside(block) || len(text) > maxLine:
		case block.Kind == layout.Heading && afterword.MatchString(text) || isTeaser(page, block):
			return nil
		case block.Group == 0 && closing.MatchString(text) && writtenDate.MatchString(text):
			return linesOf(page, page.Blocks[i:min(i+2, len(page.Blocks))])
		}
	}
	return nil
}

// findTitle returns the index of the heading that the title element repeats most of, or else of the first h1, or -1.
func findTitle(page *layout.Page, details *storage.Details) int {
	titles := textutil.Plain(strings.Join(slices.Concat(details.Titles, tagged(details, "og:title")), " "))
	titles = textutil.Truncate(titles, 1000)
	best, shared := -1, fewestShared
	for i := range page.Blocks {
		block := &page.Blocks[i]
		if block.Kind != layout.Heading || block.Level > 3 || isBeside(block) {
			continue
		}
		heading := textutil.Plain(page.TextOf(block))
		switch {
		case len(heading) > shared && strings.Contains(titles, heading):
			best, shared = i, len(heading)
		case best < 0 && block.Level == 1 && heading != "" && !isTeaser(page, block):
			best = i
		}
	}
	return best
}

func isBeside(block *layout.Block) bool {
	return block.Region == storage.RegionNav || block.Region == storage.RegionAside || block.Region == storage.RegionFooter
}

// isTeaser reports whether a block is a heading that leads to another page.
func isTeaser(page *layout.Page, block *layout.Block) bool {
	return block.Kind == layout.Heading && slices.ContainsFunc(linksIn(page, block), func(link storage.Link) bool {
		return link.URL != page.URL && link.Fragment == "" && !isProfile(link)
	})
}

// linksIn returns the links whose text is in a block. It needs a page whose links all have text.
func linksIn(page *layout.Page, block *layout.Block) (links []storage.Link) {
	after, _ := slices.BinarySearchFunc(page.Links, block.Text.Start, func(link storage.Link, at int) int { return link.Text.End - at - 1 })
	for _, link := range page.Links[after:] {
		if link.Text.Start >= block.Text.End {
			break
		}
		links = append(links, link)
	}
	return links
}

var profilePath = regexp.MustCompile(`(?i)/(?:authors?|contributors?|writers?|u|users?|members?|profiles?)/[^/]|[?&]author=|/member\.php`)

func isProfile(link storage.Link) bool {
	return slices.Contains(strings.Fields(link.Rel), "author") || urls.IsWeb(link.URL) && profilePath.MatchString(urls.RequestURI(link.URL))
}

func linesOf(page *layout.Page, blocks []layout.Block) (lines []line) {
	label := ""
	for i := range blocks {
		block := &blocks[i]
		text := page.TextOf(block)
		if text == "" || len(text) > maxLine || block.Kind == layout.Code || isBeside(block) {
			continue
		}
		next := line{text: strings.ReplaceAll(text, "\u00a0", " "), label: label}
		for _, link := range linksIn(page, block) {
			if isProfile(link) {
				next.profiles = append(next.profiles, link.Anchor)
			}
		}
		lines = append(lines, next)
		label = next.text
	}
	return lines
}

// lastEdited returns the date in the line with which wikis and manuals end a page.
func lastEdited(page *layout.Page) time.Time {
	for i := range page.Blocks {
		if text := page.TextOf(&page.Blocks[i]); len(text) <= maxLine && strings.HasPrefix(text, "This page was last ") {
			return firstDate([]string{text})
		}
	}
	return time.Time{}
}
