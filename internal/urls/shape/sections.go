package shape

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/storage"
)

// MaxFormWords is the most text that a page is taken to have if it is only a form.
const MaxFormWords = 100

// selection matches the query of a pattern that searches, sorts or filters a list, picks a date, or is a tool by its verb. Its
// pages may all have much text and titles of their own, and there may be no end to them.
var selection = regexp.MustCompile(`(?i)[?&](?:[qs]|(?:search|query|keyword|sort|order|filter)[^=]*|offset|date|year|month|week|day)=|` +
	`=(?:search|history|revisions|diff|edit|print|reply|login|register)(?:&|$)`)

// Sections finds the patterns whose pages are noindex, and yet the site's own: most have a title that no other page has and more
// text than a form, and the site's content links to them plainly, or to their lists. It takes pages in any order.
type Sections struct {
	patterns map[string]*section
	// titles has the sections that claim each title, and taken the titles of pages of content.
	titles map[uint64][]*section
	taken  map[uint64]bool
}

type section struct {
	answers map[uint64]bool // by [Likeness]
	// articles counts the titles that it claims and that are not taken.
	articles int
	// lists has the sections whose articles its pages lead to.
	lists map[*section]bool
}

// NewSections returns a Sections that knows no page.
func NewSections() *Sections {
	return &Sections{patterns: map[string]*section{}, titles: map[uint64][]*section{}, taken: map[uint64]bool{}}
}

func (s *Sections) section(pattern string) *section {
	if s.patterns[pattern] == nil {
		s.patterns[pattern] = &section{answers: map[uint64]bool{}, lists: map[*section]bool{}}
	}
	return s.patterns[pattern]
}

// Add takes in a page, its group, and that of the doubtful page that led to it if there is one. It may be given a page again.
func (s *Sections) Add(page *storage.Page, isContent bool, group, source Group) {
	if page.Outcome != storage.OutcomeOK || IsCanonicalized(page) {
		return
	}
	u, title := Parse(page.URL), xxhash.Sum64String(page.Title)
	if isContent {
		s.take(title)
		return
	}
	own := s.section(u.Pattern())
	own.answers[xxhash.Sum64String(Likeness(page))] = true
	isListed := source.mayBeSection() && (group.Tie == Indirect || group.Pattern == "")
	if !isListed && !group.mayBeSection() || page.WordCount <= MaxFormWords || !u.mayBeArticle() {
		return
	}
	if isListed {
		s.section(source.Pattern).lists[own] = true
	}
	if !s.taken[title] && !slices.Contains(s.titles[title], own) {
		s.titles[title] = append(s.titles[title], own)
		own.articles++
	}
}

// take gives a title to the site's content. A noindex page that has it too is a view of that page.
func (s *Sections) take(title uint64) {
	for _, claimant := range s.titles[title] {
		claimant.articles--
	}
	delete(s.titles, title)
	s.taken[title] = true
}

// Has reports whether a group is of a section's articles, or of their lists.
func (s *Sections) Has(group Group) bool {
	own := s.patterns[group.Pattern]
	if own == nil || group.Tie != Indirect && group.Tie < Variant {
		return false
	}
	for listed := range own.lists {
		if listed.isProven() {
			return true
		}
	}
	return own.isProven()
}

// HasArticle reports whether any page of a group's pattern would suit a section.
func (s *Sections) HasArticle(group Group) bool {
	own := s.patterns[group.Pattern]
	return own != nil && own.articles > 0
}

func (s *section) isProven() bool { return s.articles > 1 && 2*s.articles > len(s.answers) }

// mayBeSection reports whether plain links of the site's content lead to a group, and its URLs name pages of their own.
func (g Group) mayBeSection() bool {
	_, rest, _ := strings.Cut(g.Pattern, "://")
	place, _, _ := strings.Cut(rest, "?")
	hasOwnPath := strings.Contains(place, "/") // Variants of the linking page have none.
	if g.Tie != Variant && g.Tie != Address || !hasOwnPath {
		return false
	}
	return Parse(g.Pattern).mayBeArticle()
}

// mayBeArticle reports whether a URL or a pattern is no [selection], has no namespace and names no page to go back to.
func (u URL) mayBeArticle() bool {
	isTool := func(p Param) bool { return p.holdsURL() || Namespace(p.Value) != "" }
	return u.Namespace() == "" && !slices.ContainsFunc(u.Params, isTool) && !selection.MatchString(u.queryPattern())
}
