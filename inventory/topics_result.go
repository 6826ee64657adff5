package inventory

import "slices"

// TopicMap is the subjects that a site covers, and how well its pages on each link to one another.
type TopicMap struct {
	// Topics has those of the main language first, and the largest first within a language.
	// It is empty for a site with no two pages alike.
	Topics []Topic `json:"topics"`
	// Ties has the strongest of each topic that has any, and a few more. None joins two languages.
	Ties []TopicTie `json:"ties"`
	// Pages counts the indexable pages, a page and its exact copies as one. Unassigned is how many of
	// them are in no topic.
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

// clone returns a copy that shares nothing.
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
