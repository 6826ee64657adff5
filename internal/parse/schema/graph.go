// Package schema reads a page's schema.org data as one graph, and answers what an
// audit asks of it. Where markup can be read two ways, it takes the one that raises
// no finding.
package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Graph is the structured data of one page. It does not change once read.
type Graph struct {
	// all has one item for each @id, and for each object without one.
	all, subjects []*Node
	byID          map[string]*Node
}

// Read joins a page's blocks, skipping those that are not valid JSON.
func Read(data []storage.StructuredData) *Graph {
	var p parser
	for _, block := range data {
		p.readBlock(block.JSON)
	}
	g := &Graph{byID: map[string]*Node{}}
	g.merge(p.objects)
	g.findSubjects(g.resolve(p.top.nodes))
	return g
}

// Subjects returns what the page presents rather than mentions: top-level items and their main entities.
func (g *Graph) Subjects() []*Node { return g.subjects }

func (g *Graph) merge(objects []*Node) {
	completeIDs(objects)
	for _, object := range objects {
		if object.id == "" {
			g.all = append(g.all, object)
		} else if g.byID[object.id] == nil {
			g.byID[object.id] = &Node{id: object.id}
			g.all = append(g.all, g.byID[object.id])
		}
	}
	// An object comes after those inside it, so emptiness spreads outwards in one pass.
	for _, object := range objects {
		for name, v := range object.properties {
			// A breadcrumb's item in microdata is often only an itemid, which is not kept.
			if name != "item" {
				v.nodes = slices.DeleteFunc(v.nodes, func(n *Node) bool { return n.id == "" && n.isStub() })
			}
			object.properties[name] = values{texts: v.texts, nodes: g.resolve(v.nodes)}
			if len(v.texts)+len(v.nodes) == 0 {
				delete(object.properties, name)
			}
		}
		if item := g.byID[object.id]; item != nil {
			item.parts = append(item.parts, object)
			item.addTypes(object.types)
			for name, v := range object.properties {
				item.add(name, v)
			}
		}
	}
	// Yoast gives only mainEntityOfPage, so it is stated the other way round too.
	for _, item := range g.all {
		for _, page := range append([]*Node{g.byID[item.Text("mainEntityOfPage")]}, item.Nodes("mainEntityOfPage")...) {
			if page != nil && page != item {
				page.add("mainEntity", values{nodes: []*Node{item}})
			}
		}
	}
}

func (g *Graph) resolve(objects []*Node) []*Node {
	for i, object := range objects {
		if item := g.byID[object.id]; item != nil {
			objects[i] = item
		}
	}
	return objects
}

// completeIDs makes "#product" and "/hat#product" the absolute @id that ends so, if
// just one does. Review plug-ins add to a theme's Product in this way.
func completeIDs(objects []*Node) {
	full := map[string]string{} // Empty where there are several.
	for _, object := range objects {
		_, rest, isAbsolute := strings.Cut(object.id, "://")
		for _, mark := range "/#" {
			if at := strings.IndexRune(rest, mark); isAbsolute && at >= 0 {
				if id, seen := full[rest[at:]]; !seen {
					full[rest[at:]] = object.id
				} else if id != object.id {
					full[rest[at:]] = ""
				}
			}
		}
	}
	for _, object := range objects {
		if id := full[object.id]; id != "" {
			object.id = id
		}
	}
}

// parser makes a node of each JSON object. It reads tokens, as unmarshalling by level is quadratic in depth.
type parser struct {
	tokens  *json.Decoder
	block   int
	objects []*Node
	top     values
}

func (p *parser) readBlock(block []byte) {
	if !json.Valid(block) { // This also bounds the depth, and rules out errors below.
		return
	}
	p.block++
	p.tokens = json.NewDecoder(bytes.NewReader(block))
	p.tokens.UseNumber()
	p.readValue(&p.top)
}

// readValue adds the next value to into, flattening arrays.
func (p *parser) readValue(into *values) {
	token, _ := p.tokens.Token()
	switch token := token.(type) {
	case string:
		token = strings.TrimSpace(token)
		if token != "" {
			into.texts = append(into.texts, token)
		}
	case json.Number:
		into.texts = append(into.texts, token.String())
	case bool:
		into.booleans = append(into.booleans, token)
	case json.Delim:
		if token == '{' {
			p.readObject(into)
		}
		for token == '[' && p.tokens.More() {
			p.readValue(into)
		}
		_, _ = p.tokens.Token() // The closing bracket.
	}
}

func (p *parser) readObject(into *values) {
	n, isWrapper := &Node{}, false
	for p.tokens.More() {
		token, _ := p.tokens.Token()
		key, _ := token.(string)
		var v values
		switch key {
		case "@context":
			_ = p.tokens.Decode(new(json.RawMessage))
		case "@value", "@list", "@set":
			isWrapper = true
			p.readValue(into)
		case "@graph":
			p.readValue(into)
		case "@type", "type": // schema.org's context makes these the same.
			p.readValue(&v)
			n.addTypes(v.texts)
		case "@id":
			p.readValue(&v)
			if len(v.texts) > 0 {
				n.id = v.texts[0]
			}
		default:
			p.readValue(&v)
			if !strings.HasPrefix(key, "@") {
				n.add(ShortName(key), v)
			}
		}
	}
	if strings.HasPrefix(n.id, "_:") { // A blank node's label holds only within its block.
		n.id += " " + strconv.Itoa(p.block)
	}
	if !isWrapper {
		p.objects = append(p.objects, n)
		into.nodes = append(into.nodes, n)
	}
}

// findSubjects picks the items that a page is about. A flattened @graph has every
// item at the top level, so one that is there only to be mentioned is left out.
func (g *Graph) findSubjects(top []*Node) {
	mentioned, owned := map[*Node]bool{}, map[*Node]bool{}
	for _, n := range g.all {
		for _, other := range mentions(n) {
			mentioned[other] = true
		}
		if n.Is("WebPage") || n.Is("WebSite") {
			for _, other := range n.Nodes("publisher") {
				owned[other] = true
			}
		}
	}
	seen := map[*Node]bool{}
	add := func(n *Node) {
		if !seen[n] && !n.isStub() {
			seen[n] = true
			g.subjects = append(g.subjects, n)
		}
	}
	for _, n := range top {
		if !mentioned[n] || owned[n] {
			add(n)
		}
	}
	for i := 0; i < len(g.subjects); i++ { //nolint:intrange // The slice grows as it is walked.
		for _, n := range g.subjects[i].Nodes("mainEntity") {
			add(n)
		}
	}
}

// mentions returns the items that n refers to as its parts or in passing.
func mentions(n *Node) (found []*Node) {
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

func listed(element *Node) *Node {
	if items := element.Nodes("item"); len(items) > 0 {
		return items[0]
	}
	return element
}

func (g *Graph) subjectsOf(family string) []*Node {
	return withType(g.subjects, func(t string) bool { return familyOf(t) == family })
}
