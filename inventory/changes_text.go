package inventory

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	// editsKept is how many edits are kept of each end of a page, where its template is. Those between are
	// taken as one.
	editsKept = 16
	// changeExcerptBytes bounds an excerpt, and changeLeadBytes is how much of it comes before the edit.
	changeExcerptBytes, changeLeadBytes = 160, 40
)

// textChanges collects the edits to pages' text.
type textChanges struct {
	*comparison
	pages []editedText
	// sharers counts the pages that have each edit, by each of its keys.
	sharers map[uint64]int
}

type editedText struct {
	page  *model.Row
	edits []textEdit
}

// textEdit is a [lineEdit] in brief.
type textEdit struct {
	excerpts lineEdit
	// says has the ways to say it, and keys has their hashes, or 0 for a way that does not apply. Edits on two
	// pages are the same if they share a key.
	says  [editLikenesses]string
	keys  [editLikenesses]uint64
	lines int
}

// What two edits can have in common, the most telling first.
const (
	sameContext = iota // the changed words, and those around them
	sameWords
	sameShape // the line, but for its figures
	editLikenesses
)

func (c *comparison) textDiffers(pair pagePair) bool {
	was, is := pair.before, pair.after
	return !c.keptLittle() && was.ContentHash != is.ContentHash &&
		(was.Blobs.Text != is.Blobs.Text || was.Blobs.Signature != is.Blobs.Signature)
}

// compare leaves out the edits that other entries tell of: the H1, and the words of links lost and gained.
func (t *textChanges) compare(before, after *model.Content, lost, gained []string) {
	limit := min(storeio.TextLimitOf(&t.before.Crawl.Crawl), storeio.TextLimitOf(&t.after.Crawl.Crawl))
	old := strings.Split(textutil.Truncate(before.Text, int(limit)), "\n")
	updated := strings.Split(textutil.Truncate(after.Text, int(limit)), "\n")
	cut := limit.Cuts(before.Text) || limit.Cuts(after.Text)
	if cut {
		old, updated = commonExtent(old, updated)
	}
	lines := diffLines(old, updated)
	var edits []textEdit
	switch {
	case lines != nil:
		lostAnchors, gainedAnchors := newAnchorSet(lost), newAnchorSet(gained)
		onlyAnchors := func(was, is string) bool { return lostAnchors.covers(was) && gainedAnchors.covers(is) }
		edits = briefEdits(slices.DeleteFunc(lines, func(line lineEdit) bool {
			isH1 := (line.before == "" || line.before == before.H1) && (line.after == "" || line.after == after.H1) && before.H1 != after.H1
			return isH1 || len(lost)+len(gained) > 0 && (onlyAnchors(line.before, line.after) || onlyAnchors(changedPart(line.before, line.after)))
		}))
	case !slices.Equal(old, updated):
		edits = []textEdit{plainEdit("lines changed places")}
	case cut && before.Blobs.Signature != after.Blobs.Signature:
		edits = []textEdit{plainEdit("the edit lies near or past the end of the text that is kept")}
	}
	t.add(after.Row, edits)
}

// findCutPages lists the pages that were served differently, and whose text goes on past what a crawl kept.
func (c *comparison) findCutPages(ctx context.Context) error {
	earlier, later := splitPairs(slices.DeleteFunc(slices.Clone(c.pairs), func(pair pagePair) bool {
		return pair.before.ContentHash == pair.after.ContentHash
	}))
	wasCut, err := c.before.CutAmong(ctx, earlier)
	if err != nil {
		return err
	}
	cut, err := c.after.CutAmong(ctx, later)
	for _, page := range wasCut {
		cut = append(cut, c.before.partner[page])
	}
	slices.SortFunc(cut, byURL)
	c.partlyCompared = slices.Compact(cut)
	return err
}

func plainEdit(says string) textEdit {
	edit := textEdit{lines: 1}
	edit.say(sameContext, says, says)
	return edit
}

// say takes the key apart from the wording, which may be clipped.
func (e *textEdit) say(likeness int, says, key string) {
	e.says[likeness], e.keys[likeness] = says, xxhash.Sum64String(key)+uint64(likeness)
}

func briefEdits(lines []lineEdit) (edits []textEdit) {
	for i, line := range lines {
		old, updated := changedPart(line.before, line.after)
		if i > editsKept && i < len(lines)-editsKept {
			middle := &edits[editsKept]
			middle.keys = [editLikenesses]uint64{sameWords: middle.keys[sameWords] + xxhash.Sum64String(old+"\n"+updated)}
			middle.lines++
			continue
		}
		head, _ := sharedEnds(line.before, line.after)
		edit := textEdit{excerpts: lineEdit{excerptAt(line.before, head), excerptAt(line.after, head)}, lines: 1}
		edit.say(sameWords, describeEdit(old, updated), old+"\n"+updated)
		old, updated = changedInContext(line.before, line.after, editContextWords)
		edit.say(sameContext, describeEdit(old, updated), old+"\n"+updated)
		switch was, is := lineShape(line.before), lineShape(line.after); {
		case was == is && was != "":
			edit.say(sameShape, "each has other figures or dates in "+quoteChanged(was), was+"\n"+is)
		case line.before == "" && is != "", line.after == "" && was != "":
			edit.say(sameShape, describeEdit(was, is), was+"\n"+is)
		}
		edits = append(edits, edit)
	}
	return edits
}

// excerptAt returns the part of a line around a byte.
func excerptAt(line string, at int) string {
	if at <= changeLeadBytes || len(line) <= changeExcerptBytes {
		return clipChanged(line, changeExcerptBytes)
	}
	from := at - changeLeadBytes
	for splitsWord(line, from) {
		from++
	}
	return "…" + clipChanged(line[from:], changeExcerptBytes)
}

func (t *textChanges) add(page *model.Row, edits []textEdit) {
	if t.sharers == nil {
		t.sharers = map[uint64]int{}
	}
	counted := map[uint64]bool{0: true}
	for _, edit := range edits {
		for _, key := range edit.keys {
			if !counted[key] {
				counted[key] = true
				t.sharers[key]++
			}
		}
	}
	t.pages = append(t.pages, editedText{page, edits})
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
			set.has[anchor], set.lengths = true, append(set.lengths, len(anchor))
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
