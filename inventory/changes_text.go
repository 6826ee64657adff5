package inventory

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/words"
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
	page  int
	edits []textEdit
}

// textEdit is a [lineEdit] in brief. Edits on two pages are the same if they have the same words, or else if
// their lines have the same shape and only figures changed; shape is 0 for any other.
type textEdit struct {
	excerpts     lineEdit
	says         string
	words, shape uint64
	lines        int
}

func (c *comparison) textDiffers(pair pagePair) bool {
	was, is := c.records(pair)
	return !c.before.isMinimal() && !c.after.isMinimal() && was.ContentHash != is.ContentHash &&
		(was.Blobs.Text != is.Blobs.Text || was.Blobs.Signature != is.Blobs.Signature)
}

// compare leaves out the edits that other entries tell of: the H1, and the words of links lost and gained.
func (t *textChanges) compare(before, after *content, lost, gained []string) {
	limit := min(t.before.textLimit(), t.after.textLimit())
	old, updated := strings.Split(words.Truncate(before.text, limit), "\n"), strings.Split(words.Truncate(after.text, limit), "\n")
	cut := max(len(before.text), len(after.text)) > limit-utf8.UTFMax
	if cut {
		old, updated = commonExtent(old, updated)
	}
	lines := diffLines(old, updated)
	var edits []textEdit
	switch {
	case lines != nil:
		edits = briefEdits(slices.DeleteFunc(lines, func(line lineEdit) bool {
			was, is := changedPart(line.before, line.after)
			isH1 := (line.before == "" || line.before == before.H1) && (line.after == "" || line.after == after.H1) && before.H1 != after.H1
			return isH1 || len(lost)+len(gained) > 0 && onlyAnchors(was, lost) && onlyAnchors(is, gained)
		}))
	case !slices.Equal(old, updated):
		edits = []textEdit{plainEdit("lines changed places")}
	case cut && before.Blobs.Signature != after.Blobs.Signature:
		edits = []textEdit{plainEdit("the edit lies near or past the end of the text that is kept")}
	}
	t.add(after.index, edits)
}

func (s *comparedSide) textLimit() int {
	if s.options.MaxTextBytes == sitewalk.NoLimit {
		return math.MaxInt
	}
	return s.options.MaxTextBytes
}

// onlyAnchors reports whether a text has no words but those of some anchors.
func onlyAnchors(text string, anchors []string) bool {
	if slices.Contains(anchors, text) {
		return true
	}
	for _, anchor := range anchors {
		if anchor != "" {
			text = strings.Replace(text, anchor, " ", 1)
		}
	}
	return words.Count(text) == 0
}

func plainEdit(says string) textEdit {
	return textEdit{says: says, words: xxhash.Sum64String(says), lines: 1}
}

func briefEdits(lines []lineEdit) (edits []textEdit) {
	for i, line := range lines {
		old, updated := changedPart(line.before, line.after)
		hash := xxhash.Sum64String(old + "\n" + updated)
		if i > editsKept && i < len(lines)-editsKept {
			middle := &edits[editsKept]
			middle.words, middle.shape, middle.lines = middle.words+hash, 0, middle.lines+1
			continue
		}
		head, _ := sharedEnds(line.before, line.after)
		edit := textEdit{excerpts: lineEdit{excerptAt(line.before, head), excerptAt(line.after, head)}, says: describeEdit(old, updated), words: hash, lines: 1}
		if was, is := lineShape(line.before), lineShape(line.after); was == is && was != "" || line.before == "" && is != "" || line.after == "" && was != "" {
			edit.shape = xxhash.Sum64String("\n" + was + "\n" + is)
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

func (t *textChanges) add(page int, edits []textEdit) {
	if t.sharers == nil {
		t.sharers = map[uint64]int{}
	}
	counted := map[uint64]bool{0: true}
	for _, edit := range edits {
		for _, key := range []uint64{edit.words, edit.shape} {
			if !counted[key] {
				counted[key] = true
				t.sharers[key]++
			}
		}
	}
	t.pages = append(t.pages, editedText{page, edits})
}

// enterAll makes an entry of the edits that pages share, and then of the rest of each page's.
func (t *textChanges) enterAll() {
	var shared []*sharedEdit[map[int]*textEdit]
	byKey := map[uint64]*sharedEdit[map[int]*textEdit]{}
	for _, text := range t.pages {
		var own []*textEdit
		for i := range text.edits {
			edit, key := &text.edits[i], text.edits[i].words
			if t.sharers[edit.shape] > t.sharers[key] {
				key = edit.shape
			}
			if t.sharers[key] < sameChangeFrom {
				own = append(own, edit)
				continue
			}
			if byKey[key] == nil {
				byKey[key] = &sharedEdit[map[int]*textEdit]{edit: map[int]*textEdit{}, exempt: noPartner}
				shared = append(shared, byKey[key])
			}
			if group := byKey[key]; group.edit[text.page] == nil {
				group.edit[text.page], group.pages = edit, append(group.pages, text.page)
			}
		}
		if own != nil {
			t.enterText(own, []changeSubject{t.excerpted(text.page, own[0])}, own[0].says)
		}
	}
	for _, bundle := range bundleEdits(shared) {
		t.enterBundle(bundle)
	}
}

func (t *textChanges) enterBundle(bundle *editBundle[map[int]*textEdit]) {
	var samples []*textEdit
	for _, shared := range bundle.edits {
		samples = append(samples, shared.edit[shared.pages[0]])
	}
	var subjects []changeSubject
	says := samples[0].says
	for _, page := range bundle.pages() {
		i := slices.IndexFunc(bundle.edits, func(shared *sharedEdit[map[int]*textEdit]) bool { return shared.edit[page] != nil })
		edit := bundle.edits[i].edit[page]
		if subjects = append(subjects, t.excerpted(page, edit)); i == 0 && edit.words != samples[0].words {
			says = "as on " + t.short(t.after.pages[bundle.edits[0].pages[0]].URL) + ", where " + describeEdit(samples[0].excerpts.before, samples[0].excerpts.after)
		}
	}
	t.enterText(samples, subjects, says)
}

func (t *textChanges) excerpted(page int, edit *textEdit) changeSubject {
	return t.subject(t.pairAt(page), edit.excerpts.before, edit.excerpts.after)
}

func (t *textChanges) enterText(edits []*textEdit, subjects []changeSubject, says string) {
	more := -1
	for _, edit := range edits {
		more += edit.lines
	}
	if more > 0 {
		says += fmt.Sprintf(" (and %s)", words.Plural(more, "other edit"))
	}
	t.enter(changeHead{kind: ChangeText, tier: tierDetail, says: "changed text: " + says}, subjects, nil)
}
