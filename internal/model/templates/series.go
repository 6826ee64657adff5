package templates

import (
	"context"
	"slices"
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
	proven  bool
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
		for p := range one.numbers {
			if one.proven {
				p.first, p.isPaged, one.first.isPaged = one.first, true, true
			}
		}
	}
	for _, p := range s.pages {
		for p.first != nil && p.first.first != nil { // Each step shortens the URL or lowers its number.
			p.first = p.first.first
		}
		if p.first != nil {
			p.Graph.FirstPage = p.first.URL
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
		n, ok := readNumber(p.URL)
		if !ok || !n.isPlain && p.isDate {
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
		if one.first = s.firstOf(one); one.first == nil {
			continue
		}
		for p, n := range numbers {
			if !one.mayContinue(p, n) {
				delete(numbers, p)
			}
		}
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
		if first := s.byRow[s.site.Row(url)]; first != nil {
			return first
		}
	}
	if value := one.numbers[lowest].value; value == 0 || value == 1 {
		return lowest
	}
	return nil
}

// mayContinue reports whether a page could be a later one. A bare number may as well be an ID, a chapter's or that of
// a second post with one title, so it counts only on a list that is headed like the first page.
func (one *series) mayContinue(p *page, n number) bool {
	first := one.first
	switch {
	case p == first || n.value == 0 || p.ContentHash == first.ContentHash:
		return false
	case one.isPlain:
		return n.value != 1 || p.Canonical != first.URL && !p.repeats(first)
	case n.value == 1:
		return false
	}
	_, isFirstNumbered := one.numbers[first]
	return isHeadedAlike(p, first) && (p.isMostlyList() && first.isMostlyList() || !isFirstNumbered && p.look == first.look)
}

// repeats reports whether a page has another's content, as "?page=1" does unless the site counts from 0.
func (p *page) repeats(other *page) bool {
	if p.Entry != "" {
		return p.Entry == other.Entry
	}
	return p.Graph.DuplicateGroup != 0 && p.Graph.DuplicateGroup == other.Graph.DuplicateGroup
}

// isHeadedAlike reports whether a page's title or heading is the first page's, but for a number and a word or two.
func isHeadedAlike(p, first *page) bool {
	alike := func(text, original string) bool {
		const mostAdded = 2
		words, originals := wordsOf(text), wordsOf(original)
		added := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(originals, word) })
		return len(originals) > 0 && len(added) <= mostAdded && len(words)-len(added) >= len(originals)
	}
	return alike(p.Title, first.Title) || p.H1 != "" && p.H1 == first.H1 && p.isMostlyList()
}

// prove looks on a page for a step to another page of each of its series.
func (s *survey) prove(content *model.Content, all []*series) {
	from := s.byRow[content.Row]
	links := content.Links
	for _, relation := range content.Details.Relations {
		if relation.Rel == "next" || relation.Rel == "prev" {
			links = append(links, storage.Link{URL: relation.URL, Rel: relation.Rel})
		}
	}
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
	numbers := strings.FieldsFunc(link.Anchor, func(r rune) bool { return !unicode.IsDigit(r) })
	isNumbered := slices.Equal(numbers, []string{strconv.Itoa(n.value)}) && len(wordsOf(link.Anchor)) == 0
	if !one.isPlain {
		return isNumbered && to.Title != "" || to.isMostlyList()
	}
	key := model.LinkKey{Anchor: link.Anchor, Rel: link.Rel}
	keptNoText := to.Page.Skeleton == nil && to.Title == "" && link.Anchor == ""
	return key.IsStep() || isHeadedAlike(to, one.first) && to.frame == one.first.frame || to.Teasers >= fewestEntries ||
		keptNoText && n.value == 2
}
