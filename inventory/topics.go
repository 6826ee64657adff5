package inventory

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/inventory/internal/cluster"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// TopicOptions choose the pages of a topical map.
type TopicOptions struct {
	// Language is a tag, of which the first part counts, as "pt" of "pt-BR". Only the pages in that language are
	// mapped. Default: every language that there is room for.
	Language string `json:"language,omitempty"`
}

// Topics sorts a crawl's indexable pages into topics by their vectors and their links. It runs the embedding pass
// if it has to: see [Inventory.Embed]. The same crawl and vectors give the same map. A language that no indexable
// page declares gives an error that matches [storage.ErrNotFound].
func (inv *Inventory) Topics(ctx context.Context, crawl *archive.Crawl, options TopicOptions) (*TopicMap, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	languages, kept := s.topicLanguages(), &s.topics
	if options.Language != "" {
		code := model.PrimaryLanguage(options.Language)
		languages, kept = slices.DeleteFunc(languages, func(l topicLanguage) bool { return l.code != code }), new(pool.Lazy[TopicMap])
		if len(languages) == 0 {
			return nil, fmt.Errorf("an indexable page in the language %q in crawl %d: %w", code, crawl.ID, storage.ErrNotFound)
		}
	}
	topics, err := kept.Get(ctx, func() (*TopicMap, error) {
		space, err := inv.space(ctx, s)
		if err != nil {
			return nil, err
		}
		return s.mapTopics(ctx, space, languages)
	})
	if err != nil {
		return nil, err
	}
	return topics.clone(), nil
}

// mapTopics maps one language after another, for as long as there is room for half the topics that the next may have.
func (s *cachedCrawl) mapTopics(ctx context.Context, space *space, languages []topicLanguage) (*TopicMap, error) {
	result := &TopicMap{Topics: []Topic{}, Ties: []TopicTie{}, Unknown: s.textDoubt()}
	for _, language := range languages {
		result.Pages += len(language.pages)
		room := min(language.mostTopics(), maxTopics-len(result.Topics))
		if result.OtherLanguages > 0 || 2*room < language.mostTopics() {
			result.OtherLanguages += len(language.pages)
			continue
		}
		m := &topicMapper{cachedCrawl: s, firstID: len(result.Topics) + 1, doubtful: result.Unknown != ""}
		topics, err := m.run(ctx, space, language, room)
		if err != nil {
			return nil, err
		}
		result.Topics, result.Ties = append(result.Topics, topics...), append(result.Ties, m.ties()...)
	}
	result.Unassigned = result.Pages
	for i := range result.Topics {
		result.Unassigned -= len(result.Topics[i].Pages)
	}
	distinguishLabels(result.Topics)
	return result, nil
}

// topicMapper maps one language. An item is a page of it that has a subject, known by its index in items.
type topicMapper struct {
	*cachedCrawl
	*cluster.Result
	firstID int
	// doubtful is true if links may have been missed.
	doubtful bool
	items    []int
	// inMenu has the pages that the menu of the language links to.
	inMenu map[int]bool
	// links has the items that each links to in its content, in order.
	links [][]int
	// menuLinks has those that it links to in any other way, and steps those of them that are such as "Next" and "Up".
	menuLinks, steps [][]int
	// children has those of its topic that are filed under it: it links to them in its content, and they lead
	// back by a breadcrumb, a menu or "Up".
	children    [][]int
	linkedByKin []bool
}

func (m *topicMapper) run(ctx context.Context, space *space, language topicLanguage, most int) (topics []Topic, err error) {
	table, err := m.LinkTable(ctx)
	if err != nil {
		return nil, err
	}
	m.inMenu = findMenu(table, m.Original, language.pages)
	var vectors [][]float32
	for _, page := range language.pages {
		if space.vectors[page] != nil && m.seriesStart(page) == page && (!m.inMenu[page] || !m.hasUtilityName(page)) {
			m.items, vectors = append(m.items, page), append(vectors, space.vectors[page])
		}
	}
	m.readLinks(table, language.pages)
	// A topic has at least 2 pages, or 5 among a thousand, or 9 among ten thousand.
	fewest := max(2, int(math.Log2(float64(len(vectors)+1)))-4)
	m.Result, err = cluster.Find(ctx, cluster.Input{Vectors: vectors, Refers: m.links, Adjoins: m.steps, MaxGroups: most, MinSize: fewest})
	if err != nil {
		return nil, err
	}
	m.findChildren()
	m.findKinLinks()
	for i := range m.Groups {
		topics = append(topics, m.describe(i))
		topics[i].Language = language.code
	}
	return topics, m.name(ctx, topics)
}

// hundredths rounds a share down, so that only the whole is 1.
func hundredths(share float64) float64 { return math.Floor(100*share+1e-6) / 100 }
