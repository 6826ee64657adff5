package schema

import (
	"cmp"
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

// Gaps returns the gaps of the page's subjects and their parts, once each, in the
// order of the markup.
func (g *Graph) Gaps() []Gap {
	if len(g.subjects) == 0 {
		return nil
	}
	a := &checker{found: map[Gap]bool{}, checked: map[cacheKey]bool{}, answers: map[cacheKey]bool{}}
	for _, n := range g.subjects {
		for _, name := range n.types {
			item{n, a, name, nameOf(n)}.check()
		}
	}
	return a.gaps
}

// checker collects gaps. It remembers its work, as many items can share one large part.
type checker struct {
	gaps    []Gap
	found   map[Gap]bool
	checked map[cacheKey]bool
	answers map[cacheKey]bool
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

// each checks the items of a property as typeName, unless that has been done.
func (it item) each(property, typeName string, check func(item)) {
	for _, n := range it.Nodes(property) {
		if q := (cacheKey{n, typeName}); !n.isStub() && !it.checker.checked[q] {
			it.checker.checked[q] = true
			check(item{n, it.checker, typeName, it.name})
		}
	}
}
