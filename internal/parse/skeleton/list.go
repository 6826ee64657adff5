package skeleton

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These are in bytes of text.
const (
	// shortestProse tells a sentence from a label, a date or a price.
	shortestProse = 50
	longestRow    = 200
	// longestKicker is how much of a teaser may come before its title.
	longestKicker = 200
)

// measureList divides the page's content into teasers, rows and prose.
func (o *outline) measureList(skeleton *storage.Skeleton) {
	content := o.content()
	leads := o.teaserLeads(content)
	inTeaser := make([]bool, len(o.Blocks))
	var teasers, rows []string
	for n, lead := range leads {
		teasers = append(teasers, o.openers[lead].URL)
		teaser := o.teaserAt(leads, n)
		for i := teaser.first; i < teaser.end; i++ {
			inTeaser[i] = true
		}
	}
	for _, i := range content {
		block := &o.Blocks[i]
		switch size := block.Text.End - block.Text.Start; {
		case inTeaser[i]:
			skeleton.Listed += size
		case (size <= longestRow || block.Linked) && o.opensEntry(i):
			skeleton.Listed += size
			rows = append(rows, o.openers[i].URL)
		case size >= shortestProse && !block.Linked && i != o.title:
			skeleton.Prose += size
		}
	}
	teasers, rows = distinct(teasers), distinct(rows)
	skeleton.Teasers, skeleton.Rows = len(teasers), len(rows)
	if len(rows) > len(teasers) {
		skeleton.Entry = strings.Clone(rows[len(rows)/2])
	} else if len(teasers) > 0 {
		skeleton.Entry = strings.Clone(teasers[len(teasers)/2])
	}
}

func distinct(urls []string) []string {
	slices.Sort(urls)
	return slices.Compact(urls)
}

// content returns the blocks of the main landmark. Without one, it takes the least box with the title and all the main
// content in it, as the classifier may choose only a part of a list.
func (o *outline) content() []int {
	hasLandmark := slices.ContainsFunc(o.Blocks, func(block layout.Block) bool { return block.Region == storage.RegionMain })
	within := run{0, len(o.Blocks)}
	if !hasLandmark {
		within = o.aroundMain()
	}
	o.blocks = slices.Grow(o.blocks[:0], within.end-within.first)
	for i := within.first; i < within.end; i++ {
		if region := o.Blocks[i].Region; region == storage.RegionMain || region == "" && !hasLandmark {
			o.blocks = append(o.blocks, i)
		}
	}
	return o.blocks
}

func (o *outline) aroundMain() run {
	first, last := o.title, min(o.title+1, len(o.Blocks)-1)
	for i := range o.Blocks {
		if o.Blocks[i].Main {
			first, last = min(first, i), max(last, i)
		}
	}
	id := o.Leads[first]
	for !o.runs[id].has(last) {
		id = o.Boxes[id].Parent
	}
	return run{first, o.runs[id].end}
}

// opensEntry reports whether a block begins with a link that could name a page, as a number or an arrow does not.
func (o *outline) opensEntry(block int) bool {
	link := o.openers[block]
	return link != nil && strings.ContainsFunc(link.Anchor, unicode.IsLetter) && link.Rel != "next" && link.Rel != "prev" &&
		!isPerson(link.URL)
}

// isPerson reports whether a URL looks like someone's profile. In a thread, a link to one heads each post as a teaser's title would.
func isPerson(url string) bool {
	for step := range strings.SplitSeq(strings.ToLower(urls.Folder(url)[len(urls.Origin(url)):]), "/") {
		switch step {
		case "u", "user", "users", "member", "members", "profile", "profiles", "author":
			return true
		}
	}
	_, file := path.Split(urls.Path(url))
	return strings.HasPrefix(file, "~") || slices.Contains([]string{"member.php", "memberlist.php", "profile.php"}, file)
}

// teaserLeads returns the blocks that are the titles of teasers: linked headings, or on a page without any, the links of cards.
func (o *outline) teaserLeads(content []int) []int {
	pictured := map[string]bool{}
	for _, image := range o.Images {
		pictured[image.Link] = true
	}
	var headings, cards []int
	for _, i := range content {
		block, link := &o.Blocks[i], o.openers[i]
		switch {
		case link == nil || !block.Linked:
		case block.Kind == layout.Heading:
			headings = append(headings, i)
		case pictured[link.URL] || link.Text.End > block.Text.End || o.opensArticle(i):
			cards = append(cards, i)
		}
	}
	isNoEntry := func(block int) bool { return !o.opensEntry(block) }
	headings = slices.DeleteFunc(headings, isNoEntry)
	if len(headings) == 0 {
		headings = slices.DeleteFunc(cards, isNoEntry)
	}
	leads := slices.CompactFunc(headings, func(a, b int) bool { return o.openers[a].URL == o.openers[b].URL })
	targets := map[string]bool{}
	for _, lead := range leads {
		targets[o.openers[lead].URL] = true
	}
	if 4*len(targets) < 3*len(leads) { // What recurs so often are the names of those who post.
		return nil
	}
	return leads
}

func (o *outline) opensArticle(block int) bool {
	for id := o.Leads[block]; id != 0 && o.runs[id].first == block; id = o.Boxes[id].Parent {
		if o.Boxes[id].Tag == atom.Article {
			return true
		}
	}
	return false
}

// teaserAt returns the largest box around a teaser's title that is no other's and not the page's. If that holds nothing
// more, the teaser runs on to the next heading.
func (o *outline) teaserAt(leads []int, n int) run {
	lead := leads[n]
	limit := run{0, len(o.Blocks)}
	if n > 0 {
		limit.first = leads[n-1] + 1
	}
	if n+1 < len(leads) {
		limit.end = leads[n+1]
	}
	teaser, id := run{lead, lead + 1}, o.Leads[lead]
	for ; id != 0; id = o.Boxes[id].Parent {
		box := o.runs[id]
		isLate := o.Blocks[lead].Text.Start-o.Blocks[box.first].Text.Start > longestKicker
		if box.first < limit.first || box.end > limit.end || isLate || box.has(o.title) && o.headsMoreThan(lead) {
			break
		}
		teaser = box
	}
	if teaser.end-teaser.first == 1 && o.Blocks[lead].Kind == layout.Heading {
		for teaser.end < min(limit.end, o.runs[id].end) && o.Blocks[teaser.end].Kind != layout.Heading {
			teaser.end++
		}
	}
	return teaser
}

// headsMoreThan reports whether the title is surely the page's own, and no heading within a post that the page prints whole.
func (o *outline) headsMoreThan(lead int) bool {
	title := &o.Blocks[o.title]
	return title.Kind == layout.Heading && o.openers[o.title] == nil && (o.title < lead || title.Level == 1)
}
