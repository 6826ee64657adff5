package topics

import (
	"cmp"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// Max is the most topics that a map has.
const Max = 30

// Language is the pages in one language. Each is clustered alone, as pages are otherwise more alike by their
// language than by their subject.
type Language struct {
	Code  string
	Pages []*model.Row
}

// Languages sorts the indexable pages by language, the main one first and then the largest. A page that
// declares none is taken to be in the main one.
func Languages(s *snapshot.Snapshot) (languages []Language) {
	pages := map[string][]*model.Row{}
	for _, page := range s.Pages {
		if page.Indexable && s.Original(page) == page {
			code := model.PrimaryLanguage(page.Language)
			pages[code] = append(pages[code], page)
		}
	}
	for _, code := range slices.Sorted(maps.Keys(pages)) {
		if code != "" {
			languages = append(languages, Language{code, pages[code]})
		}
	}
	if languages == nil {
		return []Language{{Pages: pages[""]}}
	}
	slices.SortStableFunc(languages, func(a, b Language) int { return len(b.Pages) - len(a.Pages) })
	// The homepage's language is the main one, unless it has few pages.
	at := slices.IndexFunc(languages, func(l Language) bool { return l.Code == model.PrimaryLanguage(s.HomeLanguage()) })
	if at > 0 && 2*len(languages[at].Pages) >= len(languages[0].Pages) {
		languages = slices.Concat(languages[at:at+1], languages[:at], languages[at+1:])
	}
	languages[0].Pages = model.Unique(append(languages[0].Pages, pages[""]...))
	return languages
}

// MaxTopics is how many a language's pages may be sorted into, were it the only one.
func (l Language) MaxTopics() int { return min(int(math.Sqrt(float64(len(l.Pages))))+2, Max) }

// utilityName is the last part of the URL of a page that any site has, whatever its subject.
var utilityName = regexp.MustCompile(
	`^(?:(?:privacy|returns?|refunds?|shipping|delivery|legal|accessibility)[-_]?(?:policy|notice|statement)|` +
		`cookies?[-_]?(?:policy|notice)|terms(?:[-_].*(?:conditions|use|service))?|(?:about|contact)(?:[-_]?us)?|` +
		`privacy|returns|legal|disclaimer|imprint|site-?map|log-?in|sign-?in|(?:my-)?account|cart|basket|checkout|` +
		`impressum|datenschutz|agb|kontakt|mentions-legales|cgv|aviso-legal|contacto)$`)

// hasUtilityName reports whether a page's URL is such as /privacy or /contact-us.html.
func hasUtilityName(page *model.Row) bool {
	name := path.Base(urls.Path(page.URL))
	return utilityName.MatchString(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))))
}

// seriesStart returns the first page of the series that a page continues, as /blog/ for /blog/page/2. That is the
// page itself if it continues none. A number without such a first page may as well name a page.
func (c *Clustering) seriesStart(page *model.Row) *model.Row {
	first, second := urls.Paged(page.URL)
	start := cmp.Or(c.Landing(first), c.Landing(first+"/"), c.Landing(first+"/index.html"))
	if start == nil || c.Landing(second) == nil {
		return page
	}
	return c.Original(start)
}

// findMenu notes the pages that most of some pages link to outside their content.
func (c *Clustering) findMenu(table *model.LinkTable, pages []*model.Row) {
	c.inMenu = map[*model.Row]bool{}
	counts := make([]int, len(c.Pages))
	lastSource := make([]*model.Row, len(c.Pages))
	for _, page := range pages {
		for use, form := range table.On(page) {
			if form.Target == nil || use.InContent {
				continue
			}
			if target := c.Original(form.Target); lastSource[target.PageID] != page {
				lastSource[target.PageID] = page
				counts[target.PageID]++
			}
		}
	}
	for _, page := range c.Pages {
		c.inMenu[page] = model.PrevalenceOf(counts[page.PageID], len(pages)) == model.Dominant
	}
}
