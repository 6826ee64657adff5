package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Hits writes search results, numbered from an offset.
func (s *Sheet) Hits(hits []inventory.Hit, offset int) {
	for i, hit := range hits {
		if i > 0 {
			s.Row()
		}
		address := hit.URL
		if hit.Copies > 0 {
			address += " (also at " + textutil.Plural(hit.Copies, "other URL") + ")"
		}
		if !hit.Indexable {
			address += " (not indexable)"
		}
		s.Line("%2d. %s", offset+i+1, cmp.Or(hit.Title, "(no title)"))
		s.Line("    %s", address)
		if hit.Snippet != "" {
			s.Line("    %s", hit.Snippet)
		}
	}
	if len(hits) == 0 {
		s.noHits("pages", offset)
	}
}

// PassageHits writes the passages that a search found, numbered from an offset.
func (s *Sheet) PassageHits(hits []inventory.PassageHit, offset int) {
	for i, hit := range hits {
		if i > 0 {
			s.Row()
		}
		s.Line("%2d. %s", offset+i+1, cmp.Or(strings.Join(hit.Headings, " > "), hit.Title, "(no title)"))
		s.Line("    %s", hit.Link)
		for line := range strings.Lines(strings.ReplaceAll(hit.Text, "\t", "    ")) {
			if line = strings.TrimRight(line, " \n"); line != "" {
				s.Line("    | %s", line)
			}
		}
	}
	if len(hits) == 0 {
		s.noHits("passages", offset)
	}
}

func (s *Sheet) noHits(kind string, offset int) {
	if offset > 0 {
		s.Line("There are no more %s.", kind)
	} else {
		s.Line("No %s were found.", kind)
	}
}

// Topics writes a map of topics.
func (s *Sheet) Topics(topics *inventory.TopicMap) {
	pages := textutil.Plural(topics.Pages, "indexable page")
	if len(topics.Topics) == 0 {
		s.Line("No topics among %s: a topic takes several that are alike.", pages)
		return
	}
	s.Row("N", "PAGES", "LINKED", "UNLINKED", "TOPIC", "HUB")
	for _, topic := range topics.Topics {
		s.Row(strconv.Itoa(topic.ID), textutil.Number(len(topic.Pages)),
			fmt.Sprintf("%3.0f%% %s", 100*topic.Linking.LinkedShare, topic.Linking.Grade),
			textutil.Number(topic.Linking.Unlinked), shortCell(topic.Label), s.hub(&topic))
	}
	s.paragraph("%s among %s, with %s in none. --topic N lists the pages of one.",
		textutil.Plural(len(topics.Topics), "topic"), pages, textutil.Number(topics.Unassigned))
	if topics.OtherLanguages > 0 {
		s.Line("Of those in none, %s are in languages that the map has no room for; --language maps one.",
			textutil.Number(topics.OtherLanguages))
	}
	s.Line("A page is unlinked if neither its topic nor a closely related page links to it in their content, and the site's menu does not.")
}

// Topic writes one topic with its pages.
func (s *Sheet) Topic(topics *inventory.TopicMap, topic *inventory.Topic) {
	s.Line("Topic %d: %s", topic.ID, topic.Label)
	s.Row("Terms", strings.Join(topic.Terms, ", "))
	hub := s.hub(topic)
	if topic.Linking.HubShare > 0 {
		hub += fmt.Sprintf(", which links to %.0f%% of the other pages", 100*topic.Linking.HubShare)
	}
	s.Row("Hub", hub)
	s.Row("Linked", fmt.Sprintf("%.0f%% (%s), with %s unlinked", 100*topic.Linking.LinkedShare,
		topic.Linking.Grade, textutil.Plural(topic.Linking.Unlinked, "page")))
	for _, tie := range topics.Ties {
		if tie.Topics[0] == topic.ID || tie.Topics[1] == topic.ID {
			other := topics.Topics[tie.Topics[0]+tie.Topics[1]-topic.ID-1]
			s.Row("Tied to", fmt.Sprintf("%d: %s (%s)", other.ID, other.Label, textutil.Plural(tie.Links, "link")))
		}
	}
	s.Row()
	s.Row("LINKED FROM", "PAGE", "TITLE")
	for _, page := range topic.Pages {
		from := textutil.Plural(page.TopicInbound, "page")
		switch {
		case page.Unlinked:
			from = "unlinked"
		case page.URL == topic.Hub.URL && topic.Linking.HubShare > 0:
			from += " (hub)"
		}
		s.Row(from, s.short(page.URL), shortCell(page.Title))
	}
}

func (s *Sheet) hub(topic *inventory.Topic) string {
	if topic.Linking.HubShare == 0 {
		return "none; most central is " + s.short(topic.Hub.URL)
	}
	return s.short(topic.Hub.URL)
}

// Facts writes as many facts of each kind as limit says, and returns those.
func (s *Sheet) Facts(facts *inventory.FactSheet, limit func(total int) int) []inventory.Fact {
	s.Line("Crawl %d of %s: %s", facts.Crawl, facts.Site, textutil.Plural(facts.Pages, "page"))
	listed := []inventory.Fact{}
	for _, kind := range inventory.FactKinds() {
		all := slices.DeleteFunc(slices.Clone(facts.Facts), func(fact inventory.Fact) bool { return fact.Kind != kind })
		shown := all[:limit(len(all))]
		listed = append(listed, shown...)
		if len(all) > 0 {
			s.factsOfKind(kind, shown)
			s.Rest(len(shown), len(all))
		}
		if omitted := facts.Omitted[kind]; omitted > 0 && len(shown) == len(all) {
			s.Line("  and %s more that were not kept", textutil.Number(omitted))
		}
	}
	if len(listed) == 0 {
		s.Line("No such facts were found.")
	}
	s.Caveat("There may be more", facts.Unknown)
	return listed
}

func (s *Sheet) factsOfKind(kind inventory.FactKind, facts []inventory.Fact) {
	s.Row()
	s.Row(map[inventory.FactKind]string{
		inventory.FactSection: "Sections", inventory.FactHub: "Hubs, and the pages that they lead to", inventory.FactPageType: "Page types",
		inventory.FactSchemaType: "Schema types", inventory.FactLanguage: "Languages", inventory.FactPhone: "Phone numbers",
		inventory.FactEmail: "E-mail addresses", inventory.FactAddress: "Addresses", inventory.FactHours: "Opening hours",
	}[kind])
	for _, fact := range facts {
		value, note := s.short(fact.Value), shortCell(fact.Label)
		if kind != inventory.FactSection && kind != inventory.FactHub {
			note = strings.TrimSpace(note + " on " + s.short(fact.Sources[0]))
			if fact.Pages > 1 {
				note += " and others"
			}
		}
		s.Row("  "+value, textutil.Plural(fact.Pages, "page"), note)
	}
}

// Changes writes the entries. With focused, the first page of each is the one that was asked about.
func (s *Sheet) Changes(changes *inventory.Changes, preview *storage.Preview, focused bool) {
	crawl := func(c inventory.ComparedCrawl) string {
		return fmt.Sprintf("crawl %d (%s, %s)", c.ID, Time(c.StartedAt), textutil.Plural(c.Pages, "page"))
	}
	if preview != nil {
		s.Line("From %s, %s, to %s, %s", preview.Against, crawl(changes.Before), changes.Site, crawl(changes.After))
	} else {
		s.Line("%s, from %s to %s", changes.Site, crawl(changes.Before), crawl(changes.After))
	}
	for _, caveat := range changes.Caveats {
		s.Row(caveat)
	}
	var counts []string
	for _, count := range changes.Counts {
		counts = append(counts, string(count.Kind)+" "+textutil.Number(count.Pages))
	}
	if counts == nil {
		s.Line("No changes were found.")
		return
	}
	s.Line("Pages: %s", strings.Join(counts, ", "))
	s.Row()
	if len(changes.Entries) == 0 {
		s.Line("No change matches.")
	}
	for _, entry := range changes.Entries {
		s.Row(string(entry.Kind), entry.Summary)
		if entry.PageCount == 1 {
			continue
		}
		const shown = 3
		var pages []string
		for _, page := range entry.Pages[:min(shown, entry.PageCount)] {
			pages = append(pages, s.short(page.URL))
		}
		s.Row("", "  "+listing.Some(pages, entry.PageCount))
		if page := entry.Pages[0]; focused && page.Before+page.After != "" {
			s.Row("", fmt.Sprintf("  on %s: “%s”, now “%s”", s.short(page.URL), page.Before, page.After))
		}
	}
}
