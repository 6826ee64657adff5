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
	a := &audit{found: map[Gap]bool{}, judged: map[question]bool{}, answers: map[question]bool{}}
	for _, n := range g.subjects {
		for _, name := range n.types {
			item{n, a, name, nameOf(n)}.judge()
		}
	}
	return a.gaps
}

// audit collects gaps. It remembers its work, as many items can share one large part.
type audit struct {
	gaps    []Gap
	found   map[Gap]bool
	judged  map[question]bool
	answers map[question]bool
}

type question struct {
	node  *Node
	about string
}

// states reports whether a path such as "location.address" leads to a value. Text or
// a bare reference on the way counts, since what it stands for cannot be seen.
func (a *audit) states(n *Node, path string) bool {
	property, rest, isNested := strings.Cut(path, ".")
	if !isNested || n.Text(property) != "" {
		return n.Has(property)
	}
	answer, known := a.answers[question{n, path}]
	if !known {
		answer = slices.ContainsFunc(n.Nodes(property), func(part *Node) bool { return part.isStub() || a.states(part, rest) })
		a.answers[question{n, path}] = answer
	}
	return answer
}

// item is a node being judged, with the type and name that its gaps are reported under.
type item struct {
	*Node
	audit          *audit
	typeName, name string
}

func nameOf(n *Node) string {
	return textutil.Storable(textutil.Truncate(cmp.Or(n.Text("name"), n.Text("headline"), n.Text("title")), maxName))
}

func (it item) lacks(property string) {
	if gap := (Gap{it.typeName, property, it.name}); !it.audit.found[gap] {
		it.audit.found[gap] = true
		it.audit.gaps = append(it.audit.gaps, gap)
	}
}

func (it item) states(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return it.audit.states(it.Node, path) })
}

// require reports each path that leads to no value: by its first step, if it ends there.
func (it item) require(paths ...string) {
	for _, path := range paths {
		if first, _, _ := strings.Cut(path, "."); !it.Has(first) {
			it.lacks(first)
		} else if !it.states(path) {
			it.lacks(path)
		}
	}
}

func (it item) requireOne(properties ...string) {
	if last := len(properties) - 1; !it.Has(properties...) {
		it.lacks(strings.Join(properties[:last], ", ") + " or " + properties[last])
	}
}

// each judges the items of a property as typeName, unless that has been done.
func (it item) each(property, typeName string, judge func(item)) {
	for _, n := range it.Nodes(property) {
		if q := (question{n, typeName}); !n.isStub() && !it.audit.judged[q] {
			it.audit.judged[q] = true
			judge(item{n, it.audit, typeName, it.name})
		}
	}
}
