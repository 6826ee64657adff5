package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) topicsCommand() *cobra.Command {
	var id int
	var options inventory.TopicOptions
	command := &cobra.Command{
		Use:     "topics",
		Short:   "Map the site's topics, with the hub of each and how well it is interlinked",
		Example: "  sitewalk topics\n  sitewalk topics --topic 3",
		Args:    cobra.NoArgs,
	}
	command.Flags().Var(countFlag{&id}, "topic", "list the pages of topic `N`")
	command.Flags().Var(filledFlag{&options.Language}, "language", "map only the pages in the language with this `tag`, such as fr")
	return answerWithVectors(a, command, func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (any, error) {
		topics, err := inv.Topics(ctx, crawl, options)
		if err != nil {
			return nil, err
		}
		if id > len(topics.Topics) {
			return nil, usagef("there is no topic %d: crawl %d has %s", id, crawl.ID, textutil.Plural(len(topics.Topics), "topic"))
		}
		defer out.doubt("The map is uncertain, and a page that seems unlinked may not be", topics.Unknown)
		if id == 0 {
			out.topics(topics)
			return topics, nil
		}
		out.topic(topics, &topics.Topics[id-1])
		return topics.Topics[id-1], nil
	})
}

func (s *sheet) topics(topics *inventory.TopicMap) {
	pages := textutil.Plural(topics.Pages, "indexable page")
	if len(topics.Topics) == 0 {
		s.line("No topics among %s: a topic takes several that are alike.", pages)
		return
	}
	s.row("N", "PAGES", "LINKED", "UNLINKED", "TOPIC", "HUB")
	for _, topic := range topics.Topics {
		s.row(strconv.Itoa(topic.ID), textutil.Number(len(topic.Pages)), fmt.Sprintf("%3.0f%% %s", 100*topic.Linking.LinkedShare, topic.Linking.Grade),
			textutil.Number(topic.Linking.Unlinked), shortCell(topic.Label), s.hub(&topic))
	}
	s.row()
	s.line("%s among %s, with %s in none. --topic N lists the pages of one.", textutil.Plural(len(topics.Topics), "topic"), pages, textutil.Number(topics.Unassigned))
	if topics.OtherLanguages > 0 {
		s.line("Of those in none, %s are in languages that the map has no room for; --language maps one.", textutil.Number(topics.OtherLanguages))
	}
	s.line("A page is unlinked if neither its topic nor a closely related page links to it in their content, and the site's menu does not.")
}

func (s *sheet) topic(topics *inventory.TopicMap, topic *inventory.Topic) {
	s.line("Topic %d: %s", topic.ID, topic.Label)
	s.row("Terms", strings.Join(topic.Terms, ", "))
	hub := s.hub(topic)
	if topic.Linking.HubShare > 0 {
		hub += fmt.Sprintf(", which links to %.0f%% of the other pages", 100*topic.Linking.HubShare)
	}
	s.row("Hub", hub)
	s.row("Linked", fmt.Sprintf("%.0f%% (%s), with %s unlinked", 100*topic.Linking.LinkedShare, topic.Linking.Grade, textutil.Plural(topic.Linking.Unlinked, "page")))
	for _, tie := range topics.Ties {
		if tie.Topics[0] == topic.ID || tie.Topics[1] == topic.ID {
			other := topics.Topics[tie.Topics[0]+tie.Topics[1]-topic.ID-1]
			s.row("Tied to", fmt.Sprintf("%d: %s (%s)", other.ID, other.Label, textutil.Plural(tie.Links, "link")))
		}
	}
	s.row()
	s.row("LINKED FROM", "PAGE", "TITLE")
	for _, page := range topic.Pages {
		from := textutil.Plural(page.TopicInbound, "page")
		switch {
		case page.Unlinked:
			from = "unlinked"
		case page.URL == topic.Hub.URL && topic.Linking.HubShare > 0:
			from += " (hub)"
		}
		s.row(from, s.short(page.URL), shortCell(page.Title))
	}
}

func (s *sheet) hub(topic *inventory.Topic) string {
	if topic.Linking.HubShare == 0 {
		return "none; most central is " + s.short(topic.Hub.URL)
	}
	return s.short(topic.Hub.URL)
}
