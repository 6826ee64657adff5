package schema

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Node is all that the page says of an @id. Property names match in any case, and blank values are left out.
type Node struct {
	id         string
	types      []string
	properties map[string]values // by name in lower case
	// booleans are kept apart, since a template that has no value for a property often writes false.
	booleans map[string][]bool
	parts    []*Node
}

// values are a property's, kept by sort so that the first of each takes no search.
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

// IsExactly reports whether the item names the type itself.
func (n *Node) IsExactly(name string) bool { return slices.Contains(n.types, name) }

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

// Article is what an article states of its origin.
type Article struct {
	// Date is true for a date of publication or of change, readable or not.
	Author, Date bool
}

// Article describes the page's own article. It reports false if there are at most teasers.
func (g *Graph) Article() (Article, bool) {
	var article Article
	own := g.ownArticle()
	for _, n := range own {
		article.Author = article.Author || n.Has("author", "creator")
		article.Date = article.Date || n.Has("datePublished", "dateModified")
	}
	return article, len(own) > 0
}

// Modified returns the latest dateModified of the page and its own article, or zero.
func (g *Graph) Modified() time.Time {
	var latest time.Time
	for _, n := range append(g.ownArticle(), g.subjectsOf("WebPage")...) {
		if date := ParseDate(n.Text("dateModified")); date.After(latest) {
			latest = date
		}
	}
	return latest
}

// Works returns the items whose author and dates are the page's, the most telling first: its own article, its one
// recipe, guide or question, and the page itself. A listing has none.
func (g *Graph) Works() []*Node {
	if g.IsListing() {
		return nil
	}
	works := g.ownArticle()
	for _, family := range []string{"Recipe", "HowTo", "Question"} {
		if items := g.subjectsOf(family); len(items) == 1 {
			works = append(works, items[0])
		}
	}
	return append(works, g.subjectsOf("WebPage")...)
}

// IsListing reports whether the page says that it is a list of others.
func (g *Graph) IsListing() bool {
	isListing := func(t string) bool { return t == "CollectionPage" || t == "SearchResultsPage" || t == "ProfilePage" }
	return len(withType(g.subjects, isListing)) > 0
}

// IsProduct reports whether the page presents a product, and no article about it.
func (g *Graph) IsProduct() bool {
	return len(g.subjectsOf("Product")) > 0 && len(g.subjectsOf("Article")) == 0
}

// ownArticle returns the descriptions of the page's article; a theme and a plug-in
// often give one each. Articles with different headlines are a list of teasers,
// unless the page names one as its main entity.
func (g *Graph) ownArticle() []*Node {
	if g.IsListing() {
		return nil
	}
	articles := g.subjectsOf("Article")
	isMain := map[*Node]bool{}
	for _, page := range g.subjectsOf("WebPage") {
		for _, n := range page.Nodes("mainEntity") {
			isMain[n] = n.Is("Article")
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(articles), func(n *Node) bool { return !isMain[n] })
	if len(candidates) == 0 {
		candidates = articles
	}
	var title string
	for _, n := range candidates {
		title = cmp.Or(title, headline(n))
		if !sameHeadline(title, headline(n)) {
			return nil
		}
	}
	if title == "" && len(candidates) > 1 {
		return nil
	}
	return slices.DeleteFunc(articles, func(n *Node) bool { return !sameHeadline(title, headline(n)) })
}

func headline(n *Node) string {
	return textutil.Truncate(cmp.Or(n.Text("headline"), n.Text("name")), maxName)
}

// sameHeadline lets one be absent, or have the site's name after a separator.
func sameHeadline(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	rest, ok := strings.CutPrefix(b, a)
	return a == "" || ok && (rest == "" || strings.IndexAny(rest, "-|–—·") == 1)
}

// ParseDate reads an ISO 8601 date, with or without a time and a zone; UTC is assumed.
// It returns zero for anything else, and for a bare year or month, which are too
// coarse to compare with another date.
func ParseDate(text string) time.Time {
	text = strings.TrimSpace(text)
	if text == "" || len(text) > 64 {
		return time.Time{}
	}
	// Templates put spaces before the time and the zone.
	text = strings.ReplaceAll(strings.Replace(strings.ToUpper(text), " ", "T", 1), " ", "")
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02", "2006-01-02T15:04", "20060102T150405", "20060102"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", "UTC"} {
			if date, err := time.Parse(layout+zone, text); err == nil {
				return date
			}
		}
	}
	return time.Time{}
}
