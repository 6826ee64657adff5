package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse/byline"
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
		p.Report(Fault{Message: "Is an article, but states no " + what, Cause: what})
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

// isOpenGraphArticle reports whether a page has the og:type article. Where the homepage has it too, it takes a date as well.
func isOpenGraphArticle(p *Pass, page *Page) bool {
	type everyPageIs bool
	saysSo := func(page *Page) bool { return metaTag(page, "og:type") == "article" }
	if !saysSo(page) {
		return false
	}
	isTemplate := engine.Shared(p, func(p *Pass) everyPageIs {
		home := p.Record(p.Home)
		if !home.OK() || !isHomepage(p, p.Home) {
			return false
		}
		_, details := p.Content(home.Page)
		return everyPageIs(saysSo(&Page{Details: details}))
	})
	return !bool(isTemplate) || metaTag(page, byline.PublishedTags...) != ""
}

var (
	// unsignedSection matches a host's first label or a folder under which pages are not signed, whatever their markup says.
	unsignedSection = regexp.MustCompile(`^(?:docs?|documentation|reference|manuals?|api|wiki|help|support|forums?|threads?|` +
		`products?|shop|store|collections?|category|services?|solutions?|features?|pricing|about(?:-us)?|contact(?:-us)?|careers|legal)$`)
	signedSection = regexp.MustCompile(`^(?:blogs?|news|articles?|posts?|stories)$`)
)

// needsByline reports whether readers would expect an author and a date of a page that calls itself an article.
func needsByline(p *Pass, page *Page) bool {
	if isListing(page.Record) || isHomepage(p, page.URL) {
		return false
	}
	label, _, _ := strings.Cut(urls.Hostname(page.URL), ".")
	sections := append(strings.Split(strings.ToLower(urls.Path(page.URL)), "/"), label)
	return slices.ContainsFunc(sections, signedSection.MatchString) || !slices.ContainsFunc(sections, unsignedSection.MatchString)
}

// guessLayout lays a page out by its lines, which is enough to find a byline and reads nothing more from the store.
func guessLayout(page *Page) *layout.Page {
	laidOut := &layout.Page{URL: page.URL, Text: page.Text, Layout: layout.Guess(page.Text, page.Details.Headings, storage.Span{})}
	for i := range page.Links {
		laidOut.Links = append(laidOut.Links, page.Links[i].Link)
	}
	return laidOut
}
