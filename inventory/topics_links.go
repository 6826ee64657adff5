package inventory

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	strongShare = 0.9
	fairShare   = 0.6
	// tiesPerTopic is how many ties each topic chooses. It may be chosen by more.
	tiesPerTopic = 2
	leastTie     = 0.15
)

// readLinks fills in the mapper's links. A link to a copy counts for the page that stands for it.
func (m *topicMapper) readLinks(ctx context.Context) error {
	table, err := m.allLinks(ctx)
	if err != nil {
		return err
	}
	itemOf := slices.Repeat([]int{-1}, len(m.pages))
	for item, page := range m.items {
		itemOf[page] = item
	}
	m.links = make([][]int, len(m.items))
	for item, page := range m.items {
		var targets []int
		for _, row := range table.rows[page] {
			if form := &table.forms[row.form]; row.content && form.target >= 0 && !(storage.Link{Rel: form.rel}).Nofollow() {
				if target := itemOf[m.original[form.target]]; target >= 0 && target != item {
					targets = append(targets, target)
				}
			}
		}
		slices.Sort(targets)
		m.links[item] = slices.Compact(targets)
	}
	return ctx.Err()
}

// linksWithin returns the items of its own topic that an item links to.
func (m *topicMapper) linksWithin(item int) []int {
	return slices.DeleteFunc(slices.Clone(m.links[item]), func(other int) bool { return m.topicOf[other] != m.topicOf[item] })
}

// describe returns a topic without its label and terms.
func (m *topicMapper) describe(index int, incomplete bool) Topic {
	members, inbound := m.Groups[index].Members, map[int]int{}
	for _, member := range members {
		for _, target := range m.linksWithin(member.Item) {
			inbound[target]++
		}
	}
	hub := m.chooseHub(index, inbound)
	topic := Topic{ID: index + 1, Hub: PageOf(&m.pages[m.items[hub]])}
	for _, member := range members {
		page := TopicPage{Page: PageOf(&m.pages[m.items[member.Item]]), Centrality: hundredths(member.Likeness), TopicInbound: inbound[member.Item]}
		_, page.FromHub = slices.BinarySearch(m.links[hub], member.Item)
		if page.CutOff = page.TopicInbound == 0 && member.Item != hub; page.CutOff {
			topic.Linking.CutOff++
		}
		topic.Pages = append(topic.Pages, page)
	}
	others := float64(len(members) - 1)
	topic.Linking.LinkedShare = hundredths(1 - float64(topic.Linking.CutOff)/others)
	topic.Linking.HubShare = hundredths(float64(len(m.linksWithin(hub))) / others)
	topic.Linking.Grade = gradeTopic(topic.Linking.LinkedShare, incomplete)
	return topic
}

func gradeTopic(linkedShare float64, incomplete bool) TopicGrade {
	switch {
	case linkedShare >= strongShare:
		return TopicStrong
	case incomplete:
		return TopicUnknown
	case linkedShare >= fairShare:
		return TopicFair
	}
	return TopicWeak
}

// chooseHub favours the page that links to most of a topic and to little else, as an index of the whole site is
// no topic's hub. Being linked to and being central count for less.
func (m *topicMapper) chooseHub(topic int, inbound map[int]int) (hub int) {
	members, best := m.Groups[topic].Members, -1.0
	others := float64(len(members) - 1)
	for _, member := range members {
		within := float64(len(m.linksWithin(member.Item)))
		leads := within / others * math.Sqrt(within/float64(max(len(m.links[member.Item]), 1)))
		if score := leads + 0.2*float64(inbound[member.Item])/others + 0.05*member.Likeness; score > best {
			hub, best = member.Item, score
		}
	}
	return hub
}

// ties returns the strongest of each topic. A tie's strength is the likeness of the two, plus the share of their
// links to other topics that run between them.
func (m *topicMapper) ties() []TopicTie {
	between, leaving := map[[2]int]int{}, make([]int, len(m.Groups))
	for item, targets := range m.links {
		for _, target := range targets {
			if a, b := m.topicOf[item], m.topicOf[target]; a >= 0 && b >= 0 && a != b {
				between[[2]int{min(a, b), max(a, b)}]++
				leaving[a]++
				leaving[b]++
			}
		}
	}
	strength := func(t TopicTie) float64 {
		return t.Similarity + float64(t.Links)/math.Sqrt(float64(max(leaving[t.A-1]*leaving[t.B-1], 1)))
	}
	var all []TopicTie
	for b := range m.Groups {
		for a := range b {
			all = append(all, TopicTie{A: a + 1, B: b + 1, Similarity: hundredths(m.Likeness(a, b)), Links: between[[2]int{a, b}]})
		}
	}
	slices.SortStableFunc(all, func(x, y TopicTie) int { return cmp.Compare(strength(y), strength(x)) })
	kept, met := []TopicTie{}, map[int]int{}
	for _, tie := range all {
		if strength(tie) >= leastTie && min(met[tie.A], met[tie.B]) < tiesPerTopic {
			kept = append(kept, tie)
		}
		met[tie.A]++
		met[tie.B]++
	}
	return kept
}
