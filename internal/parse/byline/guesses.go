package byline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// What is here tells that a page prints a byline, and is too loose to tell what the byline says.

var (
	// roughDate matches a date that lacks its year or its day, has a short year or a month in any language, or counts back.
	roughDate = regexp.MustCompile(`(?i)\b` + monthName + `,? (?:\d\d?(?:st|nd|rd|th)?|\d{4})\b|\b\d\d?(?:st|nd|rd|th)? ` + monthName + `|` +
		`\b\d\d?/\d\d?/\d\d\b|\b\d\d[-.]\d\d[-.]\d\d\b|\b\d\d?(?:-|\.? |\.? de )\pL{3,10}\.?(?:-| | de )(?:19|20)\d\d\b|` +
		`\b(?:\d+|an?) (?:minute|hour|day|week|month|year)s? ago\b`)
	// roughCredit matches a credit for a name of any form, such as a firm's.
	roughCredit = regexp.MustCompile(`^` + creditWord + `\s(?:the )?[\p{Lu}\d]\S*(?: [\p{Lu}\d&]\S*){1,4}$`)
	// signature matches a credit that can mean nothing else, wherever it stands.
	signature = regexp.MustCompile(`^(?i:(?:written|posted|words|story|article) by:?|authors?:)\s\S`)
	fullName  = regexp.MustCompile(`^\p{Lu}[\p{Ll}\pM]\pL[\pL\pM'’-]*(?: \p{Lu}\.)?(?: \p{Lu}[\p{Ll}\pM'’][\pL\pM'’-]+){1,2}$`)
	separator = regexp.MustCompile(`[|•·—–,]| - | (?:in|on) `)
)

const monthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|` +
	`oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`

func (l line) showsAuthor() bool {
	return l.authors() != nil || roughCredit.MatchString(l.labelled()) || signature.MatchString(l.labelled())
}

func (l line) showsDate() bool {
	return writtenDate.MatchString(l.text) && !isSentence(l.text)
}

// showsRoughDate takes a rough date only from a line that is about little else.
func (l line) showsRoughDate() bool {
	const mostOtherWords = 3
	at := roughDate.FindStringIndex(l.text)
	if at == nil || isSentence(l.text) || otherDate.MatchString(l.text) {
		return false
	}
	return l.showsAuthor() || textutil.Count(l.text[:at[0]])+textutil.Count(l.text[at[1]:]) <= mostOtherWords
}

// showsBareName reports whether a part of the line is a name with no "by". Unlike the words of a category or a button,
// those of a name are nowhere in the page's text in lower case.
func (l line) showsBareName(text string) bool {
	isCommon := func(word string) bool {
		word = " " + strings.ToLower(word)
		return strings.Contains(text, word+" ") || strings.Contains(text, word+",") || strings.Contains(text, word+".")
	}
	if isSentence(l.text) || otherRole.MatchString(l.labelled()) {
		return false
	}
	return slices.ContainsFunc(separator.Split(writtenDate.ReplaceAllString(l.text, "|"), -1), func(part string) bool {
		part = strings.TrimSpace(part)
		return fullName.MatchString(part) && !slices.ContainsFunc(strings.Fields(part), isCommon)
	})
}

// linesBeside returns the lines, other than headings and menus, within so many blocks above and below a title.
func linesBeside(page *layout.Page, title, above, below int) []line {
	blocks := slices.Clone(page.Blocks[max(0, title-above):min(len(page.Blocks), title+1+below)])
	return linesOf(&layout.Page{Text: page.Text}, slices.DeleteFunc(blocks, func(block layout.Block) bool {
		return block.Kind == layout.Heading || isMenu(page, block) || block.Text == page.Blocks[title].Text
	}))
}

// isMenu reports whether a block starts with one link and ends with the same or another.
func isMenu(page *layout.Page, block layout.Block) bool {
	isLinked := func(at int) bool {
		return slices.ContainsFunc(page.Links, func(link storage.Link) bool { return link.Text.Start <= at && at < link.Text.End })
	}
	return isLinked(block.Text.Start) && isLinked(block.Text.End-1)
}

// signedLines returns the first credit that follows an article's text, with the lines on either side of it.
// Those under a heading such as "Comments" are other people's.
func signedLines(page *layout.Page, blocks []layout.Block) []line {
	const longestAfterword = 4
	end := slices.IndexFunc(blocks, func(block layout.Block) bool {
		text := page.TextOf(&block)
		return block.Kind == layout.Heading && textutil.Count(text) <= longestAfterword && afterword.MatchString(text)
	})
	if end >= 0 {
		blocks = blocks[:end]
	}
	lines := linesOf(&layout.Page{Text: page.Text}, blocks)
	for i, line := range lines {
		if signature.MatchString(line.labelled()) || line.authors() != nil && line.showsDate() {
			return lines[max(0, i-1):min(len(lines), i+2)]
		}
	}
	return nil
}
