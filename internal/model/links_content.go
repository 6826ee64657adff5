package model

import (
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// markContent tells a page's own links from its template's. Many sites mark no landmarks, so a link is also the
// template's if most pages of the site have it or, outside any landmark, most of its language or of its folder.
func (t *LinkTable) markContent(s *Site) {
	onSite := t.countForms(s.PageIDs())
	own := make([]bool, len(t.Forms))
	for i := range t.Forms {
		own[i] = t.Forms[i].mayBeContent() && PrevalenceOf(onSite[int32(i)], len(s.Pages)) < Dominant
	}
	type groupKey struct{ language, folder string }
	groups := map[groupKey][]int{}
	for page, uses := range t.ByPage {
		for i := range uses {
			uses[i].InContent = own[uses[i].Form]
		}
		language := s.Pages[page].Language
		for _, key := range []groupKey{{language, ""}, {language, urls.Folder(s.Pages[page].URL)}} {
			groups[key] = append(groups[key], page)
		}
	}
	for _, pages := range groups {
		t.unmarkShared(pages)
	}
}

func (t *LinkTable) unmarkShared(pages []int) {
	counts := t.countForms(pages)
	for _, page := range pages {
		for i, use := range t.ByPage[page] {
			if use.InContent && t.Forms[use.Form].Region == "" && PrevalenceOf(counts[use.Form], len(pages)) == Dominant {
				t.ByPage[page][i].InContent = false
			}
		}
	}
}

// countForms returns how many of some pages have each form.
func (t *LinkTable) countForms(pages []int) map[int32]int {
	counts := map[int32]int{}
	for _, page := range pages {
		for _, use := range t.ByPage[page] {
			counts[use.Form]++
		}
	}
	return counts
}

func (f *LinkForm) mayBeContent() bool {
	return (f.Region == "" || f.Region == storage.RegionMain) && f.Kind != storage.LinkRefresh && !f.IsStep()
}

// IsStep reports whether a link goes through a series, as "Next" or "2" does, or to another version of its page.
func (f *LinkForm) IsStep() bool {
	for rel := range strings.FieldsSeq(f.Rel) {
		if rel == "next" || rel == "prev" || rel == "alternate" {
			return true
		}
	}
	const longest = 24
	if f.Anchor == "" || len(f.Anchor) > longest || textutil.IsStockPhrase(f.Anchor) {
		return false
	}
	switch strings.ToLower(strings.TrimFunc(f.Anchor, func(r rune) bool { return !unicode.IsLetter(r) })) {
	case "": // Arrows, or the number of a page; a longer number is a year or a name.
		return len(strings.TrimFunc(f.Anchor, func(r rune) bool { return !unicode.IsDigit(r) })) <= 2
	case "next", "prev", "previous", "up", "back", "first", "last", "older", "newer", "page", "next page", "previous page",
		"next post", "previous post", "older posts", "newer posts", "weiter", "zurück", "suivant", "précédent",
		"siguiente", "anterior", "次へ", "前へ", "下一页", "上一页":
		return !f.HasFragment
	}
	return false
}
