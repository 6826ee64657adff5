package sample

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// group is what a crawl knows of one [shape.Group].
type group struct {
	shape.Group
	held map[string]storage.QueuedURL
	// started counts the URLs that have been let go, and tried has their traits.
	started int
	tried   map[shape.Param]bool
	// surveyed is true if no URL that is held has a choice that was not tried.
	surveyed bool

	// read counts the URLs that have answered. Of those that are no copies, content weighs the pages of content, faults are
	// broken or redirect, and distinct are any that do not stand for another URL.
	read, content, faults, distinct int
	// revealed counts the pages of content that only this group led to.
	revealed int
}

func (g *group) size() int { return g.started + len(g.held) }

func (g *group) waiting() []storage.QueuedURL { return slices.SortedFunc(maps.Values(g.held), byOrder) }

// complexity is the number of parameters, with a verb counted twice.
func (g *group) complexity() int {
	return strings.Count(g.Pattern, "=") + min(1, strings.Count(g.Pattern, "=")-strings.Count(g.Pattern, "=*"))
}

// quota is how many URLs to read of a group that has shown no content. The likelier it is to have some, the more; and each
// page that it has revealed buys a further run.
func (g *group) quota() int {
	root, log := int(math.Sqrt(float64(g.size()))), int(math.Log2(float64(g.size()))/2)
	switch {
	case g.Tie == shape.Action:
		return 0
	case g.Tie == shape.Indirect && g.complexity() > 1:
		return max(1, log) + 4*g.revealed
	case g.Tie == shape.Indirect && g.complexity() == 1: // Such as the branches of an index.
		return 4 + root + 4*g.revealed
	case g.Tie == shape.Indirect:
		return 1 + root + 4*g.revealed
	case g.Tie == shape.Tool, g.Tie == shape.Satellite:
		return max(firstFew, 1+log) + 4*g.revealed
	case g.Tie == shape.Variant:
		return firstFew + root + 25*g.revealed
	default:
		return 10 + root + 25*g.revealed
	}
}

// sample returns the held URLs that fill a quota. They are spread evenly, since neighbours tend to be alike.
func (g *group) sample(quota int) []storage.QueuedURL {
	owed := min(quota-g.started, len(g.held))
	if owed <= 0 {
		return g.untriedChoices()
	}
	waiting := g.waiting()
	chosen := make([]storage.QueuedURL, owed)
	for i := range chosen {
		if g.started == 0 {
			chosen[i] = waiting[i*len(waiting)/owed]
		} else {
			chosen[i] = waiting[(i+1)*len(waiting)/owed-1]
		}
	}
	if g.started == 0 {
		chosen = append(chosen, indexes(waiting)...)
		slices.SortFunc(chosen, byOrder)
	}
	return slices.Compact(chosen)
}

// indexes returns the first few URLs that are named like a list of the site's pages, which may be all that links to some.
func indexes(waiting []storage.QueuedURL) (found []storage.QueuedURL) {
	for _, queued := range waiting {
		if len(found) < firstFew && shape.Parse(queued.URL).NamesIndex() {
			found = append(found, queued)
		}
	}
	return found
}
