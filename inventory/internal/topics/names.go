package topics

import (
	"cmp"
	"context"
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

// namer gathers what the topics of one language are named from.
type namer struct {
	*Clustering
	site titles.Site
	// titles has every page's. A line of text that is one of them points to a page, and is no part of the text.
	titles map[string]bool
	groups []keyphrase.Group
	// places has the index of each item that was sampled among its group's documents.
	places map[int]int
}

// Names returns the label and the terms of each group.
func (c *Clustering) Names(ctx context.Context) ([]keyphrase.Name, error) {
	n := &namer{Clustering: c, site: model.TitlePatterns(c.Items), titles: map[string]bool{}, places: map[int]int{}}
	for _, page := range c.Items {
		n.titles[n.title(page)] = true
	}
	for i, hub := range c.Hubs {
		if err := n.addGroup(ctx, c.Groups[i].Members, hub); err != nil {
			return nil, err
		}
	}
	for item := range c.Items {
		n.addGuide(item)
	}
	return keyphrase.Names(ctx, n.groups, n.site)
}

// title returns a page's own. If that is only its address, as in "guides:first_steps", it returns the words of the last part.
func (n *namer) title(page *model.Row) string {
	title := cmp.Or(n.site.Own(page.Title), n.site.Own(page.H1))
	if at := strings.LastIndexAny(title, ":/"); at > 0 && strings.HasSuffix(urls.Unescape(page.URL), title) {
		return cmp.Or(strings.ReplaceAll(title[at+1:], "_", " "), title)
	}
	return title
}

func (n *namer) addGroup(ctx context.Context, members []cluster.Member, hub int) error {
	pages := make([]*model.Row, min(len(members), namingPages))
	for i := range pages {
		item := members[i*len(members)/len(pages)].Item
		pages[i] = n.Items[item]
		n.places[item] = i
	}
	group := keyphrase.Group{Size: len(members)}
	if !n.isWiderList(hub) {
		group.Fallback = n.title(n.Items[hub])
	}
	seen := map[int]bool{}
	err := n.VisitOwn(ctx, pages, model.Text, func(page *model.LaidOut, boilerplate *model.Boilerplate) {
		document := keyphrase.Document{Title: n.title(page.Row)}
		// Near-duplicates would make every phrase that they share look like a subject.
		if duplicates := page.Row.Graph.DuplicateGroup; !seen[duplicates] {
			document.Text = n.opening(page, boilerplate)
			seen[duplicates] = duplicates != 0
		}
		group.Documents = append(group.Documents, document)
	})
	n.groups = append(n.groups, group)
	return err
}

// addGuide offers an item's title as a name for the pages of its topic that are filed under it. An article may link
// to as many, but its title does not name them; nor does the homepage's.
func (n *namer) addGuide(item int) {
	const wordsPerLink = 150
	page, links := n.Items[item], len(n.Links[item])
	if n.GroupOf[item] < 0 || len(n.children[item]) < 2 || n.IsHome(page) || page.WordCount > wordsPerLink*links || n.isWiderList(item) {
		return
	}
	guide := keyphrase.Guide{Title: n.title(page), Focus: float64(len(n.LinksWithin(item))) / float64(links)}
	for _, member := range append(n.descendants(item), item) {
		if place, sampled := n.places[member]; sampled {
			guide.Leads = append(guide.Leads, place)
		}
	}
	group := &n.groups[n.GroupOf[item]]
	group.Guides = append(group.Guides, guide)
}

// isWiderList reports whether an item is a section of the site, such as "Blog" or "Shop", that mostly lists pages of
// other topics. Its title does not name the few that share its own.
func (n *namer) isWiderList(item int) bool {
	return n.inMenu[n.Items[item].PageID] && 2*len(n.LinksWithin(item)) < len(n.Links[item])
}

// opening returns the start of a page's own text, to the end of a word.
func (n *namer) opening(page *model.LaidOut, boilerplate *model.Boilerplate) string {
	var text strings.Builder
	for _, line := range boilerplate.OwnLines(&page.Page) {
		if len(line) < namingBytes/10 && n.titles[n.site.Own(line)] {
			continue
		}
		if room := namingBytes - text.Len(); len(line) >= room {
			line = textutil.Truncate(line, room)
			if space := strings.LastIndexByte(line, ' '); space > 0 {
				line = line[:space]
			}
			return text.String() + line
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}
