package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/cluster"
	"github.com/sitewalk-go/sitewalk/inventory/internal/keyphrase"
)

const (
	// A topic is named from the start of the text of a sample of its pages.
	namingPages = 120
	namingBytes = 1500
)

// topicNamer gathers what the topics of one language are named from.
type topicNamer struct {
	*topicMapper
	boilerplate *model.Boilerplate
	site        titles.Site
	// titles has every page's. A block of text that is one of them points to a page, and is no part of the text.
	titles map[string]bool
	groups []keyphrase.Group
	// places has the index of each item that was sampled among its group's documents.
	places map[int]int
}

// name gives labels and terms to the topics of one language.
func (m *topicMapper) name(ctx context.Context, topics []Topic) error {
	boilerplate, err := m.Boilerplate(ctx)
	if err != nil {
		return err
	}
	n := &topicNamer{topicMapper: m, boilerplate: boilerplate, titles: map[string]bool{}, places: map[int]int{}}
	n.site = model.TitlePatterns(m.Select(m.items))
	for _, page := range m.items {
		n.titles[n.title(page)] = true
	}
	for i := range topics {
		if err := n.addGroup(ctx, m.Groups[i].Members, m.Row(topics[i].Hub.URL).PageID); err != nil {
			return err
		}
	}
	for item := range m.items {
		n.addGuide(item)
	}
	names, err := keyphrase.Names(ctx, n.groups, n.site)
	for i, name := range names {
		topics[i].Label, topics[i].Terms = cmp.Or(name.Label, urls.RequestURI(topics[i].Hub.URL)), name.Terms
	}
	return err
}

func (n *topicNamer) title(page int) string {
	return cmp.Or(n.site.Own(n.Pages[page].Title), n.site.Own(n.Pages[page].H1))
}

func (n *topicNamer) addGroup(ctx context.Context, members []cluster.Member, hub int) error {
	pages := make([]int, min(len(members), namingPages))
	for i := range pages {
		item := members[i*len(members)/len(pages)].Item
		pages[i], n.places[item] = n.items[item], i
	}
	group, met := keyphrase.Group{Size: len(members)}, map[int]bool{}
	if item, _ := slices.BinarySearch(n.items, hub); !n.isWiderList(item) {
		group.Fallback = n.title(hub)
	}
	for c, err := range n.Read(ctx, n.Select(pages), model.Text|model.Details) {
		if err != nil {
			return err
		}
		document := keyphrase.Document{Title: n.title(c.PageID)}
		// Near-duplicates would make every turn of speech look like a subject.
		if !met[c.Graph.DuplicateGroup] {
			document.Text, met[c.Graph.DuplicateGroup] = n.opening(c), c.Graph.DuplicateGroup != 0
		}
		group.Documents = append(group.Documents, document)
	}
	n.groups = append(n.groups, group)
	return nil
}

// addGuide offers an item's title as a name for the pages of its topic that are filed under it. An article may link
// to as many, but its title does not name them; nor does the homepage's.
func (n *topicNamer) addGuide(item int) {
	const wordsPerLink = 150
	page := n.Pages[n.items[item]]
	if n.GroupOf[item] < 0 || len(n.children[item]) < 2 || page.URL == n.Crawl.Home || page.WordCount > wordsPerLink*len(n.links[item]) {
		return
	}
	if n.isWiderList(item) {
		return
	}
	guide := keyphrase.Guide{Title: n.title(n.items[item]), Focus: float64(len(n.linksWithin(item))) / float64(len(n.links[item]))}
	for _, member := range append(n.family(item), item) {
		if place, sampled := n.places[member]; sampled {
			guide.Leads = append(guide.Leads, place)
		}
	}
	group := &n.groups[n.GroupOf[item]]
	group.Guides = append(group.Guides, guide)
}

// isWiderList reports whether an item is a section of the site, such as "Blog" or "Shop", that mostly lists pages of
// other topics. Its title does not name the few that share its own.
func (n *topicNamer) isWiderList(item int) bool {
	return n.inMenu[n.items[item]] && 2*len(n.linksWithin(item)) < len(n.links[item])
}

// opening returns the start of a page's own text, to the end of a word.
func (n *topicNamer) opening(c *model.Content) string {
	var text strings.Builder
	for _, block := range n.boilerplate.OwnBlocks(c) {
		if len(block) < namingBytes/10 && n.titles[n.site.Own(block)] {
			continue
		}
		if room := namingBytes - text.Len(); len(block) >= room {
			block = textutil.Truncate(block, room)
			if space := strings.LastIndexByte(block, ' '); space > 0 {
				block = block[:space]
			}
			return text.String() + block
		}
		text.WriteString(block + "\n")
	}
	return text.String()
}

// distinguishLabels tells apart the topics of different languages that have one label.
func distinguishLabels(topics []Topic) {
	for i := range topics {
		same := func(t Topic) bool { return strings.EqualFold(t.Label, topics[i].Label) }
		if slices.ContainsFunc(topics[:i], same) {
			topics[i].Label = fmt.Sprintf("%s (%s)", topics[i].Label, topics[i].Language)
		}
	}
}
