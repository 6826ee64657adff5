package inventory

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/schema"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// pageType returns what sort of page one plainly is, or "". A name such as /privacy comes before markup,
// which themes put on every page alike.
func (s *snapshot) pageType(page *content, graph *schema.Graph, links *linkTable) string {
	folders := pathFolders(page.URL)
	if len(folders) > 0 && s.isLanguageFolder(folders[0], page.index) {
		folders = folders[1:]
	}
	if page.URL == s.crawl.Home || len(folders) == 0 && !strings.Contains(page.URL, "?") {
		return "home"
	}
	return cmp.Or(typeByName(folders), typeBySchema(graph), typeByOpenGraph(page.details.Meta), s.typeByLinks(page.index, links))
}

// pathFolders returns the segments of a URL's path in lower case, less an extension and a last "index".
func pathFolders(url string) []string {
	name := strings.ToLower(urls.Path(url))
	name = strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "/index")
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// typeByName goes by the whole name of a page near the root: /docs/api/search is about searching.
func typeByName(folders []string) string {
	if len(folders) == 2 && slices.Contains([]string{"pages", "policies", "legal", "about", "company", "info"}, folders[0]) {
		folders = folders[1:]
	}
	if len(folders) != 1 {
		return ""
	}
	switch strings.ReplaceAll(folders[0], "_", "-") {
	case "contact", "contact-us", "contactus", "get-in-touch", "kontakt", "contacto", "contatti", "contato", "nous-contacter":
		return "contact"
	case "about", "about-us", "aboutus", "our-story", "ueber-uns", "uber-uns", "a-propos", "chi-siamo", "quienes-somos", "over-ons":
		return "about"
	case "legal", "legalnotice", "legal-notice", "privacy", "privacy-policy", "privacy-notice", "terms", "terms-of-service", "terms-of-use",
		"terms-and-conditions", "tos", "cookie-policy", "refund-policy", "disclaimer", "license", "licence", "copyright", "imprint",
		"impressum", "datenschutz", "agb", "mentions-legales", "aviso-legal":
		return "legal"
	case "faq", "faqs":
		return "faq"
	case "search":
		return "search"
	case "login", "log-in", "signin", "sign-in", "signup", "sign-up", "account", "my-account":
		return "account"
	case "cart", "basket", "checkout":
		return "checkout"
	}
	return ""
}

// typeBySchema goes by what a page presents, not by what it mentions.
func typeBySchema(graph *schema.Graph) string {
	count := func(family string) (n int) {
		for _, subject := range graph.Subjects() {
			if subject.Is(family) {
				n++
			}
		}
		return n
	}
	for _, rule := range [][2]string{
		{"ContactPage", "contact"}, {"AboutPage", "about"}, {"SearchResultsPage", "search"}, {"CheckoutPage", "checkout"},
		{"CollectionPage", "listing"}, {"Product", "product"}, {"Recipe", "recipe"}, {"JobPosting", "job"}, {"Event", "event"},
	} {
		// A theme and a plug-in may each describe the one thing; more than that is a list.
		if n := count(rule[0]); n > 2 {
			return "listing"
		} else if n > 0 {
			return rule[1]
		}
	}
	switch _, own := graph.Article(); {
	case own:
		return "article"
	case count("Article") > 1 || count("ItemList") > 0:
		return "listing"
	case count("FAQPage") > 0:
		return "faq"
	}
	return ""
}

// typeByOpenGraph wants a date of an article, since plug-ins call every page but the homepage one.
func typeByOpenGraph(tags []storage.Meta) string {
	value := func(name string) string {
		if i := slices.IndexFunc(tags, func(tag storage.Meta) bool { return tag.Name == name }); i >= 0 {
			return strings.ToLower(tags[i].Content)
		}
		return ""
	}
	switch kind := value("og:type"); {
	case kind == "product" || kind == "product.item":
		return "product"
	case kind == "article" && value("article:published_time") != "":
		return "article"
	}
	return ""
}

// typeByLinks finds the page that is little but links to others.
func (s *snapshot) typeByLinks(page int, links *linkTable) string {
	const fewestListed, wordsForEach = 10, 12
	listed, total := len(links.contentTargets(page)), s.pages[page].WordCount
	if listed >= fewestListed && total > 0 && total <= listed*wordsForEach {
		return "listing"
	}
	return ""
}
