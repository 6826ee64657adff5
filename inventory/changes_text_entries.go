package inventory

import (
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// sharedText is an edit to the text of some pages, by what they have in common.
type sharedText struct {
	likeness int
	byPage   map[*model.Row]*textEdit
}

// commonest returns the likeness that most pages share with an edit, and whether enough do.
func (t *textChanges) commonest(edit *textEdit) (best int, shared bool) {
	for likeness, key := range edit.keys {
		if t.sharers[key] > t.sharers[edit.keys[best]] && (likeness != sameShape || t.sharers[key] >= sameFiguresFrom) {
			best = likeness
		}
	}
	return best, t.sharers[edit.keys[best]] >= sameChangeFrom
}

// enterAll makes an entry of the edits that pages share, and then of the rest of each page's. It leaves out those
// that only the churned pages of listings have.
func (t *textChanges) enterAll(churned map[*model.Row]bool) {
	var shared []*sharedEdit[sharedText]
	byKey := map[uint64]*sharedEdit[sharedText]{}
	for _, text := range t.pages {
		var own []*textEdit
		for i := range text.edits {
			edit := &text.edits[i]
			likeness, isShared := t.commonest(edit)
			if !isShared {
				own = append(own, edit)
				continue
			}
			key := edit.keys[likeness]
			if byKey[key] == nil {
				byKey[key] = &sharedEdit[sharedText]{edit: sharedText{likeness, map[*model.Row]*textEdit{}}}
				shared = append(shared, byKey[key])
			}
			if group := byKey[key]; group.edit.byPage[text.page] == nil {
				group.edit.byPage[text.page], group.pages = edit, append(group.pages, text.page)
			}
		}
		if own != nil && !churned[text.page] {
			t.enterText(own, []changeSubject{t.excerpted(text.page, own[0])}, sameContext)
		}
	}
	shared = slices.DeleteFunc(shared, func(group *sharedEdit[sharedText]) bool {
		return !slices.ContainsFunc(group.pages, func(page *model.Row) bool { return !churned[page] })
	})
	for _, bundle := range bundleEdits(shared) {
		t.enterBundle(bundle)
	}
}

func (t *textChanges) enterBundle(bundle *editBundle[sharedText]) {
	var samples []*textEdit
	for _, shared := range bundle.edits {
		samples = append(samples, shared.edit.byPage[shared.pages[0]])
	}
	var subjects []changeSubject
	for _, page := range bundle.pages() {
		i := slices.IndexFunc(bundle.edits, func(shared *sharedEdit[sharedText]) bool { return shared.edit.byPage[page] != nil })
		subjects = append(subjects, t.excerpted(page, bundle.edits[i].edit.byPage[page]))
	}
	likeness := bundle.edits[0].edit.likeness
	if len(subjects) == 1 {
		likeness = sameContext
	}
	t.enterText(samples, subjects, likeness)
}

func (t *textChanges) excerpted(page *model.Row, edit *textEdit) changeSubject {
	return t.subject(t.pairAt(page), edit.excerpts.before, edit.excerpts.after)
}

func (t *textChanges) enterText(edits []*textEdit, subjects []changeSubject, likeness int) {
	more := -1
	for _, edit := range edits {
		more += edit.lines
	}
	says := "changed text: " + edits[0].says[likeness] + otherEdits(more)
	t.enter(changeHead{kind: ChangeText, tier: tierDetail, says: says}, subjects, nil)
}

func otherEdits(more int) string {
	if more <= 0 {
		return ""
	}
	return fmt.Sprintf(" (and %s)", textutil.Plural(more, "other edit"))
}
