package model

import (
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// markContent tells a page's own links from its template's. Many sites mark no landmarks, so a link is also boilerplate
// if it is [Dominant] on the site or, outside any landmark, among the pages of its language or of its folder.
func (t *LinkTable) markContent(s *Site) {
	type groupKey struct{ language, folder string }
	groups := map[groupKey][]*Row{}
	for _, page := range s.Pages {
		for _, key := range []groupKey{{page.Language, ""}, {page.Language, urls.Folder(page.URL)}} {
			groups[key] = append(groups[key], page)
		}
	}
	t.unmarkDominant(s.Pages, true)
	for _, pages := range groups {
		t.unmarkDominant(pages, false)
	}
}

func (t *LinkTable) unmarkDominant(pages []*Row, inLandmarks bool) {
	counts := map[int32]int{}
	for _, page := range pages {
		for use, form := range t.On(page) {
			if form.mayBeContent && (inLandmarks || form.Region == "") {
				counts[use.Form]++
			}
		}
	}
	for _, page := range pages {
		for i, use := range t.uses[page.PageID] {
			if use.InContent && PrevalenceOf(counts[use.Form], len(pages)) == Dominant {
				t.uses[page.PageID][i].InContent = false
			}
		}
	}
}

func (f *LinkKey) outsideNavigation() bool {
	return (f.Region == "" || f.Region == storage.RegionMain) && f.Kind != storage.LinkRefresh && !f.IsStep()
}

// IsStep reports whether a link goes through a series, as "Next" or "2" does, or to another version of its page.
func (f *LinkKey) IsStep() bool {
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
