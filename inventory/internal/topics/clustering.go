// Package topics clusters the pages of a crawl by subject, and names the clusters.
package topics

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/cluster"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
	"github.com/sitewalk-go/sitewalk/storage"
)

// siteIndexLinks is how many pages a hub can list on a site of any size.
const siteIndexLinks = 100

// Clustering is the topics of one language. An item is a page that has a subject, known by its index in Items.
type Clustering struct {
	*snapshot.Snapshot
	*cluster.Result
	Items []*model.Row
	// Links has the items that each links to in its content, in order, and Inbound counts those of its topic that link to it.
	Links   [][]int
	Inbound []int
	// Hubs has the item that best leads to the others of each group.
	Hubs []int

	// inMenu is true for the PageID of each page that the menu of the language links to.
	inMenu []bool
	// menuLinks has the items that each links to outside its content, and steps those of them that are such as "Next" and "Up".
	menuLinks, steps [][]int
	// children has those of its topic that are filed under it: it links to them in its content, and they lead
	// back by a breadcrumb, a menu or "Up".
	children [][]int
	// linkedByRelated is true if a related item links to it, which may be in another topic.
	linkedByRelated []bool
}

// Cluster sorts some pages into at most so many topics.
func Cluster(ctx context.Context, source *vectors.Source, pages []*model.Row, most int) (*Clustering, error) {
	space, err := source.Space(ctx)
	if err != nil {
		return nil, err
	}
	table, err := source.LinkTable(ctx)
	if err != nil {
		return nil, err
	}
	c := &Clustering{Snapshot: source.Snapshot}
	c.findMenu(table, pages)
	stubs, err := findStubs(ctx, source.Snapshot, table, pages)
	if err != nil {
		return nil, err
	}
	c.Items = model.Filter(pages, func(page *model.Row) bool {
		return space.Vector(page) != nil && !stubs[page] && (!c.inMenu[page.PageID] || !hasUtilityName(page))
	})
	points := lists.Map(c.Items, space.Vector)
	c.readLinks(table)
	// A topic has at least 2 pages, or 5 among a thousand, or 9 among ten thousand.
	fewest := max(2, int(math.Log2(float64(len(points)+1)))-4)
	c.Result, err = cluster.Find(ctx, cluster.Input{Vectors: points, Refers: c.Links, Adjoins: c.steps, MaxGroups: most, MinSize: fewest})
	if err != nil {
		return nil, err
	}
	c.measureLinks()
	c.Hubs = lists.Map(c.Groups, c.chooseHub)
	return c, nil
}

// readLinks counts a link to a copy for its original, and one from a later page of a series for the first.
func (c *Clustering) readLinks(table *model.LinkTable) {
	itemOf := slices.Repeat([]int{-1}, len(c.Pages))
	for item, page := range c.Items {
		itemOf[page.PageID] = item
	}
	n := len(c.Items)
	c.Links = make([][]int, n)
	c.menuLinks = make([][]int, n)
	c.steps = make([][]int, n)
	for _, page := range c.Content {
		from := itemOf[cmp.Or(c.Landing(page.Graph.FirstPage), page).PageID]
		if from < 0 {
			continue
		}
		for use, form := range table.On(page) {
			if form.Target == nil {
				continue
			}
			switch to := itemOf[c.Original(form.Target).PageID]; {
			case to < 0 || to == from || storage.Link{Rel: form.Rel}.Nofollow():
			case use.InContent:
				c.Links[from] = append(c.Links[from], to)
			case form.IsStep():
				c.steps[from] = append(c.steps[from], to)
				fallthrough
			default:
				c.menuLinks[from] = append(c.menuLinks[from], to)
			}
		}
	}
	for item := range n {
		for _, links := range [][][]int{c.Links, c.menuLinks, c.steps} {
			slices.Sort(links[item])
			links[item] = slices.Compact(links[item])
		}
		// A list of much of a site is in effect a menu, and would hide every page that is unlinked.
		if len(c.Links[item]) > max(siteIndexLinks, 2*n/5) {
			c.Links[item] = nil
		}
	}
}

func (c *Clustering) measureLinks() {
	c.Inbound = make([]int, len(c.Items))
	c.children = make([][]int, len(c.Items))
	c.linkedByRelated = make([]bool, len(c.Items))
	for source, targets := range c.Links {
		for _, target := range c.LinksWithin(source) {
			c.Inbound[target]++
			if contains(c.menuLinks[target], source) {
				c.children[source] = append(c.children[source], target)
			}
		}
		for _, target := range targets {
			c.linkedByRelated[target] = c.linkedByRelated[target] || len(c.Groups) > 0 && c.Related(source, target)
		}
	}
}

func contains(sorted []int, item int) bool {
	_, found := slices.BinarySearch(sorted, item)
	return found
}

// HubLinksTo reports whether the hub of an item's topic links to it.
func (c *Clustering) HubLinksTo(item int) bool {
	return contains(c.Links[c.Hubs[c.GroupOf[item]]], item)
}

// IsUnlinked reports whether nothing related links to an item, and it is no way into its topic.
func (c *Clustering) IsUnlinked(item int) bool {
	page := c.Items[item]
	isEntrance := item == c.Hubs[c.GroupOf[item]] || len(c.children[item]) > 0 || c.IsHome(page) || c.inMenu[page.PageID]
	return c.Inbound[item] == 0 && !isEntrance && !c.linkedByRelated[item]
}

// LinksWithin returns the items of its own topic that an item links to.
func (c *Clustering) LinksWithin(item int) []int {
	return slices.DeleteFunc(slices.Clone(c.Links[item]), func(other int) bool { return c.GroupOf[other] != c.GroupOf[item] })
}

// descendants returns an item's children and theirs, in order.
func (c *Clustering) descendants(item int) []int {
	all := slices.Clone(c.children[item])
	for _, child := range c.children[item] {
		all = append(all, c.children[child]...)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(other int) bool { return other == item })
}

// chooseHub favours the page that links to most of a topic and to little else, above all if those pages are
// filed under it. Being linked to and being central count for less. If none links to another, it is the most central.
func (c *Clustering) chooseHub(group cluster.Group) int {
	hub, best := group.Members[0].Item, -1.0
	others := float64(len(group.Members) - 1)
	for _, member := range group.Members {
		within := 0.0
		descendants := c.descendants(member.Item)
		for _, other := range c.LinksWithin(member.Item) {
			within += 0.6
			if contains(descendants, other) {
				within += 0.4
			}
		}
		leads := 2 * within / (others + float64(len(c.Links[member.Item])))
		if score := leads + 0.1*float64(c.Inbound[member.Item])/others + 0.05*member.Likeness; within > 0 && score > best {
			hub, best = member.Item, score
		}
	}
	return hub
}

// findMenu notes the pages that most of some pages link to outside their content.
func (c *Clustering) findMenu(table *model.LinkTable, pages []*model.Row) {
	counts := make([]int, len(c.Pages))
	lastSource := make([]*model.Row, len(c.Pages))
	for _, page := range pages {
		for use, form := range table.On(page) {
			if form.Target == nil || use.InContent {
				continue
			}
			if target := c.Original(form.Target); lastSource[target.PageID] != page {
				lastSource[target.PageID] = page
				counts[target.PageID]++
			}
		}
	}
	c.inMenu = lists.Map(counts, func(count int) bool { return model.PrevalenceOf(count, len(pages)) == model.Dominant })
}
