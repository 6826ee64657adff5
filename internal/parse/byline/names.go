package byline

import (
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	maxNameBytes = 100
	maxAuthors   = 20
)

// names are those of a site, each as [squeeze] leaves it.
type names []string

func siteNames(url string, details *storage.Details, graph *schema.Graph) names {
	site := append(tagged(details, "og:site_name"), hostNames(url)...)
	for _, item := range graph.OfType("WebSite") {
		site = append(site, item.Text("name"))
	}
	for _, work := range graph.Works() {
		for _, publisher := range work.Nodes("publisher") {
			if !publisher.Is("Person") {
				site = append(site, publisher.Text("name"))
			}
		}
	}
	for i, name := range site {
		site[i] = squeeze(name)
	}
	slices.Sort(site)
	return site
}

// hostNames returns what a host calls its site. A subdomain is left out, since a blog's is often its author's name.
func hostNames(url string) []string {
	const longestSuffix = 3 // As in com.au.
	if !urls.IsWeb(url) {
		return nil
	}
	labels := strings.Split(urls.Hostname(url), ".")
	for len(labels) > 2 && (labels[0] == "www" || len(labels[1]) > longestSuffix) {
		labels = labels[1:]
	}
	return []string{labels[0], strings.Join(labels, ".")}
}

func squeeze(name string) string {
	return strings.ReplaceAll(textutil.Plain(html.UnescapeString(name)), " ", "")
}

var (
	creditPrefix = regexp.MustCompile(`(?i)^(?:(?:written |posted |posts |articles )?by:?|authors?:) `)
	// address matches a URL, a path, an email address, a handle, and a template that was not filled in.
	address = regexp.MustCompile(`://|^/|^www\.|@|[{<]|^\S+\.(?:html?|php|txt|com)$`)
	// placeholders are the accounts that software comes with, and the labels of links to an author.
	placeholders = []string{
		"admin", "administrator", "superuser", "webmaster", "author", "user", "unknown", "undefined", "null", "none", "viewprofile",
	}
)

// credit joins those of some candidates that are the name of an author.
func (site names) credit(candidates []string) string {
	var authors []string
	for _, name := range candidates {
		name = strings.Join(strings.Fields(textutil.Storable(html.UnescapeString(name))), " ")
		name = strings.Trim(creditPrefix.ReplaceAllString(name, ""), " ,|")
		if len(authors) < maxAuthors && site.isAuthor(name) && !slices.Contains(authors, name) {
			authors = append(authors, name)
		}
	}
	if strings.Contains(strings.Join(authors, ""), ",") {
		return strings.Join(authors, "; ")
	}
	return strings.Join(authors, ", ")
}

func (site names) isAuthor(name string) bool {
	if len(name) < 2 || len(name) > maxNameBytes || !strings.ContainsFunc(name, unicode.IsLetter) || address.MatchString(name) {
		return false
	}
	_, isSite := slices.BinarySearch(site, squeeze(name))
	return !isSite && !slices.Contains(placeholders, squeeze(name))
}
