package main

import (
	"math/rand/v2"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
)

// shrunk returns a page cut down to a few runs of its blocks, and half the time without names. The labelled pages are
// nearly all large and modern, and many sites are neither.
func (e *example) shrunk(random *rand.Rand) *example {
	const weight = 0.3 // of a whole page
	kept := e.chooseBlocks(random)
	small := &example{Page: e.Page, domain: e.domain, shape: subset(e.shape, kept)}
	if random.IntN(2) == 0 {
		small.shape.SchemaTypes, small.shape.Description = nil, ""
		for id := range small.shape.Boxes {
			small.shape.Boxes[id].Names = ""
		}
	}
	var total float32
	for _, i := range kept {
		total += e.weights[i]
	}
	for _, i := range kept {
		small.labels = append(small.labels, e.labels[i])
		small.weights = append(small.weights, weight*e.weights[i]/max(total, 1e-6))
	}
	return small
}

// chooseBlocks returns the first few blocks of the main content, a few that follow all of it, and the page's own first and last few.
func (e *example) chooseBlocks(random *rand.Rand) (kept []int) {
	const mostContent, mostAround = 8, 8
	content, around := 1+random.IntN(mostContent), random.IntN(mostAround)
	end := len(e.labels)
	for end > 0 && e.labels[end-1] == 0 {
		end--
	}
	following := random.IntN(mostAround)
	for i, label := range e.labels {
		isTitle := e.shape.Blocks[i].Level == 1
		if label > 0.5 && content > 0 {
			content--
			kept = append(kept, i)
		} else if label == 0 && (i < around || i >= len(e.labels)-around || i >= end && i < end+following || isTitle) {
			kept = append(kept, i)
		}
	}
	return kept
}

// subset returns a page with only some of its blocks, and the boxes around those.
func subset(page *classify.Page, blocks []int) *classify.Page {
	part := *page
	part.Blocks, part.Leads, part.Images, part.LanguageMenus = nil, nil, nil, nil
	part.Boxes = []classify.Box{{}}
	ids := map[classify.BoxID]classify.BoxID{0: 0}
	var keep func(classify.BoxID) classify.BoxID
	keep = func(id classify.BoxID) classify.BoxID {
		if _, ok := ids[id]; !ok {
			box := page.Boxes[id]
			box.Parent = keep(box.Parent)
			ids[id] = classify.BoxID(len(part.Boxes))
			part.Boxes = append(part.Boxes, box)
		}
		return ids[id]
	}
	for _, i := range blocks {
		part.Blocks = append(part.Blocks, page.Blocks[i])
		part.Leads = append(part.Leads, keep(page.Leads[i]))
	}
	for _, image := range page.Images {
		if i, ok := slices.BinarySearch(blocks, image.Block); ok {
			part.Images = append(part.Images, layout.Image{Block: i})
		}
	}
	return &part
}

func (e *example) withoutSchema() *example {
	bare, shape := *e, *e.shape
	shape.SchemaTypes = nil
	bare.shape = &shape
	return &bare
}
