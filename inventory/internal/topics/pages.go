package topics

import (
	"context"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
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
// declares none is taken to be in the main one. Archives and later pages are left out: they repeat pages on any subject.
func Languages(s *snapshot.Snapshot) (languages []Language) {
	// A homepage is no archive, but may be the first page of one.
	startsArchive := map[string]bool{}
	for _, page := range s.Content {
		if page.Graph.Archive {
			startsArchive[page.Graph.FirstPage] = true
		}
	}
	originals := model.Filter(s.Content, func(page *model.Row) bool {
		return page.Indexable && !page.IsListPage() && !startsArchive[page.URL] && s.Original(page) == page
	})
	pages := lists.GroupBy(originals, func(page *model.Row) string { return model.PrimaryLanguage(page.Language) })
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

func hasUtilityName(page *model.Row) bool {
	name := path.Base(urls.Path(page.URL))
	return utilityName.MatchString(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))))
}

// findStubs returns the pages that are far shorter than most, say next to nothing and lead nowhere, as a picture's page does.
// They are alike only in their template.
func findStubs(ctx context.Context, s *snapshot.Snapshot, table *model.LinkTable, pages []*model.Row) (map[*model.Row]bool, error) {
	const longestText, mostLinks = 160, 1
	if len(pages) == 0 {
		return nil, nil
	}
	words := lists.Map(pages, func(page *model.Row) int { return page.WordCount })
	slices.Sort(words)
	short := model.Filter(pages, func(page *model.Row) bool {
		return 2*page.WordCount < words[len(words)/2] && len(table.ContentTargets(page)) <= mostLinks
	})
	stubs := map[*model.Row]bool{}
	return stubs, s.VisitOwn(ctx, short, model.Text, func(page *model.LaidOut, boilerplate *model.Boilerplate) {
		stubs[page.Row] = len(boilerplate.OwnText(&page.Page)) <= longestText
	})
}
