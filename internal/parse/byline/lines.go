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
)

// line is a short block.
type line struct {
	text string
	// label is the line before, which may say what this one is.
	label string
	// profiles are the texts of its links to a person's page.
	profiles []string
}

// linesNearTitle returns the lines after a page's title, and then those before it. A list of other pages has none.
func linesNearTitle(page *layout.Page, details *storage.Details) []line {
	title := findTitle(page, details)
	if title < 0 {
		return nil
	}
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

// findTitle returns the index of the heading that the title element repeats most of, or else of the first h1, or -1.
func findTitle(page *layout.Page, details *storage.Details) int {
	const fewestShared = 12 // A shorter heading may be the site's name.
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

func linksIn(page *layout.Page, block *layout.Block) (links []storage.Link) {
	for _, link := range page.Links {
		if link.Text.Start < block.Text.End && link.Text.End > block.Text.Start {
			links = append(links, link)
		}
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
				next.profiles = append(next.profiles, page.Text[max(link.Text.Start, block.Text.Start):min(link.Text.End, block.Text.End)])
			}
		}
		lines = append(lines, next)
		label = next.text
	}
	return lines
}

// ofLines reads some lines, with the help of the page's time elements.
func ofLines(lines []line, elements []string, site names) (found Byline) {
	for _, line := range lines {
		found.fill(line.dates(elements))
		found.fill(Byline{Author: site.credit(line.authors())})
	}
	return found
}

const (
	// personName is up to five capitalised words, or particles between them.
	personName = `\p{Lu}[\pL\pM.'’-]*(?: (?:(?:van|von|de|der|den|del|da|di|la|le|bin|al) )*\p{Lu}[\pL\pM.'’-]*){0,4}`
	creditWord = `(?i:(?:(?:written|posted|published|started|words|story|article) )?by:?|authors?[:\n])`
)

var (
	credited    = regexp.MustCompile(`(?:^|[\d|•·—–/,-] ?)` + creditWord + `\s?(` + personName + `(?:(?: and | & )` + personName + `)*)`)
	profileName = regexp.MustCompile(`^(?:\S{2,}|(?:(?i:by) )?` + personName + `(?:,.*)?)$`)
	onlyLabel   = regexp.MustCompile(`(?i)^(?:` + creditWord + `|authors?|published|posted|(?:last )?(?:updated|modified))(?: on)?:?$`)
	// otherRole matches a credit for something else than the writing.
	otherRole = regexp.MustCompile(`(?i)review|edited|checked|photo|image|illustrat|sponsor|powered|comment by|repl(?:y|ies) by`)
	// afterName matches where a name ends that runs on into the rest of its line.
	afterName = regexp.MustCompile(`(?i)\s(?:published|posted|updated|last|on)\b`)
)

// labelled returns the line, after its label and a newline if that is all that the line before holds.
func (l line) labelled() string {
	if onlyLabel.MatchString(l.label) || strings.HasSuffix(l.label, ":") || strings.HasSuffix(strings.ToLower(l.label), " by") {
		return l.label + "\n" + l.text
	}
	return l.text
}

func (l line) authors() []string {
	text := l.labelled()
	if at := otherRole.FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	profiles := slices.DeleteFunc(slices.Clone(l.profiles), func(name string) bool {
		return !strings.Contains(text, name) || !profileName.MatchString(name) || writtenDate.MatchString(name)
	})
	if len(profiles) > 0 {
		return profiles
	}
	match := credited.FindStringSubmatch(writtenDate.ReplaceAllString(text, "|"))
	if match == nil {
		return nil
	}
	// "By" and one word, with no more, is as likely a heading such as "By Category".
	if name := afterName.Split(match[1], 2)[0]; strings.Contains(name, " ") || textutil.Count(text) > 2 {
		return []string{name}
	}
	return nil
}

var (
	changed = regexp.MustCompile(`(?i)updated?|modified|edited|revised`)
	// otherDate matches the label of a date that is not the page's.
	otherDate = regexp.MustCompile(`(?i)\b(?:joined|since|registered|reviewed|effective|ends?|until|deadline|expires?|starts?|due|when|as of)\b`)
)

func (l line) dates(elements []string) (found Byline) {
	text := l.labelled()
	if isSentence(text) {
		return found
	}
	from := 0
	for _, at := range writtenDate.FindAllStringIndex(text, -1) {
		date := parseWritten(text[at[0]:at[1]], elements)
		switch before := text[from:at[0]]; {
		case changed.MatchString(before):
			found.fill(Byline{Modified: date})
		case !otherDate.MatchString(before):
			found.fill(Byline{Published: date})
		}
		from = at[1]
	}
	return found
}

var lowerCaseWord = regexp.MustCompile(`(?:^| )\p{Ll}+`)

// isSentence tells a line that mentions a date from one that gives it.
func isSentence(text string) bool {
	const mostLowerCase = 5
	words := len(lowerCaseWord.FindAllString(text, -1))
	return words > mostLowerCase || words > 2 && strings.HasSuffix(text, ".")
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
