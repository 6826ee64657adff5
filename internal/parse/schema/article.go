package schema

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Article is what an article states of its origin.
type Article struct {
	// Date is true for a date of publication or of change, readable or not.
	Author, Date bool
}

// Article describes the page's own article. It reports false if there is none, or
// only teasers.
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

// ownArticle returns the descriptions of the page's article; a theme and a plug-in
// often give one each. Articles with different headlines are a list of teasers,
// unless the page names one as its main entity.
func (g *Graph) ownArticle() []*Node {
	articles := g.subjectsOf("Article")
	isListing := func(t string) bool { return t == "CollectionPage" || t == "SearchResultsPage" || t == "ProfilePage" }
	isMain := map[*Node]bool{}
	for _, page := range g.subjectsOf("WebPage") {
		if slices.ContainsFunc(page.types, isListing) {
			return nil
		}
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
	if len(text) > 64 {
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
