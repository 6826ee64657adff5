package schema

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// maxName bounds the names that are compared and reported, in bytes.
const maxName = 200

// Gap is a property that Google requires for a rich result and an item lacks.
type Gap struct {
	// Type is as the page has it, such as "Bakery". Property reads well after "lacks".
	Type, Property string
	// Item is the item's name, if any; for an offer, review or rating, that of its subject.
	Item string
}

// Gaps returns the gaps of the page's subjects and their parts, once each, in markup order.
func (g *Graph) Gaps() []Gap {
	gaps := gapsOf(g.subjects, func(item) bool { return true })
	if gaps == nil {
		return nil
	}
	// A theme and a plug-in often describe one thing each. It earns its rich result if either description is whole.
	whole := g.wholeItems()
	return gapsOf(g.subjects, func(it item) bool { return !whole[it.identity()] })
}

func gapsOf(subjects []*Node, counts func(item) bool) []Gap {
	a := newChecker()
	for it := range a.items(subjects) {
		if counts(it) {
			it.check()
		}
	}
	return a.gaps
}

// identity is equal for items that may describe the same thing.
type identity struct{ feature, name string }

func (it item) identity() identity { return identity{featureOf(it.typeName), it.name} }

// wholeItems returns the identities of the subjects without a gap. Each stands for those of its type without a name too.
func (g *Graph) wholeItems() map[identity]bool {
	a, whole := newChecker(), map[identity]bool{}
	for it := range a.items(g.subjects) {
		before := a.faults
		it.check()
		if a.faults == before && !it.isBlankBusiness() {
			whole[it.identity()] = true
			whole[identity{feature: featureOf(it.typeName)}] = true
		}
	}
	return whole
}

// checker collects gaps. It remembers its work, as many items can share one large part.
type checker struct {
	gaps  []Gap
	found map[Gap]bool
	// checked says of each part that was checked whether it is whole.
	checked map[cacheKey]bool
	answers map[cacheKey]bool
	// faults counts the gaps with their repeats, and each return to a part that has one.
	faults int
}

func newChecker() *checker {
	return &checker{found: map[Gap]bool{}, checked: map[cacheKey]bool{}, answers: map[cacheKey]bool{}}
}

// items yields each node once for each of its types.
func (a *checker) items(nodes []*Node) iter.Seq[item] {
	return func(yield func(item) bool) {
		for _, n := range nodes {
			for _, name := range n.types {
				if !yield(item{n, a, name, nameOf(n)}) {
					return
				}
			}
		}
	}
}

type cacheKey struct {
	node  *Node
	about string
}

// hasPath reports whether a path such as "location.address" leads to a value. Text or
// a bare reference on the way counts, since what it stands for cannot be seen.
func (a *checker) hasPath(n *Node, path string) bool {
	property, rest, isNested := strings.Cut(path, ".")
	if !isNested || n.Text(property) != "" {
		return n.Has(property)
	}
	answer, known := a.answers[cacheKey{n, path}]
	if !known {
		answer = slices.ContainsFunc(n.Nodes(property), func(part *Node) bool { return part.isStub() || a.hasPath(part, rest) })
		a.answers[cacheKey{n, path}] = answer
	}
	return answer
}

// item is a node being checked, with the type and name that its gaps are reported under.
type item struct {
	*Node
	checker        *checker
	typeName, name string
}

func nameOf(n *Node) string {
	return textutil.Storable(textutil.Truncate(cmp.Or(n.Text("name"), n.Text("headline"), n.Text("title")), maxName))
}

func (it item) lacks(property string) {
	it.checker.faults++
	if gap := (Gap{it.typeName, property, it.name}); !it.checker.found[gap] {
		it.checker.found[gap] = true
		it.checker.gaps = append(it.checker.gaps, gap)
	}
}

func (it item) hasPath(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return it.checker.hasPath(it.Node, path) })
}

// require reports each path that leads to no value: by its first step, if it ends there.
func (it item) require(paths ...string) {
	for _, path := range paths {
		if first, _, _ := strings.Cut(path, "."); !it.Has(first) {
			it.lacks(first)
		} else if !it.hasPath(path) {
			it.lacks(path)
		}
	}
}

func (it item) requireOne(properties ...string) {
	if last := len(properties) - 1; !it.Has(properties...) {
		it.lacks(strings.Join(properties[:last], ", ") + " or " + properties[last])
	}
}

func (it item) each(property, typeName string, check func(item)) {
	for _, n := range it.Nodes(property) {
		a, key := it.checker, cacheKey{n, typeName}
		switch isWhole, known := a.checked[key]; {
		case n.isStub() || isWhole:
		case known:
			a.faults++
		default:
			before := a.faults
			a.checked[key] = true // A part may contain itself.
			check(item{n, a, typeName, it.name})
			a.checked[key] = a.faults == before
		}
	}
}
