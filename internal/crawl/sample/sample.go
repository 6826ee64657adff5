// Package sample decides which URLs of a group are worth requesting. A crawl reads a group's first few and holds the rest. It
// reads on while they are content or lead to content that nothing else does, and what is left at the end is a family to skip.
//
// All that a [Sampler] knows comes from the crawl's queue and records, in any order, so a resumed crawl decides alike.
package sample

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// firstFew is how many of a group that is plainly linked are read without waiting for the rest of the site.
	firstFew = 3
	// Utility pages link to groups without number. Of those, a crawl tries indirectGroups, and one more for every
	// pagesPerGroup pages of content. It takes groupsPerRound at a time, as what they lead to may be the better choice.
	indirectGroups = 16
	pagesPerGroup  = 25
	groupsPerRound = 4
	// A group is part of the site once its content weighs as much as a page, which takes two stock answers.
	pageWeight  = 2
	stockWeight = 1
)

// Sampler holds a crawl's doubtful URLs. One goroutine uses it.
type Sampler struct {
	// NoindexSite is true if the homepage is noindex. It must be set before any page is recorded.
	NoindexSite bool

	groups map[string]*group // by name
	// content counts the pages of content, and patterns weighs those of each pattern.
	content  int
	patterns map[string]int
	// originals has the first, by URL, of the answers that are alike.
	originals map[uint64]likeAnswers
	sections  *shape.Sections
}

// New returns a sampler that knows nothing.
func New() *Sampler {
	return &Sampler{
		groups: map[string]*group{}, patterns: map[string]int{}, originals: map[uint64]likeAnswers{}, sections: shape.NewSections(),
	}
}

func (s *Sampler) group(name string) *group {
	if s.groups[name] == nil {
		s.groups[name] = &group{Group: shape.GroupNamed(name), held: map[string]storage.QueuedURL{}, tried: map[shape.Param]bool{}}
	}
	return s.groups[name]
}

// peek is group for one that may never get a URL, and so is not kept.
func (s *Sampler) peek(name string) *group {
	if g := s.groups[name]; g != nil {
		return g
	}
	return &group{Group: shape.GroupNamed(name)}
}

// Admits reports whether a new URL of a group is to be read without waiting.
func (s *Sampler) Admits(name string) bool {
	g := s.peek(name)
	return g.Tie >= shape.Satellite && (g.started < firstFew || s.isOpenEarly(g))
}

// Size returns how many URLs of a group are held or have been let go.
func (s *Sampler) Size(name string) int { return s.peek(name).size() }

// WasSampled reports whether any URL of a group has been let go.
func (s *Sampler) WasSampled(name string) bool { return s.peek(name).started > 0 }

// Hold makes a URL wait in its group.
func (s *Sampler) Hold(queued storage.QueuedURL) {
	g := s.group(queued.Lead.Group)
	g.held[queued.URL] = queued
	g.surveyed = false
}

// Start notes that a URL of a group is to be read, or has been.
func (s *Sampler) Start(url string, lead storage.Lead) {
	g := s.group(lead.Group)
	g.started++
	for _, trait := range traitsOf(url, lead) {
		g.tried[trait] = true
	}
}

// Forget undoes Hold, for a URL that has been let go or has found a better way into the crawl.
func (s *Sampler) Forget(url, name string) {
	g := s.group(name)
	delete(g.held, url)
	g.surveyed = false
}

// Opened returns what a group holds, if it is plainly linked and has turned out to be part of the site.
func (s *Sampler) Opened(name string) []storage.QueuedURL {
	if g := s.groups[name]; g != nil && g.Tie >= shape.Satellite && s.isOpenEarly(g) {
		return g.waiting()
	}
	return nil
}

// IsOpen reports whether all of a group is to be read.
func (s *Sampler) IsOpen(name string) bool { return s.isOpen(s.peek(name)) }

// isOpenEarly is isOpen while the first few may still be on their way. A lone page may yet turn out to be a stock answer.
func (s *Sampler) isOpenEarly(g *group) bool {
	return s.isOpen(g) && (g.read >= firstFew || g.distinct > 1 || s.patterns[g.Pattern] > pageWeight)
}

func (s *Sampler) isOpen(g *group) bool {
	hasContent := g.content >= pageWeight
	isLikeContent := hasContent || s.patterns[g.Pattern] >= pageWeight || s.sections.Has(g.Group)
	switch g.Tie {
	case shape.Action:
		return false
	case shape.Tool, shape.Nofollow: // Content of the same pattern says nothing: a wiki's missing pages have it too.
		return hasContent
	case shape.Indirect:
		return isLikeContent
	case shape.Address:
		return isLikeContent || g.distinct > 1
	default: // Plain links that mostly fail are faults, and the audit needs every one.
		return isLikeContent || g.read >= firstFew && 2*g.faults > g.read
	}
}

// Next returns the URLs to read now that all others have been: those of the best-tied groups that are owed any.
func (s *Sampler) Next() []storage.QueuedURL {
	var next []storage.QueuedURL
	var untried []*group
	best, tried := shape.Action, 0
	for _, g := range s.groups {
		if g.Tie == shape.Indirect && g.started > 0 && g.content < pageWeight && g.revealed == 0 && !s.sections.Has(g.Group) {
			tried++
		}
		if len(g.held) == 0 || g.Tie < best {
			continue
		}
		if g.Tie == shape.Indirect && g.started == 0 && !s.isOpen(g) {
			untried = append(untried, g)
		} else if owed := s.owed(g); len(owed) > 0 && g.Tie > best {
			best, next = g.Tie, owed
		} else {
			next = append(next, owed...)
		}
	}
	if len(next) == 0 {
		room := min(groupsPerRound, indirectGroups+s.content/pagesPerGroup-tried)
		for _, g := range likeliest(untried, room) {
			next = append(next, s.owed(g)...)
		}
	}
	slices.SortFunc(next, byOrder)
	return next
}

func (s *Sampler) owed(g *group) []storage.QueuedURL {
	if s.isOpen(g) {
		return g.waiting()
	}
	if s.sections.HasArticle(g.Group) && g.Tie == shape.Indirect { // It takes more than one to tell.
		return g.sample(max(g.quota(), firstFew))
	}
	return g.sample(g.quota())
}

// likeliest returns up to n groups: those with the fewest parameters, and of those the largest.
func likeliest(groups []*group, n int) []*group {
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(a.complexity()-b.complexity(), len(b.held)-len(a.held), cmp.Compare(a.Pattern, b.Pattern))
	})
	return groups[:max(0, min(n, len(groups)))]
}

// Rejected returns the held URLs that are not worth reading: all, if the crawl has decided on every group, and otherwise
// those of the groups whose first few were read in vain.
func (s *Sampler) Rejected(decided bool) (rejected []storage.QueuedURL) {
	for _, g := range s.groups {
		if decided || g.Tie == shape.Action || g.read >= firstFew && g.revealed == 0 && !s.isOpen(g) {
			rejected = slices.AppendSeq(rejected, maps.Values(g.held))
		}
	}
	slices.SortFunc(rejected, byOrder)
	return rejected
}

func byOrder(a, b storage.QueuedURL) int { return cmp.Compare(a.Order, b.Order) }
