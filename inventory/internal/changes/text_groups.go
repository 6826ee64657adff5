package changes

import (
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
)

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

// TextChange is some edits that the same pages have.
type TextChange struct {
	// Summary says the first, and counts the others.
	Summary string
	// Excerpts has one for each later page.
	Excerpts map[*model.Row]textdiff.Edit
}

// Group returns the edits that pages share, and the rest of each page's. It leaves out those that only the churned pages
// of listings have.
func (t *TextDiff) Group(churned PageSet) (groups []TextChange) {
	var shared []*SharedEdit[sharedText]
	byKey := map[uint64]*SharedEdit[sharedText]{}
	for _, text := range t.pages {
		var own []*textEdit
		for i := range text.edits {
			edit := &text.edits[i]
			match, isShared := t.commonest(edit)
			if !isShared {
				own = append(own, edit)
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
		if own != nil && !churned[text.page] {
			groups = append(groups, TextChange{summarise(own, sameContext), map[*model.Row]textdiff.Edit{text.page: own[0].excerpts}})
		}
	}
	shared = slices.DeleteFunc(shared, func(group *SharedEdit[sharedText]) bool {
		return !slices.ContainsFunc(group.Pages, func(page *model.Row) bool { return !churned[page] })
	})
	for _, bundle := range bundleEdits(shared) {
		groups = append(groups, bundleChange(bundle.edits))
	}
	return groups
}

func bundleChange(edits []*SharedEdit[sharedText]) TextChange {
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
	return TextChange{summarise(samples, match), excerpts}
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
	return fmt.Sprintf(" (and %s)", textutil.Plural(more, "other edit"))
}
