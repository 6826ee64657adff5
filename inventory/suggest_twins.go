package inventory

import (
	"cmp"

	"github.com/sitewalk-go/sitewalk/internal/model"
)

// pageTwins groups the pages that a link to any one of is as good as a link to all: copies, near-duplicates,
// a canonical and those that name it, and a page and those that refresh to it.
type pageTwins struct {
	// leader has for each page the best of its group.
	leader []int
	// address has the page to link to when its name is met. That is the leader, but for a near-duplicate with a
	// name of its own, such as the page for another town.
	address []int
}

func findTwins(s *cachedCrawl, forwards map[int]int) pageTwins {
	t := pageTwins{leader: s.PageIDs(), address: s.PageIDs()}
	forwarding := func(page int) bool { _, ok := forwards[page]; return ok }
	join := func(a, b int) {
		a, b = t.find(a), t.find(b)
		if forwarding(b) && !forwarding(a) || forwarding(a) == forwarding(b) && s.Prefers(s.Pages[a], s.Pages[b]) {
			a, b = b, a
		}
		t.leader[a] = b
	}
	groups := map[int]int{}
	for i := range s.Pages {
		join(i, s.Original[i])
		if canonical, ok := s.LandingID(s.Pages[i].Canonical); ok {
			join(i, canonical)
		}
		if forwarding(i) && forwards[i] >= 0 {
			join(i, forwards[i])
		}
		if group := s.Pages[i].Graph.DuplicateGroup; group != 0 {
			if other, met := groups[group]; met {
				join(i, other)
			}
			groups[group] = i
		}
	}
	for i := range s.Pages {
		t.leader[i], t.address[i] = t.find(i), s.Original[i]
		page, leader := s.Pages[i], s.Pages[t.leader[i]]
		if !page.Indexable || forwarding(i) || page.Title == leader.Title && page.H1 == leader.H1 {
			t.address[i] = t.leader[i]
		}
	}
	return t
}

func (t pageTwins) find(page int) int {
	for t.leader[page] != page {
		page, t.leader[page] = t.leader[page], t.leader[t.leader[page]]
	}
	return page
}

func (t pageTwins) alike(a, b int) bool { return t.leader[a] == t.leader[b] }

// pageTongue is a page's language tag, as "pt" and "BR".
type pageTongue struct{ language, variant string }

func (t pageTongue) suits(other pageTongue) bool {
	return t.language == other.language && (t.variant == other.variant || t.variant == "" || other.variant == "")
}

// findTongues returns each page's language. One that declares none is taken to be in the homepage's.
func findTongues(s *cachedCrawl) []pageTongue {
	usual := ""
	if home, ok := s.LandingID(s.Crawl.Home); ok {
		usual = s.Pages[home].Language
	}
	tongues := make([]pageTongue, len(s.Pages))
	for i := range s.Pages {
		tongues[i].language, tongues[i].variant = model.SplitLanguage(cmp.Or(s.Pages[i].Language, usual))
	}
	return tongues
}
