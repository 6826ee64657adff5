package schema

import (
	"slices"
	"strconv"
	"strings"
)

// Node is an item, with all that the page says of its @id. Property names match in
// any case, and blank values are left out.
type Node struct {
	id         string
	types      []string
	properties map[string]values // by name in lower case
	// booleans are kept apart, since a template that has no value for a property often writes false.
	booleans map[string][]bool
	parts    []*Node
}

// values are a property's. The two sorts are kept apart so that finding the first of
// either takes no search.
type values struct {
	texts []string
	nodes []*Node
	// booleans are set only while parsing.
	booleans []bool
}

// maxTypes keeps type tests cheap, however many types a page piles on one item.
const maxTypes = 16

// ID returns the item's @id, if it has one that means something outside its block.
func (n *Node) ID() string {
	if strings.HasPrefix(n.id, "_:") {
		return ""
	}
	return n.id
}

// Parts returns the separate objects that were merged to make the item.
func (n *Node) Parts() []*Node {
	if n.parts == nil {
		return []*Node{n}
	}
	return n.parts
}

// Texts returns the strings and numbers among a property's values.
func (n *Node) Texts(property string) []string { return n.get(property).texts }

// Nodes returns the items among a property's values.
func (n *Node) Nodes(property string) []*Node { return n.get(property).nodes }

// Text returns the first of [Node.Texts], or "".
func (n *Node) Text(property string) string {
	if texts := n.Texts(property); len(texts) > 0 {
		return texts[0]
	}
	return ""
}

// Literals returns [Node.Texts], and also the property's booleans and the @id of each item that is no more than that.
func (n *Node) Literals(property string) []string {
	literals := slices.Clone(n.Texts(property))
	for _, part := range n.Parts() {
		for _, value := range part.booleans[strings.ToLower(property)] {
			literals = append(literals, strconv.FormatBool(value))
		}
	}
	for _, item := range n.Nodes(property) {
		if item.isStub() && item.ID() != "" {
			literals = append(literals, item.ID())
		}
	}
	return literals
}

// Has reports whether any of the properties has a value.
func (n *Node) Has(properties ...string) bool {
	return slices.ContainsFunc(properties, func(property string) bool {
		v := n.get(property)
		return len(v.texts)+len(v.nodes) > 0
	})
}

// Is reports whether the item has the type, or one of its subtypes.
func (n *Node) Is(family string) bool {
	return slices.ContainsFunc(n.types, func(t string) bool { return familyOf(t) == family })
}

// isStub reports whether the page says nothing of the item, which may be described elsewhere.
func (n *Node) isStub() bool { return len(n.properties) == 0 }

func (n *Node) get(property string) values { return n.properties[strings.ToLower(property)] }

func (n *Node) add(property string, v values) {
	property = strings.ToLower(property)
	if len(v.booleans) > 0 {
		if n.booleans == nil {
			n.booleans = map[string][]bool{}
		}
		n.booleans[property] = v.booleans
	}
	if len(v.texts)+len(v.nodes) == 0 {
		return
	}
	if n.properties == nil {
		n.properties = map[string]values{}
	}
	old := n.properties[property]
	n.properties[property] = values{texts: append(old.texts, v.texts...), nodes: append(old.nodes, v.nodes...)}
}

func (n *Node) addTypes(types []string) {
	for _, t := range types {
		t = ShortName(t)
		if len(n.types) < maxTypes && len(t) < 100 && !slices.Contains(n.types, t) {
			n.types = append(n.types, t)
		}
	}
}

// ShortName drops the schema.org part of a type or property.
func ShortName(name string) string {
	if _, short, ok := strings.Cut(name, "schema.org/"); ok {
		return short
	}
	return strings.TrimPrefix(name, "schema:")
}
