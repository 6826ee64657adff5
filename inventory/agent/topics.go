package agent

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// TopicsInput is the arguments of get_topical_map.
type TopicsInput struct {
	Topic int    `json:"topic,omitempty" jsonschema:"A topic's id in this crawl."`
	URL   string `json:"url,omitempty" jsonschema:"A page, for its topic."`

	UnlinkedOnly bool `json:"unlinked_only,omitempty" jsonschema:"Only pages that no related page links to, or topics with some."`

	Selection
	Window
}

// TopicsResult has a page of Topics, or else one Topic with a page of its Pages.
type TopicsResult struct {
	Provenance
	// Unknown says why a page that seems unlinked may not be.
	Unknown string `json:"unknown,omitempty"`
	// Unassigned is how many indexable pages are in no topic.
	Unassigned int    `json:"unassigned"`
	Topic      *Topic `json:"topic,omitempty"`
	// Page is how the page at url stands in the topic.
	Page *inventory.TopicPage `json:"page,omitempty"`
	Paging
	// Topics has the largest first.
	Topics []Topic `json:"topics,omitzero"`
	// Pages has the most central first.
	Pages []inventory.TopicPage `json:"pages,omitzero"`
}

// Topic is an [inventory.Topic] in short.
type Topic struct {
	ID    int    `json:"id"`
	Label string `json:"label"`
	// Terms are up to five that set it apart.
	Terms []string `json:"terms"`
	Pages int      `json:"pages"`
	// Hub is the URL of the page that best leads to the others; if hub_share is 0, merely the most central.
	Hub string `json:"hub"`
	// Linking has the shares of its pages that another of them, and its hub, link to outside the menus.
	Linking inventory.TopicLinking `json:"linking"`
	// Related has the ids of up to five topics that are most tied to it.
	Related []int `json:"related"`
}

// GetTopicalMap lists a site's topics, or the pages of one.
func (t *Tools) GetTopicalMap(ctx context.Context, in TopicsInput) (*TopicsResult, error) {
	if in.Topic != 0 && in.URL != "" {
		return nil, invalidf("topic and url each choose a topic, so give only one of them.")
	}
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*TopicsResult, error) {
		url, err := t.pageURL(ctx, crawl, in.URL)
		if err != nil {
			return nil, err
		}
		topics, err := t.inv.Topics(ctx, crawl, inventory.TopicOptions{})
		if err != nil {
			return nil, err
		}
		out := &TopicsResult{Provenance: provenanceOf(crawl), Unknown: topics.Unknown, Unassigned: topics.Unassigned}
		brief := func(topic inventory.Topic) Topic { return briefTopic(topic, topics.Ties) }
		if in.Topic == 0 && url == "" {
			wanted := keep(topics.Topics, func(topic inventory.Topic) bool { return !in.UnlinkedOnly || topic.Linking.Unlinked > 0 })
			return fill(out, &out.Topics, convert(wanted, brief), in.Window, manyItems), nil
		}
		i := slices.IndexFunc(topics.Topics, func(topic inventory.Topic) bool { return topic.ID == in.Topic || placeIn(&topic, url) >= 0 })
		switch {
		case i < 0 && url != "":
			return nil, missingf("%s is in no topic: it is not indexable, a copy, a later page of a list, a legal or contact page, "+
				"or unlike the rest. find_similar_pages gives the nearest.", quote(url))
		case i < 0:
			return nil, missingf("There is no topic %d: the crawl has %s.", in.Topic, textutil.Plural(len(topics.Topics), "topic"))
		}
		topic := &topics.Topics[i]
		out.Topic = new(brief(*topic))
		if at := placeIn(topic, url); at >= 0 {
			out.Page = &topic.Pages[at]
		}
		pages := keep(topic.Pages, func(page inventory.TopicPage) bool { return !in.UnlinkedOnly || page.Unlinked })
		return fill(out, &out.Pages, pages, in.Window, manyItems), nil
	})
}

func placeIn(topic *inventory.Topic, url string) int {
	return slices.IndexFunc(topic.Pages, func(page inventory.TopicPage) bool { return page.URL == url })
}

func briefTopic(topic inventory.Topic, ties []inventory.TopicTie) Topic {
	own := keep(ties, func(tie inventory.TopicTie) bool { return tie.Topics[0] == topic.ID || tie.Topics[1] == topic.ID })
	return Topic{
		ID: topic.ID, Label: topic.Label, Terms: first(topic.Terms, 5), Pages: len(topic.Pages), Hub: topic.Hub.URL, Linking: topic.Linking,
		Related: convert(first(own, 5), func(tie inventory.TopicTie) int { return tie.Topics[0] + tie.Topics[1] - topic.ID }),
	}
}
