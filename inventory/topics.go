package inventory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/keyphrase"
	"github.com/sitewalk-go/sitewalk/inventory/internal/topics"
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
	languages := topics.Languages(s.Snapshot)
	if options.Language == "" {
		result, err := s.topics.Get(ctx, func() (*TopicMap, error) { return s.mapTopics(ctx, languages) })
		if err != nil {
			return nil, err
		}
		return result.clone(), nil
	}
	code := model.PrimaryLanguage(options.Language)
	languages = slices.DeleteFunc(languages, func(l topics.Language) bool { return l.Code != code })
	if len(languages) == 0 {
		return nil, fmt.Errorf("an indexable page in the language %q in crawl %d: %w", code, crawl.ID, storage.ErrNotFound)
	}
	return s.mapTopics(ctx, languages)
}

// mapTopics maps one language after another, for as long as there is room for half the topics that the next may have.
func (s *cachedCrawl) mapTopics(ctx context.Context, languages []topics.Language) (*TopicMap, error) {
	m := &TopicMap{Topics: []Topic{}, Ties: []TopicTie{}, Unknown: s.missedLinksOrText()}
	for _, language := range languages {
		m.Pages += len(language.Pages)
		m.Unassigned += len(language.Pages)
		room := min(language.MaxTopics(), topics.Max-len(m.Topics))
		if m.OtherLanguages > 0 || 2*room < language.MaxTopics() {
			m.OtherLanguages += len(language.Pages)
			continue
		}
		c, err := topics.Cluster(ctx, s.vectors, language.Pages, room)
		if err != nil {
			return nil, err
		}
		names, err := c.Names(ctx)
		if err != nil {
			return nil, err
		}
		m.addTies(c)
		for group, name := range names {
			m.addTopic(c, group, name, language.Code)
		}
	}
	return m, nil
}

func (m *TopicMap) addTopic(c *topics.Clustering, group int, name keyphrase.Name, language string) {
	members, hub := c.Groups[group].Members, c.Hubs[group]
	topic := Topic{ID: len(m.Topics) + 1, Language: language, Terms: name.Terms, Hub: pageOf(c.Items[hub])}
	topic.Label = cmp.Or(name.Label, urls.RequestURI(topic.Hub.URL))
	if slices.ContainsFunc(m.Topics, func(other Topic) bool { return strings.EqualFold(other.Label, topic.Label) }) {
		topic.Label += " (" + language + ")"
	}
	linking := &topic.Linking
	for _, member := range members {
		page := TopicPage{
			Page: pageOf(c.Items[member.Item]), Centrality: hundredths(member.Likeness),
			TopicInbound: c.Inbound[member.Item], FromHub: c.HubLinksTo(member.Item), Unlinked: c.IsUnlinked(member.Item),
		}
		if page.Unlinked {
			linking.Unlinked++
		}
		topic.Pages = append(topic.Pages, page)
	}
	others := float64(len(members) - 1)
	linking.LinkedShare = hundredths(1 - float64(linking.Unlinked)/others)
	if led := len(c.LinksWithin(hub)); led > 0 {
		linking.HubShare = max(hundredths(float64(led)/others), 0.01)
	}
	linking.Grade = m.grade(linking.LinkedShare)
	m.Topics = append(m.Topics, topic)
	m.Unassigned -= len(members)
}

func (m *TopicMap) grade(linkedShare float64) TopicGrade {
	const strongShare, fairShare = 0.9, 0.6
	switch {
	case linkedShare >= strongShare:
		return TopicStrong
	case m.Unknown != "":
		return TopicUnknown
	case linkedShare >= fairShare:
		return TopicFair
	}
	return TopicWeak
}

// addTies adds the strongest of each topic that is about to be added. A tie's strength is the similarity of the two,
// plus the share of their links to other topics that run between them.
func (m *TopicMap) addTies(c *topics.Clustering) {
	// A tie is kept if it is the strongest of either topic, or among the closeTies strongest of both.
	const closeTies, minStrength = 3, 0.15
	first := len(m.Topics) + 1
	between, leaving := map[[2]int]int{}, map[int]int{}
	for item, targets := range c.Links {
		for _, target := range targets {
			if a, b := first+c.GroupOf[item], first+c.GroupOf[target]; min(a, b) >= first && a != b {
				between[[2]int{min(a, b), max(a, b)}]++
				leaving[a]++
				leaving[b]++
			}
		}
	}
	strength := func(t TopicTie) float64 {
		return t.Similarity + float64(t.Links)/math.Sqrt(float64(max(leaving[t.Topics[0]]*leaving[t.Topics[1]], 1)))
	}
	var all []TopicTie
	for b := range c.Groups {
		for a := range b {
			ids := [2]int{first + a, first + b}
			all = append(all, TopicTie{Topics: ids, Similarity: hundredths(c.Likeness(a, b)), Links: between[ids]})
		}
	}
	slices.SortStableFunc(all, func(x, y TopicTie) int { return cmp.Compare(strength(y), strength(x)) })
	seen := map[int]int{}
	for _, tie := range all {
		a, b := tie.Topics[0], tie.Topics[1]
		if strength(tie) >= minStrength && (min(seen[a], seen[b]) == 0 || max(seen[a], seen[b]) < closeTies) {
			m.Ties = append(m.Ties, tie)
		}
		seen[a]++
		seen[b]++
	}
}

// hundredths rounds a share down, so that only the whole is 1.
func hundredths(share float64) float64 { return math.Floor(100*share+1e-6) / 100 }
