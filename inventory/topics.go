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
		c, err := topics.Cluster(ctx, s.Source, language.Pages, room)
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

// TopicMap is the subjects that a site covers, and how well its pages on each link to one another.
type TopicMap struct {
	// Topics has those of the main language first, and the largest first within a language.
	// It is empty for a site with no two pages alike.
	Topics []Topic `json:"topics"`
	// Ties has the strongest of each topic that has any, and a few more. None joins two languages.
	Ties []TopicTie `json:"ties"`
	// Pages counts the indexable pages, a page and its exact copies as one, but not archives, later pages of lists or
	// utility pages. Unassigned is how many of them are in no topic.
	Pages      int `json:"pages"`
	Unassigned int `json:"unassigned"`
	// OtherLanguages is how many of those are in a language that the map has no room for.
	OtherLanguages int `json:"other_languages"`
	// Unknown is why the crawl may have missed links or text, or empty. If it is set, a page that
	// is unlinked may have a link from one that was not read.
	Unknown string `json:"unknown,omitempty"`
}

// Topic is a group of pages on one subject. A page is in at most one.
type Topic struct {
	// ID is its place in [TopicMap.Topics], from 1. Another crawl or embedder numbers its topics afresh.
	ID int `json:"id"`
	// Label names it in the site's own words, and is unlike that of any other topic.
	Label string `json:"label"`
	// Language is the primary tag that its pages declare, such as "en", or empty.
	Language string `json:"language,omitempty"`
	// Terms are the words and phrases that most set it apart, the best first.
	Terms []string `json:"terms"`
	// Hub is the one of its pages that best leads to the others, or the most central if none links to another.
	Hub     Page         `json:"hub"`
	Linking TopicLinking `json:"linking"`
	// Pages has the most central first.
	Pages []TopicPage `json:"pages"`
}

// TopicPage is a page in a topic.
type TopicPage struct {
	Page
	// Centrality is how like the topic as a whole it is, from 0 to 1.
	Centrality float64 `json:"centrality"`
	// TopicInbound counts the other pages of the topic that link to it in their content.
	TopicInbound int `json:"topic_inbound"`
	// FromHub is true if the hub is one of those.
	FromHub bool `json:"from_hub"`
	// Unlinked is true if there are none, no closely related page elsewhere links to it, and it is no way into the topic:
	// neither the hub, the homepage, a page in the site's menu, nor one that others of the topic are filed under.
	Unlinked bool `json:"unlinked"`
}

// TopicLinking is how well a topic's pages link to one another. Only links in content count: not those of a
// menu or of a page that lists most of the site, nor "Next" and "Previous", nor any that is nofollow.
type TopicLinking struct {
	Grade TopicGrade `json:"grade"`
	// LinkedShare is how many of its pages besides the hub are not unlinked, from 0 to 1. HubShare is how
	// many of them the hub links to, and 0 only if that is none.
	LinkedShare float64 `json:"linked_share"`
	HubShare    float64 `json:"hub_share"`
	// Unlinked counts the pages that are [TopicPage.Unlinked].
	Unlinked int `json:"unlinked"`
}

// TopicGrade sums up a [TopicLinking].
type TopicGrade string

// The grades.
const (
	TopicStrong  TopicGrade = "strong"  // a linked share of 0.9 or more
	TopicFair    TopicGrade = "fair"    // of 0.6 or more
	TopicWeak    TopicGrade = "weak"    // of less
	TopicUnknown TopicGrade = "unknown" // not strong by what was read, but see [TopicMap.Unknown]
)

// TopicTie is how two topics are related.
type TopicTie struct {
	// Topics has their IDs, the lower first.
	Topics [2]int `json:"topics"`
	// Similarity is how alike their subjects are, from 0 to 1.
	Similarity float64 `json:"similarity"`
	// Links counts the links in content from a page of either to a page of the other, each pair of pages
	// once in each direction.
	Links int `json:"links"`
}

func (m *TopicMap) clone() *TopicMap {
	detach := func(page *Page) {
		if page.Depth != nil {
			page.Depth = new(*page.Depth)
		}
	}
	c := *m
	c.Topics = slices.Clone(m.Topics)
	c.Ties = slices.Clone(m.Ties)
	for i := range c.Topics {
		topic := &c.Topics[i]
		topic.Terms = slices.Clone(topic.Terms)
		topic.Pages = slices.Clone(topic.Pages)
		detach(&topic.Hub)
		for j := range topic.Pages {
			detach(&topic.Pages[j].Page)
		}
	}
	return &c
}
