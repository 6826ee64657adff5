package rules

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// skipLink matches the text of a link that lets a keyboard pass over the menus.
var skipLink = regexp.MustCompile(`(?i)^(?:(?:skip|jump|go)\b.*\b(?:content|main|navigation)|skip|(?:main )?content)$`)

// isForScript reports whether a page's link leads within it to a missing id, and is likely to be a script's business.
// The ids are the page's, as [hasFragment] takes them.
func isForScript(page *Page, ids []uint64, index int) bool {
	link := &page.Links[index]
	switch {
	case link.URL != page.URL || hasFragment(ids, link.Fragment):
		return false
	case link.Hidden || link.Control || textcheck.IsCommand(link.Fragment):
		return true
	case page.Details.Scripts == 0 || skipLink.MatchString(textutil.Plain(link.Anchor)):
		return false
	case link.Text == storage.Span{}: // An icon opens something.
		return true
	}
	// One bad entry in a table of contents is a slip. A run of them are tabs, or get their ids when the page has loaded.
	inRun := false
	for _, other := range page.Links[max(index-1, 0):min(index+2, len(page.Links))] {
		if other.URL != page.URL || other.Fragment == "" || other.Fragment == link.Fragment {
			continue
		}
		if hasFragment(ids, other.Fragment) {
			return false
		}
		inRun = true
	}
	// Alone, an entry of a menu or a button opens something.
	inMenu := link.Region == storage.RegionNav || link.Region == storage.RegionHeader || link.Region == storage.RegionFooter
	return inRun || inMenu || !isInSentence(page.Text, link.Text)
}

// isInSentence reports whether a part of a text has other words on its line, and a sentence ends after it.
func isInSentence(text string, part storage.Span) bool {
	const reach, fewestWords = 400, 2
	if part.End > len(text) {
		return false
	}
	before := text[max(part.Start-reach, 0):part.Start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	after, _, _ := strings.Cut(text[part.End:min(part.End+reach, len(text))], "\n")
	return textutil.Count(before)+textutil.Count(after) >= fewestWords && strings.ContainsAny(after, ".!?:。")
}
