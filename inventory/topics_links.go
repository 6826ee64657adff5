package inventory

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	strongShare = 0.9
	fairShare   = 0.6
	// siteIndexLinks is how many pages a hub can list on a site of any size.
	siteIndexLinks = 100
)

// readLinks fills in the mapper's links. A link to a copy counts for the page that stands for it, and one from a
// later page of a series for the first.
func (m *topicMapper) readLinks(table *model.LinkTable, pages []int) {
	itemOf := slices.Repeat([]int{-1}, len(m.Pages))
	for item, page := range m.items {
		itemOf[page] = item
	}
	m.links, m.menuLinks, m.steps = make([][]int, len(m.items)), make([][]int, len(m.items)), make([][]int, len(m.items))
	for _, page := range pages {
		item := itemOf[m.seriesStart(page)]
		for _, row := range table.ByPage[page] {
			if form := &table.Forms[row.Form]; item >= 0 && form.Target >= 0 {
				m.addLink(item, itemOf[m.Original[form.Target]], form, row.InContent)
			}
		}
	}
	for item := range m.items {
		for _, targets := range []*[]int{&m.links[item], &m.menuLinks[item], &m.steps[item]} {
			slices.Sort(*targets)
			*targets = slices.Compact(*targets)
		}
		// A list of much of a site is a menu by another name, and would hide every page that is unlinked.
		if len(m.links[item]) > max(siteIndexLinks, 2*len(m.items)/5) {
			m.links[item] = nil
		}
	}
}

func (m *topicMapper) addLink(from, to int, form *model.LinkForm, inContent bool) {
	switch {
	case to < 0 || to == from || storage.Link{Rel: form.Rel}.Nofollow():
	case inContent:
		m.links[from] = append(m.links[from], to)
	case form.IsStep():
		m.steps[from] = append(m.steps[from], to)
		fallthrough
	default:
		m.menuLinks[from] = append(m.menuLinks[from], to)
	}
}

// findChildren fills in the mapper's children.
func (m *topicMapper) findChildren() {
	m.children = make([][]int, len(m.items))
	for item := range m.items {
		m.children[item] = slices.DeleteFunc(m.linksWithin(item), func(other int) bool {
			_, leadsBack := slices.BinarySearch(m.menuLinks[other], item)
			return !leadsBack
		})
	}
}

// findKinLinks notes the items that a related one links to. That may lie across the border of a topic, as the page
// on making a thing does from the page on removing it.
func (m *topicMapper) findKinLinks() {
	m.linkedByKin = make([]bool, len(m.items))
	for source, targets := range m.links {
		for _, target := range targets {
			m.linkedByKin[target] = m.linkedByKin[target] || len(m.Groups) > 0 && m.Related(source, target)
		}
	}
}

// family returns an item's children and theirs, in order.
func (m *topicMapper) family(item int) []int {
	family := slices.Clone(m.children[item])
	for _, child := range m.children[item] {
		family = append(family, m.children[child]...)
	}
	slices.Sort(family)
	return slices.DeleteFunc(slices.Compact(family), func(other int) bool { return other == item })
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
	topic := Topic{ID: m.firstID + index, Hub: pageOf(m.Pages[m.items[hub]])}
	for _, member := range members {
		page := TopicPage{Page: pageOf(m.Pages[m.items[member.Item]]), Centrality: hundredths(member.Likeness), TopicInbound: inbound[member.Item]}
		_, page.FromHub = slices.BinarySearch(m.links[hub], member.Item)
		isEntrance := member.Item == hub || len(m.children[member.Item]) > 0 || page.URL == m.Crawl.Home || m.inMenu[m.items[member.Item]]
		if page.Unlinked = page.TopicInbound == 0 && !isEntrance && !m.linkedByKin[member.Item]; page.Unlinked {
			topic.Linking.Unlinked++
		}
		topic.Pages = append(topic.Pages, page)
	}
	others := float64(len(members) - 1)
	topic.Linking.LinkedShare = hundredths(1 - float64(topic.Linking.Unlinked)/others)
	if led := len(m.linksWithin(hub)); led > 0 {
		topic.Linking.HubShare = max(hundredths(float64(led)/others), 0.01)
	}
	topic.Linking.Grade = gradeTopic(topic.Linking.LinkedShare, m.doubtful)
	return topic
}

func gradeTopic(linkedShare float64, doubtful bool) TopicGrade {
	switch {
	case linkedShare >= strongShare:
		return TopicStrong
	case doubtful:
		return TopicUnknown
	case linkedShare >= fairShare:
		return TopicFair
	}
	return TopicWeak
}

// chooseHub favours the page that links to most of a topic and to little else, above all if those pages are
// filed under it. Being linked to and being central count for less. If none links to another, it is the most central.
func (m *topicMapper) chooseHub(topic int, inbound map[int]int) int {
	members, best := m.Groups[topic].Members, -1.0
	hub, others := members[0].Item, float64(len(members)-1)
	for _, member := range members {
		within, family := 0.0, m.family(member.Item)
		for _, other := range m.linksWithin(member.Item) {
			within += 0.6
			if _, filedUnder := slices.BinarySearch(family, other); filedUnder {
				within += 0.4
			}
		}
		leads := 2 * within / (others + float64(len(m.links[member.Item])))
		if score := leads + 0.1*float64(inbound[member.Item])/others + 0.05*member.Likeness; within > 0 && score > best {
			hub, best = member.Item, score
		}
	}
	return hub
}
