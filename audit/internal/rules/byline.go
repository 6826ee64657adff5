package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse/byline"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func checkBylines(p *Pass, page *Page) {
	graph := schemaOf(p, page)
	stated, isArticle := graph.Article()
	// SEO plugins give every page the og:type article, and tell real ones apart in structured data.
	if !isArticle && (len(page.Details.StructuredData) > 0 || !isOpenGraphArticle(p, page)) || !needsByline(p, page) {
		return
	}
	stated.Author = stated.Author || metaTag(page, byline.AuthorTags...) != ""
	stated.Date = stated.Date || len(page.Details.Dates) > 0 ||
		metaTag(page, byline.PublishedTags...) != "" || metaTag(page, byline.ModifiedTags...) != ""
	if lacking(stated) == "" {
		return
	}
	author, date := byline.Shown(guessLayout(page), &page.Details)
	if what := lacking(schema.Article{Author: stated.Author || author, Date: stated.Date || date}); what != "" {
		// A credit that is not found may still be somewhere in the text, so the message speaks only of the markup.
		p.Report(Fault{Message: "Is an article, but its markup states no " + what, Cause: what})
	}
}

func lacking(stated schema.Article) string {
	var missing []string
	if !stated.Author {
		missing = append(missing, "author")
	}
	if !stated.Date {
		missing = append(missing, "date")
	}
	return strings.Join(missing, " or ")
}

// isOpenGraphArticle reports whether a page has the og:type article, and more to show for it, since many a theme gives that to
// every page: a post's URL or prose, and either a date of publication or a homepage of another type.
func isOpenGraphArticle(p *Pass, page *Page) bool {
	type everyPageIs bool
	saysSo := func(page *Page) bool { return metaTag(page, "og:type") == "article" }
	if !saysSo(page) {
		return false
	}
	isPost := isInSection(page, signedSection)
	if !isPost && !isProse(pagekind.MainText(page.Text, &page.Details)) {
		return false
	}
	if metaTag(page, byline.PublishedTags...) != "" {
		return true
	}
	if !isPost && metaTag(page, byline.ModifiedTags...) != "" {
		return false // Plugins date the last edit of every page, and the publication only of posts.
	}
	isTemplate := engine.Shared(p, func(p *Pass) everyPageIs {
		home := p.Record(p.Home)
		if !home.OK() || !isHomepage(p, p.Home) {
			return false
		}
		_, details := p.Content(home.Page)
		return everyPageIs(saysSo(&Page{Details: details}))
	})
	return !bool(isTemplate)
}

// isProse reports whether most of a text is in paragraphs, as that of a shop's or a service's page is not.
func isProse(text string) bool {
	const paragraphBytes = 200
	inParagraphs := 0
	for line := range strings.Lines(text) {
		if len(line) >= paragraphBytes {
			inParagraphs += len(line)
		}
	}
	return 3*inParagraphs >= 2*len(text)
}

var (
	// unsignedSection matches a host's first label or a folder under which pages are not signed, whatever their markup says.
	unsignedSection = regexp.MustCompile(`^(?:docs?|documentation|reference|glossary|manuals?|api|wiki|help|support|forums?|threads?|` +
		`developers?|get(?:ting)?-started|` +
		`products?|shop|store|collections?|category|services?|solutions?|features?|pricing|about(?:-us)?|contact(?:-us)?|careers|legal)$`)
	signedSection = regexp.MustCompile(`^(?:blogs?|news|articles?|posts?|stories)$`)
)

// needsByline reports whether readers would expect an author and a date of a page that calls itself an article.
func needsByline(p *Pass, page *Page) bool {
	if pagekind.IsListPage(page.Page) || isHomepage(p, page.URL) {
		return false
	}
	return isInSection(page, signedSection) || !isInSection(page, unsignedSection)
}

func isInSection(page *Page, section *regexp.Regexp) bool {
	label, _, _ := strings.Cut(urls.Hostname(page.URL), ".")
	return section.MatchString(label) || slices.ContainsFunc(strings.Split(strings.ToLower(urls.Path(page.URL)), "/"), section.MatchString)
}

// guessLayout lays a page out by its lines, which is enough to find a byline and reads nothing more from the store.
func guessLayout(page *Page) *layout.Page {
	laidOut := &layout.Page{URL: page.URL, Text: page.Text, Layout: layout.Guess(page.Text, page.Details.Headings, storage.Span{})}
	for i := range page.Links {
		laidOut.Links = append(laidOut.Links, page.Links[i].Link)
	}
	return laidOut
}
