package rules

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// relationsOf returns the page's links of one rel that search engines read: those outside its body.
func relationsOf(page *Page, rel string) (relations []storage.Relation) {
	for _, relation := range page.Details.Relations {
		if relation.Rel == rel && relation.Source != storage.SourceBody {
			relations = append(relations, relation)
		}
	}
	return relations
}

// metaTag returns the content of the first meta tag that has any, and one of some names.
func metaTag(page *Page, names ...string) string {
	for _, tag := range page.Details.Meta {
		if tag.Content != "" && slices.Contains(names, tag.Name) {
			return tag.Content
		}
	}
	return ""
}

// eachResource calls visit with the kind and URL of all that a browser would load for the page.
func eachResource(page *Page, visit func(kind, url string)) {
	for _, resource := range page.Details.Resources {
		visit(string(resource.Kind), resource.URL)
	}
	for _, image := range page.Details.Images {
		if image.URL != "" {
			visit("image", image.URL)
		}
	}
}

// kindOf returns the way in which a page is abnormal, if it is.
func kindOf(p *Pass, page *Page) pagekind.Kind {
	if !page.Abnormal() {
		return pagekind.Ordinary
	}
	return pagekind.Of(page.Page, &page.Details, page.Text, len(page.Links), p.Thresholds.ShellWords)
}

// lastSchema is the parsed structured data of the page that was last asked about.
type lastSchema struct {
	page  *Record
	graph *schema.Graph
}

func schemaOf(p *Pass, page *Page) *schema.Graph {
	last := engine.Shared(p, func(*Pass) *lastSchema { return new(lastSchema) })
	if last.page != page.Record {
		*last = lastSchema{page.Record, schema.Read(page.Details.StructuredData)}
	}
	return last.graph
}
