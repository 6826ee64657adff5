package inventory

import (
	"context"
	"math"

	"github.com/sitewalk-go/sitewalk/internal/cluster"
	"github.com/sitewalk-go/sitewalk/internal/reasons"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const maxTopics = 30

// Topics sorts a crawl's indexable pages into topics by their vectors and their links. It runs the embedding pass
// if it has to: see [Inventory.Embed]. The same crawl and vectors give the same map.
func (inv *Inventory) Topics(ctx context.Context, crawl *archive.Crawl) (*TopicMap, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	topics, err := s.topics.get(ctx, func() (*TopicMap, error) {
		space, err := inv.space(ctx, s)
		if err != nil {
			return nil, err
		}
		return (&topicMapper{snapshot: s}).run(ctx, space)
	})
	if err != nil {
		return nil, err
	}
	return topics.clone(), nil
}

// topicMapper makes one map. An item is a page that may be in a topic, known by its index in items.
type topicMapper struct {
	*snapshot
	items []int
	// links has the items that each links to in its content.
	links [][]int
	// topicOf has the index of each item's topic, or -1.
	topicOf []int
	*cluster.Result
}

func (m *topicMapper) run(ctx context.Context, space *space) (*TopicMap, error) {
	result := &TopicMap{Topics: []Topic{}, Unknown: words.List(reasons.Shortfalls(m.crawl.Incomplete))}
	var vectors [][]float32
	for page := range m.pages {
		if m.pages[page].Indexable && m.original[page] == page {
			if result.Pages++; space.vectors[page] != nil {
				m.items, vectors = append(m.items, page), append(vectors, space.vectors[page])
			}
		}
	}
	if err := m.readLinks(ctx); err != nil {
		return nil, err
	}
	if err := m.group(ctx, vectors); err != nil {
		return nil, err
	}
	result.Unassigned, result.Ties = result.Pages, m.ties()
	for i := range m.Groups {
		result.Topics = append(result.Topics, m.describe(i, result.Unknown != ""))
		result.Unassigned -= len(m.Groups[i].Members)
	}
	return result, m.name(ctx, result.Topics)
}

func (m *topicMapper) group(ctx context.Context, vectors [][]float32) (err error) {
	n := float64(len(vectors))
	m.Result, err = cluster.Find(ctx, cluster.Input{
		Vectors: vectors, Refers: m.links,
		MaxGroups: min(int(math.Sqrt(n))+2, maxTopics), MinSize: max(2, int(math.Log2(n+1))-4),
	})
	if err != nil {
		return err
	}
	m.topicOf = make([]int, len(m.items))
	for item := range m.topicOf {
		m.topicOf[item] = -1
	}
	for topic, group := range m.Groups {
		for _, member := range group.Members {
			m.topicOf[member.Item] = topic
		}
	}
	return nil
}

// hundredths rounds a share down, so that only the whole is 1.
func hundredths(share float64) float64 { return math.Floor(100*share+1e-6) / 100 }
