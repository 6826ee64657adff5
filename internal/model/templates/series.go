package templates

import (
	"context"
	"maps"
	"strconv"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// series is pages whose URLs differ only in a number. It is a list of several pages once a link steps through it.
type series struct {
	first   *page
	numbers map[*page]number
	isPlain bool
	// isFirstNumbered is true if no page has the URL without a number.
	isFirstNumbered bool
	proven          bool
}

// findSeries reads the links of only those pages whose URLs make a series.
func (s *survey) findSeries(ctx context.Context) error {
	all := s.candidateSeries()
	memberOf := map[*model.Row][]*series{}
	for _, one := range all {
		memberOf[one.first.Row] = append(memberOf[one.first.Row], one)
		for p := range one.numbers {
			memberOf[p.Row] = append(memberOf[p.Row], one)
		}
	}
	members := model.Filter(s.site.Pages, func(row *model.Row) bool { return memberOf[row] != nil })
	for content, err := range s.site.Read(ctx, members, model.Links|model.Details) {
		if err != nil {
			return err
		}
		s.prove(content, memberOf[content.Row])
	}
	for _, one := range all {
		if !one.proven {
			continue
		}
		for p := range one.numbers {
			p.first = one.first
		}
	}
	return nil
}

func (s *survey) candidateSeries() (all []*series) {
	type seriesKey struct {
		stem    string
		isPlain bool
	}
	groups := map[seriesKey]map[*page]number{}
	for _, p := range s.pages {
		if !p.hasNumber {
			continue
		}
		n, _ := readNumber(p.URL)
		if !n.isPlain && p.isDate {
			continue
		}
		key := seriesKey{n.stem(), n.isPlain}
		if groups[key] == nil {
			groups[key] = map[*page]number{}
		}
		groups[key][p] = n
	}
	for key, numbers := range groups {
		one := &series{numbers: numbers, isPlain: key.isPlain}
		one.first = s.firstOf(one)
		if one.first == nil || !one.isPlain && !one.countsPages() {
			continue
		}
		_, one.isFirstNumbered = numbers[one.first]
		maps.DeleteFunc(numbers, func(p *page, n number) bool { return !one.mayContinue(p, n) })
		if len(numbers) > 0 {
			all = append(all, one)
		}
	}
	return all
}

// firstOf returns the page without a number, or else the one that a word numbers 0 or 1, or nil.
func (s *survey) firstOf(one *series) *page {
	var lowest *page
	for p, n := range one.numbers {
		if lowest == nil || n.value < one.numbers[lowest].value || n.value == one.numbers[lowest].value && p.URL < lowest.URL {
			lowest = p
		}
	}
	for _, url := range one.numbers[lowest].firstURLs() {
		if first := s.landing(url); first != nil {
			return first
		}
	}
	if value := one.numbers[lowest].value; value == 0 || value == 1 {
		return lowest
	}
	return nil
}

// countsPages reports whether bare numbers go on from the first page: there is a 2, and no 1 of its own as chapters have.
func (one *series) countsPages() (hasSecond bool) {
	for p, n := range one.numbers {
		if n.value == 1 && p != one.first && !p.repeats(one.first) {
			return false
		}
		hasSecond = hasSecond || n.value == 2
	}
	return hasSecond
}

// mayContinue reports whether a page could be a later one. A bare number may as well be an ID, a chapter's or that of
// a second post with one title, so it counts only on a list that is headed like the first page.
func (one *series) mayContinue(p *page, n number) bool {
	first := one.first
	switch {
	case p == first || n.value == 0 || p.ContentHash == first.ContentHash:
		return false
	case one.isPlain:
		return n.value != 1 || !p.repeats(first)
	case n.value == 1:
		return false
	case one.isFirstNumbered:
		return isHeadedAlike(p, first) && first.isTeaserList()
	}
	return isHeadedAlike(p, first) && (p.isMostlyList() && first.isMostlyList() || p.look == first.look)
}

// repeats reports whether a page has another's content, as "?page=1" does unless the site counts from 0.
func (p *page) repeats(other *page) bool {
	if p.isMostlyList() {
		return p.Entry == other.Entry
	}
	return p.ContentHash == other.ContentHash || p.Canonical == other.URL ||
		p.Graph.DuplicateGroup != 0 && p.Graph.DuplicateGroup == other.Graph.DuplicateGroup
}

// isHeadedAlike reports whether a page's title or heading is the first page's, but for something like "page 2 of 9".
func isHeadedAlike(p, first *page) bool {
	const mostAdded = 2
	words, originals := wordsOf(p.Title), wordsOf(first.Title)
	added := len(words) - len(originals)
	if len(originals) > 0 && added <= mostAdded && (added == 0 || strings.ContainsFunc(p.Title, unicode.IsDigit)) {
		for _, word := range words {
			if len(originals) > 0 && word == originals[0] {
				originals = originals[1:]
			}
		}
		if len(originals) == 0 {
			return true
		}
	}
	return p.H1 != "" && p.H1 == first.H1 && p.isMostlyList() && first.isMostlyList()
}

// prove looks on a page for a step to another page of each of its series.
func (s *survey) prove(content *model.Content, all []*series) {
	from, links := s.byID[content.PageID], linksOf(content)
	for i := range links {
		to := s.landing(links[i].URL)
		if to == nil || to == from {
			continue
		}
		for _, one := range all {
			one.proven = one.proven || one.isStep(&links[i], from, to)
		}
	}
}

func (one *series) isStep(link *storage.Link, from, to *page) bool {
	if to == one.first && link.Rel == "prev" {
		to = from
	}
	n, isMember := one.numbers[to]
	if !isMember {
		return false
	}
	key := model.LinkKey{Anchor: link.Anchor, Rel: link.Rel}
	switch {
	case !one.isPlain:
		return link.Anchor == strconv.Itoa(n.value) || key.IsStep() && to.isMostlyList()
	case key.IsStep():
		return true
	case to.Page.Skeleton == nil && to.Title == "": // Minimal retention keeps neither titles nor the text of links.
		return n.value == 2
	}
	return isHeadedAlike(to, one.first) && (to.isMostlyList() || to.Title != one.first.Title) ||
		n.value == 2 && to.isTeaserList() && one.first.isTeaserList()
}

// linksOf returns a page's links, and its link elements to the next and previous pages.
func linksOf(content *model.Content) []storage.Link {
	links := content.Links
	for _, relation := range content.Details.Relations {
		if relation.Rel == "next" || relation.Rel == "prev" {
			links = append(links, storage.Link{URL: relation.URL, Rel: relation.Rel})
		}
	}
	return links
}
