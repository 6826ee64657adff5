package schema

import "slices"

// findSubjects picks the items that a page is about. A flattened @graph has every
// item at the top level, so one that is there only to be mentioned is left out.
func findSubjects(top, all []*Node) []*Node {
	mentioned, owned := map[*Node]bool{}, map[*Node]bool{}
	for _, n := range all {
		for _, other := range mentions(n) {
			mentioned[other] = true
		}
		if n.Is("WebPage") || n.Is("WebSite") {
			for _, other := range n.Nodes("publisher") {
				owned[other] = true
			}
		}
	}
	var subjects []*Node
	seen := map[*Node]bool{}
	add := func(n *Node) {
		if !seen[n] && !n.isStub() {
			seen[n] = true
			subjects = append(subjects, n)
		}
	}
	for _, n := range top {
		if !mentioned[n] || owned[n] {
			add(n)
		}
	}
	for i := 0; i < len(subjects); i++ { //nolint:intrange // The slice grows as it is walked.
		for _, n := range subjects[i].Nodes("mainEntity") {
			add(n)
		}
	}
	return subjects
}

// mentions returns the items that n refers to as its parts or in passing.
func mentions(n *Node) []*Node {
	var found []*Node
	for _, property := range []string{
		"review", "reviews", "aggregaterating", "isrelatedto", "issimilarto", "isaccessoryorsparepartfor",
		"hasvariant", "mentions", "citation", "isbasedon", "superevent", "blogpost", "comment",
	} {
		found = append(found, n.Nodes(property)...)
	}
	// An item's own reviews and offers may point back at it.
	for _, other := range n.Nodes("itemreviewed") {
		if !other.Has("review", "aggregaterating") {
			found = append(found, other)
		}
	}
	for _, other := range n.Nodes("itemoffered") {
		if !other.Has("offers") {
			found = append(found, other)
		}
	}
	if n.Is("Event") {
		found = append(found, n.Nodes("location")...)
	}
	if n.Is("ItemList") {
		for _, element := range n.Nodes("itemListElement") {
			found = append(found, element, listed(element))
		}
	}
	return found
}

// listed returns the item that an element of a list stands for.
func listed(element *Node) *Node {
	if items := element.Nodes("item"); len(items) > 0 {
		return items[0]
	}
	return element
}

func (g *Graph) subjectsOf(family string) []*Node {
	return slices.DeleteFunc(slices.Clone(g.subjects), func(n *Node) bool { return !n.Is(family) })
}
