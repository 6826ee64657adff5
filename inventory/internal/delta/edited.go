package delta

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aligned"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
)

// isEdited reports whether the site changed a page's title or its main content.
func isEdited(was, is *Version) bool { return was.Row.Title != is.Row.Title || isMainEdited(was, is) }

// isMainEdited reports whether the site changed a block that is main content in either version. The Markdown can differ
// without that: when a verdict on a block moves, an id is generated anew, or the text is cut at another place.
func isMainEdited(was, is *Version) bool {
	switch {
	case was.Content.Markdown == is.Content.Markdown && was.Content.Title == is.Content.Title:
		return false
	case was.Guessed || is.Guessed:
		return !linesSurvive(was, is) || !linesSurvive(is, was)
	}
	a, b := withBothVerdicts(was, is)
	dropGenerated(a)
	dropGenerated(b)
	return !trimToCut(a, b, was.Content.Cut, is.Content.Cut) || content.Write(a).Markdown != content.Write(b).Markdown
}

// withBothVerdicts returns copies of two versions in which each block that both have is main if it is in either. Blocks are
// paired by their text, first with those in the same place and then with any that are left.
func withBothVerdicts(was, is *Version) (a, b *layout.Page) {
	a, b = new(was.Page), new(is.Page)
	a.Blocks, b.Blocks = slices.Clone(a.Blocks), slices.Clone(b.Blocks)
	paired := map[*layout.Block]bool{}
	for _, byPlace := range []bool{true, false} {
		inB := unpairedBlocks(b, paired, byPlace)
		for key, blocks := range unpairedBlocks(a, paired, byPlace) {
			for i := range min(len(blocks), len(inB[key])) {
				one, other := blocks[i], inB[key][i]
				one.Main = one.Main || other.Main
				other.Main = one.Main
				paired[one], paired[other] = true, true
			}
		}
	}
	return a, b
}

type blockKey struct {
	text  string
	place uint16
}

func unpairedBlocks(page *layout.Page, paired map[*layout.Block]bool, byPlace bool) map[blockKey][]*layout.Block {
	blocks := map[blockKey][]*layout.Block{}
	for i := range page.Blocks {
		block := &page.Blocks[i]
		key := blockKey{text: page.TextOf(block)}
		if byPlace {
			key.place = block.Place
		}
		if !paired[block] {
			blocks[key] = append(blocks[key], block)
		}
	}
	return blocks
}

// dropGenerated takes out what sites choose anew for each response: the ids that links within the page lead to, and
// which of several hosts serves a picture.
func dropGenerated(page *layout.Page) {
	page.Links, page.Images = slices.Clone(page.Links), slices.Clone(page.Images)
	for i, link := range page.Links {
		if link.URL == page.URL {
			page.Links[i].Fragment = ""
		}
	}
	for i, image := range page.Images {
		page.Images[i].URL = urls.Origin(page.URL) + urls.RequestURI(image.URL)
		if strings.HasPrefix(image.Link, page.URL+"#") {
			page.Images[i].Link = page.URL
		}
	}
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

// linesSurvive reports whether another version has the lines of one's main blocks, in order. No more can be asked where
// only a flat text was stored, by a release that spaced it in its own way.
func linesSurvive(version, other *Version) bool {
	var rest []string
	for i := range other.Blocks {
		rest = append(rest, bareLines(&other.Page, &other.Blocks[i])...)
	}
	for _, block := range mainBlocks(&version.Page) {
		if version.Guessed && textutil.Count(version.TextOf(block)) < minGuessedWords {
			continue
		}
		for _, line := range bareLines(&version.Page, block) {
			at := slices.Index(rest, line)
			if at < 0 {
				reachesOwnCut := version.Content.Cut && block.Text.End == len(version.Text)
				return reachesOwnCut || other.Content.Cut && runsOutBy(rest, version.Text[:block.Text.End])
			}
			rest = rest[at+1:]
		}
	}
	return true
}

// runsOutBy reports whether the last lines of a cut text all lie within the start of another.
func runsOutBy(lines []string, start string) bool {
	return strings.Contains(aligned.Bare(start), strings.Join(lines, ""))
}

// bareLines takes a block of code for one line, as a flat text has it.
func bareLines(page *layout.Page, block *layout.Block) []string {
	lines := []string{page.TextOf(block)}
	if block.Kind != layout.Code {
		lines = strings.Split(lines[0], "\n")
	}
	return slices.DeleteFunc(lists.Map(lines, aligned.Bare), func(line string) bool { return line == "" })
}
