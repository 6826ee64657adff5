// Package byline finds who wrote a page and when, in its structured data, its meta tags and the lines around its title.
// It prefers nothing to a guess.
package byline

import (
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The names of the meta tags that state each part of a byline, the most trusted first.
var (
	AuthorTags = []string{
		"citation_author", "parsely-author", "sailthru.author", "author", "article:author", "og:author", "dc.creator", "dcterms.creator",
		"citation_authors", "bepress_citation_author", "dc.creator.personalname", "dc.contributor.author", "eprints.creators_name", "byl",
	}
	PublishedTags = []string{
		"article:published_time", "citation_publication_date", "citation_date", "parsely-pub-date", "sailthru.date",
		"dcterms.issued", "dc.date.issued", "dcterms.created", "dcterms.date", "dc.date", "date",
		"citation_online_date", "citation_cover_date", "citation_year", "bepress_citation_date", "dc.date.created", "dcterms.available",
		"prism.publicationdate", "eprints.date", "og:published_time", "og:article:published_time", "pubdate", "publishdate", "publish_date",
	}
	ModifiedTags = []string{"article:modified_time", "og:updated_time", "dcterms.modified", "dc.date.modified"}
)

// IsTag reports whether a meta tag with a name, in lower case, is one that [Read] or [Shown] uses.
func IsTag(name string) bool {
	return slices.Contains(AuthorTags, name) || slices.Contains(PublishedTags, name) || slices.Contains(ModifiedTags, name) ||
		mayNameDate(name)
}

// mayNameDate reports whether a meta tag's name is like those that sites make up for a date, such as "last-updated".
func mayNameDate(name string) bool {
	return strings.Contains(name, "date") && !strings.Contains(name, "validate") ||
		strings.Contains(name, "published") || strings.Contains(name, "modified")
}

// Byline has a zero value for what the page does not state.
type Byline struct {
	// Author has ", " between the names of several, or "; " if one has a comma.
	Author              string
	Published, Modified time.Time
}

// Read returns a page's byline. Each part comes from the first source that has it.
func Read(page *layout.Page, details *storage.Details) Byline {
	graph := schema.Read(details.StructuredData)
	site := siteNames(page.URL, details, graph)
	var found Byline
	for _, work := range graph.Works() {
		found.fill(ofWork(work, site))
	}
	if graph.IsListing() || graph.IsProduct() {
		return found
	}
	found.fill(ofTags(details, site))
	found.fill(ofLines(linesOfByline(page, details), details.Dates, site))
	found.fill(Byline{Modified: lastEdited(page)})
	return found
}

func (b *Byline) fill(other Byline) {
	if b.Author == "" {
		b.Author = other.Author
	}
	if b.Published.IsZero() {
		b.Published = other.Published
	}
	if b.Modified.IsZero() {
		b.Modified = other.Modified
	}
}

func ofWork(work *schema.Node, site names) Byline {
	authors := slices.Clone(work.Texts("author"))
	for _, author := range work.Nodes("author") {
		authors = append(authors, author.Text("name"))
	}
	return Byline{
		Author:    site.credit(authors),
		Published: firstDate(slices.Concat(work.Texts("datePublished"), work.Texts("dateCreated"))),
		Modified:  firstDate(work.Texts("dateModified")),
	}
}

func ofTags(details *storage.Details, site names) Byline {
	found := Byline{Published: firstDate(tagged(details, PublishedTags...)), Modified: firstDate(tagged(details, ModifiedTags...))}
	for _, name := range AuthorTags {
		found.fill(Byline{Author: site.credit(tagged(details, name))})
	}
	return found
}

// tagged returns the contents of the meta tags with some names, in the order of the names.
func tagged(details *storage.Details, names ...string) (contents []string) {
	for _, name := range names {
		for _, tag := range details.Meta {
			if tag.Name == name {
				contents = append(contents, tag.Content)
			}
		}
	}
	return contents
}
