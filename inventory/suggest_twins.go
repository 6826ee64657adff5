package inventory

import (
	"cmp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// findTwins returns for each page the one that stands for it and its twins: copies, near-duplicates, pages with
// it as their canonical, and pages that refresh to it. A link to one is as good as a link to any.
func findTwins(s *snapshot, links *linkTable) []int {
	leader, forwards := s.all(), map[int]int{}
	for page, rows := range links.rows {
		for _, row := range rows {
			if form := &links.forms[row.form]; form.kind == storage.LinkRefresh && form.target >= 0 {
				forwards[page] = form.target
			}
		}
	}
	find := func(page int) int {
		for leader[page] != page {
			page, leader[page] = leader[page], leader[leader[page]]
		}
		return page
	}
	join := func(a, b int) {
		a, b = find(a), find(b)
		_, aForwards := forwards[a]
		_, bForwards := forwards[b]
		if bForwards && !aForwards || aForwards == bForwards && s.standsBetter(&s.pages[a], &s.pages[b]) {
			a, b = b, a
		}
		leader[a] = b
	}
	groups := map[int]int{}
	for i := range s.pages {
		join(i, s.original[i])
		if canonical, ok := s.landing[s.pages[i].Canonical]; ok {
			join(i, canonical)
		}
		if target, ok := forwards[i]; ok {
			join(i, target)
		}
		if group := s.pages[i].Graph.DuplicateGroup; group != 0 {
			if first, met := groups[group]; met {
				join(i, first)
			}
			groups[group] = i
		}
	}
	for i := range leader {
		leader[i] = find(i)
	}
	return leader
}

// pageTongue is a page's language tag in lower case, as "pt" and "br".
type pageTongue struct{ language, variant string }

func (t pageTongue) suits(other pageTongue) bool {
	return t.language == other.language && (t.variant == other.variant || t.variant == "" || other.variant == "")
}

// findTongues returns each page's language. One that declares none is taken to be in the homepage's.
func findTongues(s *snapshot) []pageTongue {
	usual := ""
	if home, ok := s.landing[s.crawl.Home]; ok {
		usual = s.pages[home].Language
	}
	tongues := make([]pageTongue, len(s.pages))
	for i := range s.pages {
		tag := strings.ToLower(strings.ReplaceAll(cmp.Or(s.pages[i].Language, usual), "_", "-"))
		tongues[i].language, tongues[i].variant, _ = strings.Cut(tag, "-")
	}
	return tongues
}
