// Package skeleton reads what one page shows of its template: the elements around its heading, and what it lists.
package skeleton

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These keep a skeleton to a few hundred bytes.
const (
	maxBodyNames = 10
	maxBoxNames  = 2
	maxPathBoxes = 8
	maxName      = 40
)

// Read returns the skeleton of a page whose main content and internal links are marked.
func Read(page *classify.Page, meta []storage.Meta) *storage.Skeleton {
	skeleton := &storage.Skeleton{Type: openGraphType(meta)}
	if len(page.Blocks) == 0 {
		return skeleton
	}
	isLarge := len(page.Blocks) > largeBlocks
	o := spareOutlines.Get(isLarge)
	defer spareOutlines.Put(o, isLarge)
	o.read(page)
	defer o.forget()
	var path []string
	for id := page.Leads[o.title]; id != 0; id = page.Boxes[id].Parent {
		switch box := &page.Boxes[id]; {
		case box.Tag == atom.Body:
			skeleton.Body = strings.Clone(strings.Join(namesOf(box, maxBodyNames), " "))
		case !box.Inline && len(path) < maxPathBoxes:
			path = append(path, selectorOf(box))
		}
	}
	slices.Reverse(path)
	skeleton.Path = strings.Clone(strings.Join(path, " "))
	o.measureList(skeleton)
	return skeleton
}

func openGraphType(meta []storage.Meta) string {
	for _, tag := range meta {
		if tag.Name == "og:type" && len(tag.Content) <= maxName {
			return strings.Clone(strings.ToLower(tag.Content))
		}
	}
	return ""
}

func selectorOf(box *classify.Box) string {
	tag := box.Tag.String()
	if box.Tag == atom.Section || len(tag) == 2 && tag[0] == 'h' { // Their ids are made from their text.
		return tag
	}
	return strings.Join(append([]string{tag}, namesOf(box, maxBoxNames)...), ".")
}

func namesOf(box *classify.Box, limit int) (names []string) {
	isOdd := func(r rune) bool { return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && r != '-' && r != '_' }
	for name := range strings.FieldsSeq(box.Names) {
		if len(names) < limit && len(name) <= maxName && !strings.ContainsFunc(name, isOdd) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// run is the blocks from first up to end.
type run struct{ first, end int }

func (r run) has(block int) bool { return r.first <= block && block < r.end }

// outline is a page with what a search for its entries needs.
type outline struct {
	*classify.Page
	// runs has the blocks of each box.
	runs []run
	// openers has for each block the link to another page of the site that it begins in, or nil.
	openers []*storage.Link
	// title is the block that names the page, or else the first of its content.
	title int
	// blocks is the memory for the result of content.
	blocks []int
}

const largeBlocks = 10_000

var spareOutlines pool.SizedSpares[outline]

// forget lets go of the page, and keeps the memory.
func (o *outline) forget() {
	o.Page = nil
	clear(o.openers)
}

func (o *outline) read(page *classify.Page) {
	o.Page = page
	o.runs = append(o.runs[:0], make([]run, len(page.Boxes))...)
	o.openers = append(o.openers[:0], make([]*storage.Link, len(page.Blocks))...)
	for i, lead := range page.Leads {
		for id := lead; o.runs[id].end == 0; id = page.Boxes[id].Parent {
			o.runs[id] = run{i, i + 1}
		}
		o.runs[lead].end = i + 1
	}
	for id := len(o.runs) - 1; id > 0; id-- {
		parent := &o.runs[page.Boxes[id].Parent]
		parent.end = max(parent.end, o.runs[id].end)
	}
	o.findOpeners()
	o.title = o.findTitle()
}

func (o *outline) findOpeners() {
	block := 0
	for i := range o.Links {
		link := &o.Links[i]
		if link.Text.End == 0 || !link.Internal || link.URL == o.URL || link.Fragment != "" {
			continue
		}
		for ; block < len(o.Blocks) && o.Blocks[block].Text.Start < link.Text.End; block++ {
			if text := o.Blocks[block].Text; text.Start >= link.Text.Start && text.End > text.Start {
				o.openers[block] = link
			}
		}
	}
}

// findTitle prefers a heading that is no link, lies in the content, has the title's words and has a high level, in that order.
func (o *outline) findTitle() int {
	const unlinked, inContent, inTitle, levels = 64, 32, 16, 7
	title := max(0, slices.IndexFunc(o.Blocks, func(block layout.Block) bool { return block.Main }))
	best := unlinked
	for i := range o.Blocks {
		block := &o.Blocks[i]
		if block.Kind != layout.Heading || block.Text.End == block.Text.Start || block.Level > 1 && !isContent(block.Region) {
			continue
		}
		score := levels - int(block.Level)
		if o.openers[i] == nil {
			score += unlinked
		}
		if isContent(block.Region) {
			score += inContent
		}
		if block.Level == 1 || score+inTitle > best && strings.Contains(o.Title, o.TextOf(block)) {
			score += inTitle
		}
		if block.Level == 1 && block.Main {
			score++
		}
		if score > best {
			title, best = i, score
		}
	}
	return title
}

func isContent(region storage.Region) bool { return region == "" || region == storage.RegionMain }
