package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	shownTerms    = 5
	shownUnlinked = 2
)

type topics struct {
	*inventory.TopicMap
	Rows []topicRow
	// Wide and Narrow are the same map, for a desk and for a phone.
	Wide, Narrow drawing
	// Weak counts the topics that are weakly interlinked.
	Weak int
}

type topicRow struct {
	ID, Pages    int
	Label, Terms string
	Hub          look.Link
	// Linked and FromHub are percentages.
	Linked, FromHub string
	Grade           string
	Tone            look.Tone
	// Unlinked has the first few that are, and MoreUnlinked counts the rest.
	Unlinked     []look.Link
	MoreUnlinked int
}

// loadTopics uses the built-in embedder, so that writing a report sends no text anywhere.
func loadTopics(ctx context.Context, store storage.Storage, s *site) (*topics, error) {
	if s.crawl.State != storage.CrawlFinished || s.isMinimal() {
		return nil, nil
	}
	found, err := inventory.New(store, inventory.Config{}).Topics(ctx, s.crawl, inventory.TopicOptions{})
	if err != nil || len(found.Topics) < 2 {
		return nil, err
	}
	t := &topics{TopicMap: found}
	for i := range found.Topics {
		t.Rows = append(t.Rows, newTopicRow(s, &found.Topics[i]))
		if found.Topics[i].Linking.Grade == inventory.TopicWeak {
			t.Weak++
		}
	}
	t.Wide, t.Narrow = wideSheet(len(t.Rows)).draw(t.Rows, found.Ties), narrowSheet(len(t.Rows)).draw(t.Rows, found.Ties)
	return t, nil
}

func newTopicRow(s *site, topic *inventory.Topic) topicRow {
	row := topicRow{
		ID: topic.ID, Pages: len(topic.Pages), Label: look.Quote(topic.Label),
		Terms:   look.Quote(strings.Join(first(topic.Terms, shownTerms), ", ")),
		Hub:     s.link(topic.Hub.URL),
		Linked:  fmt.Sprintf("%.0f", 100*topic.Linking.LinkedShare),
		FromHub: fmt.Sprintf("%.0f", 100*topic.Linking.HubShare),
		Grade:   string(topic.Linking.Grade),
	}
	switch topic.Linking.Grade {
	case inventory.TopicStrong:
		row.Tone = look.Good
	case inventory.TopicFair:
		row.Tone = look.Notice
	case inventory.TopicWeak:
		row.Tone = look.Warning
	case inventory.TopicUnknown:
		row.Tone = look.Unknown
	}
	unlinked := slices.DeleteFunc(slices.Clone(topic.Pages), func(page inventory.TopicPage) bool { return !page.Unlinked })
	for _, page := range first(unlinked, shownUnlinked) {
		row.Unlinked = append(row.Unlinked, s.link(page.URL))
	}
	row.MoreUnlinked = len(unlinked) - len(row.Unlinked)
	return row
}
