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
	// siteIndexLinks is how many pages a hub can list on a site of any size.
	siteIndexLinks = 100
	leastTie       = 0.15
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
	m.links, m.menuLinks, m.steps = make([][]int, len(m.items)), make([][]int, len(m.items)), make([][]int, len(m.items))
	for item, page := range m.items {
		for _, row := range table.rows[page] {
			if form := &table.forms[row.form]; form.target >= 0 {
				m.addLink(item, itemOf[m.original[form.target]], form, row.content)
			}
		}
		for _, targets := range []*[]int{&m.links[item], &m.menuLinks[item], &m.steps[item]} {
			slices.Sort(*targets)
			*targets = slices.Compact(*targets)
		}
		// A list of much of a site is a menu by another name, and would hide every page that is cut off.
		if len(m.links[item]) > max(siteIndexLinks, 2*len(m.items)/5) {
			m.links[item] = nil
		}
	}
	return ctx.Err()
}

func (m *topicMapper) addLink(from, to int, form *linkForm, inContent bool) {
	switch {
	case to < 0 || to == from || storage.Link{Rel: form.rel}.Nofollow():
	case inContent:
		m.links[from] = append(m.links[from], to)
	case form.isStep():
		m.steps[from] = append(m.steps[from], to)
		fallthrough
	default:
		m.menuLinks[from] = append(m.menuLinks[from], to)
	}
}

// isParent reports whether an item that another links to leads back to it by a breadcrumb, a menu or "Up".
func (m *topicMapper) isParent(item, of int) bool {
	_, found := slices.BinarySearch(m.menuLinks[of], item)
	return found
}

// linksWithin returns the items of its own topic that an item links to.
func (m *topicMapper) linksWithin(item int) []int {
	return slices.DeleteFunc(slices.Clone(m.links[item]), func(other int) bool { return m.GroupOf[other] != m.GroupOf[item] })
}

// describe returns a topic without its label and terms.
func (m *topicMapper) describe(index int) Topic {
	members, inbound := m.Groups[index].Members, map[int]int{}
	for _, member := range members {
		for _, target := range m.linksWithin(member.Item) {
			inbound[target]++
		}
	}
	hub := m.chooseHub(index, inbound)
	topic := Topic{ID: m.firstID + index, Hub: PageOf(&m.pages[m.items[hub]])}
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
	topic.Linking.Grade = gradeTopic(topic.Linking.LinkedShare, len(m.crawl.Incomplete) > 0)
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
		within := 0.0
		for _, other := range m.linksWithin(member.Item) {
			if within += 0.6; m.isParent(member.Item, other) {
				within += 0.4
			}
		}
		leads := 2 * within / (others + float64(len(m.links[member.Item])))
		if score := leads + 0.1*float64(inbound[member.Item])/others + 0.05*member.Likeness; score > best {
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
			if a, b := m.GroupOf[item], m.GroupOf[target]; a >= 0 && b >= 0 && a != b {
				between[[2]int{min(a, b), max(a, b)}]++
				leaving[a]++
				leaving[b]++
			}
		}
	}
	strength := func(t TopicTie) float64 {
		return t.Similarity + float64(t.Links)/math.Sqrt(float64(max(leaving[t.A-m.firstID]*leaving[t.B-m.firstID], 1)))
	}
	var all []TopicTie
	for b := range m.Groups {
		for a := range b {
			all = append(all, TopicTie{A: m.firstID + a, B: m.firstID + b, Similarity: hundredths(m.Likeness(a, b)), Links: between[[2]int{a, b}]})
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
