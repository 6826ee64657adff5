package inventory

import (
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// menuPages is the fewest pages that must share a link for it to be taken for a template's.
const menuPages = 4

// markContent tells a page's own links from its template's. Many sites mark no landmarks, so a link is also the
// template's if most pages of the site have it or, outside any landmark, most of its language or of its folder.
func (t *linkTable) markContent(s *snapshot) {
	onSite, own := t.countForms(s.all()), make([]bool, len(t.forms))
	for i := range t.forms {
		own[i] = t.forms[i].mayBeContent() && !onMostPages(onSite[int32(i)], len(s.pages))
	}
	type family struct{ language, folder string }
	families := map[family][]int{}
	for page, rows := range t.rows {
		for i := range rows {
			rows[i].content = own[rows[i].form]
		}
		language := s.pages[page].Language
		for _, key := range []family{{language, ""}, {language, urls.Folder(s.pages[page].URL)}} {
			families[key] = append(families[key], page)
		}
	}
	for _, pages := range families {
		t.unmarkShared(pages)
	}
}

func (t *linkTable) unmarkShared(pages []int) {
	if len(pages) < menuPages {
		return
	}
	counts := t.countForms(pages)
	for _, page := range pages {
		for i, row := range t.rows[page] {
			if row.content && t.forms[row.form].region == "" && onMostPages(counts[row.form], len(pages)) {
				t.rows[page][i].content = false
			}
		}
	}
}

func onMostPages(count, pages int) bool { return count >= menuPages && 2*count > pages }

// countForms returns how many of some pages have each form.
func (t *linkTable) countForms(pages []int) map[int32]int {
	counts := map[int32]int{}
	for _, page := range pages {
		for _, row := range t.rows[page] {
			counts[row.form]++
		}
	}
	return counts
}

func (f *linkForm) mayBeContent() bool {
	return (f.region == "" || f.region == storage.RegionMain) && f.kind != storage.LinkRefresh && !f.isStep()
}

// isStep reports whether a link goes through a series, as "Next" or "2" does, or to another version of its page.
func (f *linkForm) isStep() bool {
	for rel := range strings.FieldsSeq(f.rel) {
		if rel == "next" || rel == "prev" || rel == "alternate" {
			return true
		}
	}
	const longest = 24
	if f.anchor == "" || len(f.anchor) > longest || textutil.IsStockPhrase(f.anchor) {
		return false
	}
	switch strings.ToLower(strings.TrimFunc(f.anchor, func(r rune) bool { return !unicode.IsLetter(r) })) {
	case "": // Arrows, or the number of a page; a longer number is a year or a name.
		return len(strings.TrimFunc(f.anchor, func(r rune) bool { return !unicode.IsDigit(r) })) <= 2
	case "next", "prev", "previous", "up", "back", "first", "last", "older", "newer", "page", "next page", "previous page",
		"next post", "previous post", "older posts", "newer posts", "weiter", "zurück", "suivant", "précédent",
		"siguiente", "anterior", "次へ", "前へ", "下一页", "上一页":
		return !f.fragment
	}
	return false
}
