// Package schema reads a page's schema.org data as one graph, and answers what an
// audit asks of it. Where markup can be read two ways, it takes the one that raises
// no finding.
package schema

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Graph is the structured data of one page. It does not change once read.
type Graph struct {
	subjects, all []*Node
}

// Read joins a page's blocks, skipping those that are not valid JSON.
func Read(data []storage.StructuredData) *Graph {
	if len(data) == 0 {
		return &Graph{}
	}
	var p parser
	for _, block := range data {
		p.readBlock(block.JSON)
	}
	items := merge(p.objects)
	return &Graph{subjects: findSubjects(items.resolve(p.top.nodes), items.all), all: items.all}
}

// Subjects returns the items that the page presents rather than mentions: those at
// the top level, and their main entities.
func (g *Graph) Subjects() []*Node { return g.subjects }

// index holds a page's items, one for each @id and for each object without one.
type index struct {
	byID map[string]*Node
	all  []*Node
}

func merge(objects []*Node) index {
	completeIDs(objects)
	items := index{byID: map[string]*Node{}}
	for _, object := range objects {
		if object.id == "" {
			items.all = append(items.all, object)
		} else if items.byID[object.id] == nil {
			items.byID[object.id] = &Node{id: object.id}
			items.all = append(items.all, items.byID[object.id])
		}
	}
	// An object comes after those inside it, so emptiness spreads outwards in one pass.
	for _, object := range objects {
		for name, v := range object.properties {
			// A breadcrumb's item in microdata is often only an itemid, which is not kept.
			if name != "item" {
				v.nodes = slices.DeleteFunc(v.nodes, func(n *Node) bool { return n.id == "" && n.isStub() })
			}
			object.properties[name] = values{texts: v.texts, nodes: items.resolve(v.nodes)}
			if len(v.texts)+len(v.nodes) == 0 {
				delete(object.properties, name)
			}
		}
		if item := items.byID[object.id]; item != nil {
			item.parts = append(item.parts, object)
			item.addTypes(object.types)
			for name, v := range object.properties {
				item.add(name, v)
			}
		}
	}
	items.addMainEntities()
	return items
}

// resolve replaces objects, in place, with the items that they are part of.
func (x index) resolve(objects []*Node) []*Node {
	for i, object := range objects {
		if item := x.byID[object.id]; item != nil {
			objects[i] = item
		}
	}
	return objects
}

// addMainEntities states mainEntityOfPage the other way round. Yoast gives only that one.
func (x index) addMainEntities() {
	for _, item := range x.all {
		pages := append([]*Node{x.byID[item.Text("mainEntityOfPage")]}, item.Nodes("mainEntityOfPage")...)
		for _, page := range pages {
			if page != nil && page != item {
				page.add("mainEntity", values{nodes: []*Node{item}})
			}
		}
	}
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
