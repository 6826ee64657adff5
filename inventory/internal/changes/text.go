package changes

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
)

// editsKept is how many edits are kept of each end of a page, where its template is. Those between are taken as one.
const editsKept = 16

// TextDiff collects the edits to pages' text.
type TextDiff struct {
	*Comparison
	pages []editedText
	// pagesWith counts the pages that have each edit, by each of its keys.
	pagesWith map[uint64]int
}

// NewTextDiff returns one that has no pages yet.
func (c *Comparison) NewTextDiff() *TextDiff {
	return &TextDiff{Comparison: c, pagesWith: map[uint64]int{}}
}

type editedText struct {
	page  *model.Row
	edits []textEdit
}

// textEdit is a [textdiff.Edit] in brief.
type textEdit struct {
	kind     editKind
	excerpts textdiff.Edit
	// wording has the ways to say it, and keys has their hashes, or 0 for a way that does not apply. Edits on two
	// pages are the same if they share a key.
	wording [editMatches]string
	keys    [editMatches]uint64
	lines   int
}

// editKind sets apart the edits that keep every word. They are easily missed, so a page's other edits do not speak for them.
type editKind int

const (
	reworded editKind = iota
	respaced
	swapped
	editKinds
)

// What two edits can have in common, the most specific first.
const (
	sameContext = iota // the changed words, and those around them
	sameWords
	sameShape // the line, but for its figures
	editMatches
)

// TextDiffers reports whether a page's text can be compared, and has changed or may stand in other cells.
func (c *Comparison) TextDiffers(was, is *model.Row) bool {
	layoutDiffers := was.Blobs.Layout != "" && is.Blobs.Layout != "" && was.Blobs.Layout != is.Blobs.Layout
	return !c.Minimal && was.ContentHash != is.ContentHash &&
		(was.Blobs.Text != is.Blobs.Text || !codec.SameSignature(was.Blobs, is.Blobs) || layoutDiffers)
}

// Add compares a page. It leaves out the edits that other entries report: the H1, and the words of links lost and gained.
func (t *TextDiff) Add(before, after *model.Content, lost, gained []string) {
	limit := min(storeio.TextLimitOf(&t.Before.Crawl.Crawl), storeio.TextLimitOf(&t.After.Crawl.Crawl))
	old := strings.Split(textutil.Truncate(before.Text, int(limit)), "\n")
	updated := strings.Split(textutil.Truncate(after.Text, int(limit)), "\n")
	cut := limit.Cuts(before.Text) || limit.Cuts(after.Text)
	if cut {
		old, updated = textdiff.CommonExtent(old, updated)
	}
	lines := textdiff.Lines(old, updated)
	edits := swapEdits(textdiff.Swaps(tableRows(before), tableRows(after)))
	switch {
	case lines != nil:
		edits = slices.Concat(edits, spaceEdits(lines), briefEdits(ownWords(lines, before.H1, after.H1, lost, gained)))
	case edits != nil:
	case !slices.Equal(old, updated):
		edits = []textEdit{plainEdit("lines changed places")}
	case cut && !codec.SameSignature(before.Blobs, after.Blobs):
		edits = []textEdit{plainEdit("the edit lies near or past the end of the text that is kept")}
	}
	counted := map[uint64]bool{0: true}
	for _, edit := range edits {
		for _, key := range edit.keys {
			if !counted[key] {
				counted[key] = true
				t.pagesWith[key]++
			}
		}
	}
	t.pages = append(t.pages, editedText{after.Row, edits})
}

// ownWords returns the edits to words that no other entry reports.
func ownWords(lines []textdiff.Edit, oldH1, newH1 string, lost, gained []string) []textdiff.Edit {
	lostAnchors, gainedAnchors := newAnchorSet(lost), newAnchorSet(gained)
	onlyAnchors := func(was, is string) bool {
		return len(lost)+len(gained) > 0 && lostAnchors.covers(was) && gainedAnchors.covers(is)
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line textdiff.Edit) bool {
		isH1 := cmp.Or(line.Before, oldH1) == oldH1 && cmp.Or(line.After, newH1) == newH1 && oldH1 != newH1
		return isH1 || line.OnlySpace() || onlyAnchors(line.Before, line.After) || onlyAnchors(textdiff.Changed(line.Before, line.After))
	})
}

func plainEdit(wording string) textEdit {
	edit := textEdit{lines: 1}
	edit.say(sameContext, wording, wording)
	return edit
}

// say has a key apart from the wording, since that may be clipped.
func (e *textEdit) say(match int, wording, key string) {
	e.wording[match] = wording
	e.keys[match] = xxhash.Sum64String(key) + uint64(match)
}

func briefEdits(lines []textdiff.Edit) (edits []textEdit) {
	for i, line := range lines {
		old, updated := textdiff.Changed(line.Before, line.After)
		if i > editsKept && i < len(lines)-editsKept {
			middle := &edits[editsKept]
			middle.keys = [editMatches]uint64{sameWords: middle.keys[sameWords] + xxhash.Sum64String(old+"\n"+updated)}
			middle.lines++
			continue
		}
		head, _ := textdiff.SharedEnds(line.Before, line.After)
		edit := textEdit{lines: 1}
		edit.excerpts = textdiff.Edit{Before: textdiff.Excerpt(line.Before, head), After: textdiff.Excerpt(line.After, head)}
		edit.say(sameWords, textdiff.Describe(old, updated), old+"\n"+updated)
		old, updated = textdiff.InContext(line.Before, line.After, textdiff.ContextWords)
		edit.say(sameContext, textdiff.Describe(old, updated), old+"\n"+updated)
		switch was, is := textdiff.Shape(line.Before), textdiff.Shape(line.After); {
		case was == is && was != "":
			edit.say(sameShape, "each has other figures or dates in "+textdiff.Quote(was), was+"\n"+is)
		case line.Before == "" && is != "", line.After == "" && was != "":
			edit.say(sameShape, textdiff.Describe(was, is), was+"\n"+is)
		}
		edits = append(edits, edit)
	}
	return edits
}

// anchorSet is some anchors, and their distinct lengths from the longest down.
type anchorSet struct {
	has     map[string]bool
	lengths []int
}

func newAnchorSet(anchors []string) anchorSet {
	set := anchorSet{has: make(map[string]bool, len(anchors))}
	for _, anchor := range anchors {
		if anchor != "" {
			set.has[anchor] = true
			set.lengths = append(set.lengths, len(anchor))
		}
	}
	slices.SortFunc(set.lengths, func(a, b int) int { return b - a })
	set.lengths = slices.Compact(set.lengths)
	return set
}

// covers reports whether a text has no words but those of the anchors.
func (a anchorSet) covers(text string) bool {
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		if i := slices.IndexFunc(a.lengths, func(n int) bool { return n <= len(text) && a.has[text[:n]] }); i >= 0 {
			size = a.lengths[i]
		} else if textutil.Count(text[:size]) > 0 {
			return false
		}
		text = text[size:]
	}
	return true
}

func landmarkText(page *model.Content) string {
	span := page.Landmark()
	return page.Text[span.Start:span.End]
}

func keepsItsText(page, other *model.Content) bool {
	kept := 0
	for block := range strings.SplitSeq(landmarkText(page), "\n") {
		if strings.Contains(other.Text, block) {
			kept += len(block)
		}
	}
	return 4*kept > 3*len(landmarkText(page))
}

// NotFoundWordings returns how a page said that it was not found, if it started or stopped saying so. One is empty at least.
func NotFoundWordings(before, after *model.Content) (was, is string) {
	was = pagekind.NotFoundIn(before.Page, landmarkText(before))
	is = pagekind.NotFoundIn(after.Page, landmarkText(after))
	if (was == "") == (is == "") || is != "" && keepsItsText(before, after) || was != "" && keepsItsText(after, before) {
		return "", ""
	}
	return strings.Clone(was), strings.Clone(is)
}

// sharedText is an edit to the text of some pages, by what they have in common.
type sharedText struct {
	match  int
	byPage map[*model.Row]*textEdit
}

// commonest returns the likeness that most pages share with an edit, and whether enough do.
func (t *TextDiff) commonest(edit *textEdit) (best int, shared bool) {
	for match, key := range edit.keys {
		if t.pagesWith[key] > t.pagesWith[edit.keys[best]] && (match != sameShape || t.pagesWith[key] >= MinSharedFigures) {
			best = match
		}
	}
	return best, t.pagesWith[edit.keys[best]] >= MinShared
}

// Group visits the edits that pages share, and the rest of each page's, with an excerpt for each later page. It leaves
// out those that only the churned pages of listings have.
func (t *TextDiff) Group(churned PageSet, visit func(summary string, excerpts map[*model.Row]textdiff.Edit)) {
	var shared []*SharedEdit[sharedText]
	byKey := map[uint64]*SharedEdit[sharedText]{}
	for _, text := range t.pages {
		var own [editKinds][]*textEdit
		for i := range text.edits {
			edit := &text.edits[i]
			match, isShared := t.commonest(edit)
			if !isShared {
				own[edit.kind] = append(own[edit.kind], edit)
				continue
			}
			key := edit.keys[match]
			if byKey[key] == nil {
				byKey[key] = &SharedEdit[sharedText]{Edit: sharedText{match, map[*model.Row]*textEdit{}}}
				shared = append(shared, byKey[key])
			}
			if group := byKey[key]; group.Edit.byPage[text.page] == nil {
				group.Edit.byPage[text.page] = edit
				group.Pages = append(group.Pages, text.page)
			}
		}
		for _, edits := range own {
			if edits != nil && !churned[text.page] {
				visit(summarise(edits, sameContext), map[*model.Row]textdiff.Edit{text.page: edits[0].excerpts})
			}
		}
	}
	shared = slices.DeleteFunc(shared, func(group *SharedEdit[sharedText]) bool {
		return !slices.ContainsFunc(group.Pages, func(page *model.Row) bool { return !churned[page] })
	})
	for _, bundle := range bundleEdits(shared) {
		visit(describeBundle(bundle.edits))
	}
}

func describeBundle(edits []*SharedEdit[sharedText]) (string, map[*model.Row]textdiff.Edit) {
	var samples []*textEdit
	excerpts := map[*model.Row]textdiff.Edit{}
	for _, shared := range edits {
		samples = append(samples, shared.Edit.byPage[shared.Pages[0]])
		for page, edit := range shared.Edit.byPage {
			if _, ok := excerpts[page]; !ok {
				excerpts[page] = edit.excerpts
			}
		}
	}
	match := edits[0].Edit.match
	if len(excerpts) == 1 {
		match = sameContext
	}
	return summarise(samples, match), excerpts
}

func summarise(edits []*textEdit, match int) string {
	more := -1
	for _, edit := range edits {
		more += edit.lines
	}
	return edits[0].wording[match] + OtherEdits(more)
}

// OtherEdits ends a summary that leaves out so many.
func OtherEdits(more int) string {
	if more <= 0 {
		return ""
	}
	return " (and " + textutil.Plural(more, "other edit") + ")"
}
