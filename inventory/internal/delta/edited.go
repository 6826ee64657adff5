package delta

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// isEdited reports whether the site changed a page's title, or a block that is main content in either version. The Markdown
// can differ without that: when a verdict on a block moves, an id is generated anew, or the text is cut at another place.
func isEdited(was, is *Version) bool {
	switch {
	case was.Row.Title != is.Row.Title:
		return true
	case was.Content.Markdown == is.Content.Markdown && was.Content.Title == is.Content.Title:
		return false
	case was.Guessed || is.Guessed:
		return !wordsSurvive(was, is) || !wordsSurvive(is, was)
	}
	a, b := withBothVerdicts(was, is), withBothVerdicts(is, was)
	return !trimToCut(a, b, was.Content.Cut, is.Content.Cut) || content.Write(a).Markdown != content.Write(b).Markdown
}

// blockKey finds a block again in another version. repeat counts the blocks before it with the same place and text.
type blockKey struct {
	place  uint16
	text   string
	repeat int
}

func blockKeys(page *layout.Page) []blockKey {
	keys := make([]blockKey, len(page.Blocks))
	seen := make(map[blockKey]int, len(keys))
	for i := range page.Blocks {
		key := blockKey{place: page.Blocks[i].Place, text: page.TextOf(&page.Blocks[i])}
		keys[i] = blockKey{key.place, key.text, seen[key]}
		seen[key]++
	}
	return keys
}

// withBothVerdicts returns a copy of a version in which the other's main blocks are main too, and links within the page
// have no fragments.
func withBothVerdicts(version, other *Version) *layout.Page {
	isMain := map[blockKey]bool{}
	for i, key := range blockKeys(&other.Page) {
		isMain[key] = other.Blocks[i].Main
	}
	page := version.Page
	page.Blocks, page.Links = slices.Clone(page.Blocks), slices.Clone(page.Links)
	for i, key := range blockKeys(&page) {
		page.Blocks[i].Main = page.Blocks[i].Main || isMain[key]
	}
	for i := range page.Links {
		if page.Links[i].URL == page.URL {
			page.Links[i].Fragment = ""
		}
	}
	return &page
}

// trimToCut unmarks the main blocks from the first that either page has only a part of. It reports whether the two agree
// on that block, as far as both have it.
func trimToCut(a, b *layout.Page, aIsCut, bIsCut bool) bool {
	inA, inB := mainBlocks(a), mainBlocks(b)
	aEndsEarly := aIsCut && len(inA) > 0 && len(inA) <= len(inB)
	bEndsEarly := bIsCut && len(inB) > 0 && len(inB) <= len(inA)
	if !aEndsEarly && !bEndsEarly {
		return true
	}
	last := min(len(inA), len(inB)) - 1
	for _, block := range slices.Concat(inA[last:], inB[last:]) {
		block.Main = false
	}
	one, other := a.TextOf(inA[last]), b.TextOf(inB[last])
	return aEndsEarly && strings.HasPrefix(other, one) || bEndsEarly && strings.HasPrefix(one, other)
}

func mainBlocks(page *layout.Page) (blocks []*layout.Block) {
	for i := range page.Blocks {
		if page.Blocks[i].Main {
			blocks = append(blocks, &page.Blocks[i])
		}
	}
	return blocks
}

// minGuessedWords is the fewest words of a block that is only guessed to be main, and is taken to be. A copyright line or a
// timestamp has fewer.
const minGuessedWords = 12

// wordsSurvive reports whether another version has the letters and digits of one's main blocks, in order. No more can be
// asked where only a flat text was stored, by a release that split lines and words in its own way.
func wordsSurvive(version, other *Version) bool {
	rest := lettersOf(other.Text)
	for _, block := range mainBlocks(&version.Page) {
		text := version.TextOf(block)
		if version.Guessed && textutil.Count(text) < minGuessedWords {
			continue
		}
		_, after, found := strings.Cut(rest, lettersOf(text))
		if !found {
			// It lies past the other's cut if what is left of that comes before its end.
			return other.Content.Cut && strings.Contains(lettersOf(version.Text[:block.Text.End]), rest)
		}
		rest = after
	}
	return true
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return r
		}
		return -1
	}, text)
}
