package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) topicsCommand() *cobra.Command {
	var from crawlSelection
	var model embedderFlags
	var id int
	command := &cobra.Command{
		Use:     "topics",
		Short:   "Map the site's topics, with the hub of each and how well it is interlinked",
		Example: "  sitewalk topics\n  sitewalk topics --topic 3",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			embedder, err := model.embedder()
			if err != nil {
				return err
			}
			return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
				topics, err := inventory.New(store, inventory.Config{Embedder: embedder}).Topics(command.Context(), crawl)
				switch {
				case err != nil:
					return err
				case id == 0:
					return a.print(topics, topicTable(topics, crawl.Home)+topicDoubt(topics))
				case id > len(topics.Topics):
					return usagef("there is no topic %d: crawl %d has %s", id, crawl.ID, words.Plural(len(topics.Topics), "topic"))
				}
				return a.print(topics.Topics[id-1], topicDetail(topics, &topics.Topics[id-1], crawl.Home)+topicDoubt(topics))
			})
		},
	}
	from.addFlags(command)
	model.add(command)
	command.Flags().Var(countFlag{&id}, "topic", "list the pages of topic `N`")
	return command
}

func topicTable(topics *inventory.TopicMap, home string) string {
	if len(topics.Topics) == 0 {
		return fmt.Sprintf("No topics among %s: a topic takes several that are alike.\n", words.Plural(topics.Pages, "indexable page"))
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "N\tPAGES\tLINKED\tCUT OFF\tTOPIC\tHUB")
	for _, topic := range topics.Topics {
		fmt.Fprintf(table, "%d\t%s\t%3.0f%% %s\t%s\t%s\t%s\n", topic.ID, words.Number(len(topic.Pages)), 100*topic.Linking.LinkedShare,
			topic.Linking.Grade, words.Number(topic.Linking.CutOff), words.Printable(topic.Label), words.Printable(urls.Short(home, topic.Hub.URL)))
	}
	_ = table.Flush() // A strings.Builder does not fail.
	fmt.Fprintf(&out, "\n%s among %s, with %s in none. --topic N lists the pages of one.\n", words.Plural(len(topics.Topics), "topic"),
		words.Plural(topics.Pages, "indexable page"), words.Number(topics.Unassigned))
	if topics.OtherLanguages > 0 {
		fmt.Fprintf(&out, "Of those in none, %s are in languages that the map has no room for.\n", words.Number(topics.OtherLanguages))
	}
	out.WriteString("A page is cut off if no other page of its topic links to it outside the menus.\n")
	return out.String()
}

func topicDetail(topics *inventory.TopicMap, topic *inventory.Topic, home string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Topic %d: %s\n", topic.ID, words.Printable(topic.Label))
	fmt.Fprintf(&out, "Terms    %s\n", words.Printable(strings.Join(topic.Terms, ", ")))
	fmt.Fprintf(&out, "Hub      %s, which links to %.0f%% of the other pages\n", words.Printable(urls.Short(home, topic.Hub.URL)), 100*topic.Linking.HubShare)
	fmt.Fprintf(&out, "Linked   %.0f%% (%s), with %s cut off\n", 100*topic.Linking.LinkedShare, topic.Linking.Grade, words.Plural(topic.Linking.CutOff, "page"))
	for _, tie := range topics.Ties {
		if tie.A == topic.ID || tie.B == topic.ID {
			other := topics.Topics[tie.A+tie.B-topic.ID-1]
			fmt.Fprintf(&out, "Tied to  %d: %s (%s)\n", other.ID, words.Printable(other.Label), words.Plural(tie.Links, "link"))
		}
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nLINKED FROM\tPAGE\tTITLE")
	for _, page := range topic.Pages {
		from := words.Plural(page.TopicInbound, "page")
		switch {
		case page.CutOff:
			from = "cut off"
		case page.URL == topic.Hub.URL:
			from += " (hub)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", from, words.Printable(urls.Short(home, page.URL)), words.Printable(page.Title))
	}
	_ = table.Flush() // A strings.Builder does not fail.
	return out.String()
}

func topicDoubt(topics *inventory.TopicMap) string {
	if topics.Unknown == "" {
		return ""
	}
	return "The crawl is incomplete (" + topics.Unknown + "), so pages that it did not read may link to those that are cut off.\n"
}
