package inventory

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
)

const maxTopics = 30

// topicLanguage is the pages in one language. Each language is mapped alone, as pages are otherwise more alike by
// their language than by their subject.
type topicLanguage struct {
	code  string
	pages []int
}

// topicLanguages sorts the indexable pages by language, the main one first and then the largest. A page that
// declares none is taken to be in the main one.
func (s *cachedCrawl) topicLanguages() []topicLanguage {
	pages := map[string][]int{}
	for page := range s.Pages {
		if s.Pages[page].Indexable && s.Original[page] == page {
			code := model.PrimaryLanguage(s.Pages[page].Language)
			pages[code] = append(pages[code], page)
		}
	}
	var languages []topicLanguage
	for _, code := range slices.Sorted(maps.Keys(pages)) {
		if code != "" {
			languages = append(languages, topicLanguage{code, pages[code]})
		}
	}
	slices.SortStableFunc(languages, func(a, b topicLanguage) int { return cmp.Compare(len(b.pages), len(a.pages)) })
	if languages == nil {
		return []topicLanguage{{pages: pages[""]}}
	}
	// The homepage's language is the main one, unless it has little else.
	if home, ok := s.LandingID(s.Crawl.Home); ok {
		at := slices.IndexFunc(languages, func(l topicLanguage) bool { return l.code == model.PrimaryLanguage(s.Pages[home].Language) })
		if at > 0 && 2*len(languages[at].pages) >= len(languages[0].pages) {
			languages = slices.Concat(languages[at:at+1], languages[:at], languages[at+1:])
		}
	}
	languages[0].pages = slices.Sorted(slices.Values(append(languages[0].pages, pages[""]...)))
	return languages
}

// mostTopics is how many a language's pages may be sorted into, were it the only one.
func (l *topicLanguage) mostTopics() int {
	return min(int(math.Sqrt(float64(len(l.pages))))+2, maxTopics)
}
