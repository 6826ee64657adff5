package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// PageType is what sort of page one is: the Value of a [FactPageType]. Later releases may add types.
type PageType string

// The types.
const (
	PageTypeHome     PageType = "home"
	PageTypeArticle  PageType = "article"
	PageTypeProduct  PageType = "product"
	PageTypeListing  PageType = "listing"
	PageTypeRecipe   PageType = "recipe"
	PageTypeEvent    PageType = "event"
	PageTypeJob      PageType = "job"
	PageTypeContact  PageType = "contact"
	PageTypeAbout    PageType = "about"
	PageTypeLegal    PageType = "legal"
	PageTypeFAQ      PageType = "faq"
	PageTypeSearch   PageType = "search"
	PageTypeAccount  PageType = "account"
	PageTypeCheckout PageType = "checkout"
)

// pageType returns what sort of page one plainly is, or "". A name such as /privacy comes before markup,
// which themes put on every page alike.
func (s *cachedCrawl) pageType(page *model.Content, links *model.LinkTable) PageType {
	folders := pathFolders(page.URL)
	if len(folders) > 0 && isLanguageFolder(folders[0], page.Row) {
		folders = folders[1:]
	}
	if s.IsHome(page.Row) || len(folders) == 0 && !strings.Contains(page.URL, "?") {
		return PageTypeHome
	}
	if page.Graph.Archive {
		return PageTypeListing
	}
	graph := schema.Read(page.Details.StructuredData)
	return cmp.Or(typeByName(folders), typeBySchema(graph), typeByOpenGraph(page.Details.Meta), typeByLinks(page.Row, links))
}

func pathFolders(url string) []string {
	name := strings.ToLower(urls.Path(url))
	name = strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "/index")
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// typeByName goes by the whole name of a page near the root: /docs/api/search is about searching.
func typeByName(folders []string) PageType {
	if len(folders) == 2 && slices.Contains([]string{"pages", "policies", "legal", "about", "company", "info"}, folders[0]) {
		folders = folders[1:]
	}
	if len(folders) != 1 {
		return ""
	}
	switch strings.ReplaceAll(folders[0], "_", "-") {
	case "contact", "contact-us", "contactus", "get-in-touch", "kontakt", "contacto", "contatti", "contato", "nous-contacter":
		return PageTypeContact
	case "about", "about-us", "aboutus", "our-story", "ueber-uns", "uber-uns", "a-propos", "chi-siamo", "quienes-somos", "over-ons":
		return PageTypeAbout
	case "legal", "legalnotice", "legal-notice", "privacy", "privacy-policy", "privacy-notice", "terms", "terms-of-service", "terms-of-use",
		"terms-and-conditions", "tos", "cookie-policy", "refund-policy", "disclaimer", "license", "licence", "copyright", "imprint",
		"impressum", "datenschutz", "agb", "mentions-legales", "aviso-legal":
		return PageTypeLegal
	case "faq", "faqs":
		return PageTypeFAQ
	case "search":
		return PageTypeSearch
	case "login", "log-in", "signin", "sign-in", "signup", "sign-up", "account", "my-account":
		return PageTypeAccount
	case "cart", "basket", "checkout":
		return PageTypeCheckout
	}
	return ""
}

// typeBySchema goes by what a page presents, not by what it mentions.
func typeBySchema(graph *schema.Graph) PageType {
	count := func(family string) (n int) {
		for _, subject := range graph.Subjects() {
			if subject.Is(family) {
				n++
			}
		}
		return n
	}
	for _, rule := range []struct {
		family string
		is     PageType
	}{
		{"ContactPage", PageTypeContact}, {"AboutPage", PageTypeAbout},
		{"SearchResultsPage", PageTypeSearch}, {"CheckoutPage", PageTypeCheckout},
		{"CollectionPage", PageTypeListing}, {"Product", PageTypeProduct},
		{"Recipe", PageTypeRecipe}, {"JobPosting", PageTypeJob}, {"Event", PageTypeEvent},
	} {
		// A theme and a plug-in may each describe the one thing; more than that is a list.
		if n := count(rule.family); n > 2 {
			return PageTypeListing
		} else if n > 0 {
			return rule.is
		}
	}
	switch _, own := graph.Article(); {
	case own:
		return PageTypeArticle
	case count("Article") > 1 || count("ItemList") > 0:
		return PageTypeListing
	case count("FAQPage") > 0:
		return PageTypeFAQ
	}
	return ""
}

// typeByOpenGraph wants a date of an article, since plug-ins call every page but the homepage one.
func typeByOpenGraph(tags []storage.Meta) PageType {
	value := func(name string) string {
		if i := slices.IndexFunc(tags, func(tag storage.Meta) bool { return tag.Name == name }); i >= 0 {
			return strings.ToLower(tags[i].Content)
		}
		return ""
	}
	switch kind := value("og:type"); {
	case kind == "product" || kind == "product.item":
		return PageTypeProduct
	case kind == "article" && value("article:published_time") != "":
		return PageTypeArticle
	}
	return ""
}

// typeByLinks finds the page that is little but links to others.
func typeByLinks(page *model.Row, links *model.LinkTable) PageType {
	const fewestListed, wordsForEach = 10, 12
	listed, total := len(links.ContentTargets(page)), page.WordCount
	if listed >= fewestListed && total > 0 && total <= listed*wordsForEach {
		return PageTypeListing
	}
	return ""
}
