package suggest

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
)

// anchorNames names pages by the words of links to them. A site may have as many such names as links, and its sentences
// use few of them, so a name is made only when it is asked for.
type anchorNames struct {
	*Finder
	nameIn func(anchor string) string
	// uses has those of each language in order of key, and then of their first appearance.
	uses map[string][]anchorUse
}

// anchorUse is the links of one form in the content of one language.
type anchorUse struct {
	// key is the hash of the [nameKey] of their anchor.
	key         uint64
	form, pages int32
}

func newAnchorNames(f *Finder, nameIn func(string) string) *anchorNames {
	a := &anchorNames{Finder: f, nameIn: nameIn, uses: map[string][]anchorUse{}}
	counts := make([]int32, f.links.Len())
	for language, pages := range lists.GroupBy(f.pages, func(page *Page) string { return page.language }) {
		forms := a.countForms(pages, counts)
		uses := lists.Map(forms, func(form int32) anchorUse {
			use := anchorUse{xxhash.Sum64String(a.keyOf(form)), form, counts[form]}
			counts[form] = 0
			return use
		})
		slices.SortStableFunc(uses, func(a, b anchorUse) int { return cmp.Compare(a.key, b.key) })
		a.uses[language] = uses
	}
	return a
}

// countForms counts on how many of some pages each form is in the content, and returns those forms as they first appear.
func (a *anchorNames) countForms(pages []*Page, counts []int32) (forms []int32) {
	for _, page := range pages {
		for link := range a.links.On(page.Row) {
			if !link.InContent || !page.isOriginal {
				continue
			}
			if counts[link.Form] == 0 {
				forms = append(forms, link.Form)
			}
			counts[link.Form]++
		}
	}
	return forms
}

func (a *anchorNames) keyOf(form int32) string { return nameKey(a.nameIn(a.links.Form(form).Anchor)) }

// usesOf returns those that have a name's key.
func (a *anchorNames) usesOf(name nameInLanguage) []anchorUse {
	uses, key := a.uses[name.language], xxhash.Sum64String(name.key)
	first, _ := slices.BinarySearchFunc(uses, key, func(use anchorUse, key uint64) int { return cmp.Compare(use.key, key) })
	return leading(uses[first:], key)
}

// leading returns the uses at the start of some that have a key.
func leading(uses []anchorUse, key uint64) []anchorUse {
	if end := slices.IndexFunc(uses, func(use anchorUse) bool { return use.key != key }); end >= 0 {
		return uses[:end]
	}
	return uses
}

// eachBeside visits the name of every key that no title has.
func (a *anchorNames) eachBeside(titles map[nameInLanguage]*pageName, visit func(*pageName)) {
	skipped := map[*anchorUse]bool{}
	for key := range titles {
		if uses := a.usesOf(key); len(uses) > 0 {
			skipped[&uses[0]] = true
		}
	}
	for language, rest := range a.uses {
		for len(rest) > 0 {
			uses := leading(rest, rest[0].key)
			rest = rest[len(uses):]
			if skipped[&uses[0]] {
				continue
			}
			if name := a.name(language, uses); name != nil {
				visit(name)
			}
		}
	}
}

// name returns the name that the first suitable one of some uses gives its target, or nil.
func (a *anchorNames) name(language string, uses []anchorUse) *pageName {
	for _, use := range uses {
		form := a.links.Form(use.form)
		target := a.Page(form.Target)
		if target == nil || form.HasFragment || target.language != language || textutil.IsStockPhrase(form.Anchor) {
			continue
		}
		text := a.nameIn(form.Anchor)
		if shape := shapeOf(language, text); shape != shapeNone {
			name := &pageName{text: text, page: target.preferred, origin: namedByAnchor, shape: shape}
			a.vote(name, uses)
			return name
		}
	}
	return nil
}

// vote counts where a name leads when it is a link.
func (a *anchorNames) vote(name *pageName, uses []anchorUse) {
	for _, use := range uses {
		if name.page.sameAs(a.Page(a.links.Form(use.form).Target)) {
			name.votes += int(use.pages)
		} else {
			name.otherVotes += int(use.pages)
		}
	}
}
