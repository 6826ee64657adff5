package classify

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Survey is a page with everything counted that its features are drawn from.
type Survey struct {
	*Page
	measures []measure
	nodes    []node
	// totals has the tally of the blocks before each, and of them all.
	totals []tally
	whole  tally
	// scopes has for each block the boxes around it that it is judged with, from the nearest outwards.
	scopes [scopeCount][]BoxID
	// sections has for each block the heading before it, if any, and the blocks up to the next.
	sections []run
	// peers numbers the sets of blocks that look alike and lie in the same place.
	peers    []int32
	peerSets int

	// Features is a column for each feature so far.
	Features []Column
	// values is the memory of the latest columns.
	values []uint8
}

// A block's scopes are the three nearest boxes with more in them, and the nearest with a twentieth and a quarter of the text.
const (
	nearScopes = 3
	scopeCount = nearScopes + 2
)

// Survey measures a page, and gives it the features that need no earlier verdict.
func (m *Model) Survey(page *Page) *Survey { return m.survey(page, new(Survey)) }

// survey takes over the memory of an earlier survey.
func (m *Model) survey(page *Page, old *Survey) *Survey {
	endUnclosedLandmark(page)
	s := &Survey{Page: page, Features: old.Features[:0], values: old.values[:0]}
	s.measures = cleared(old.measures, len(page.Blocks))
	s.nodes = cleared(old.nodes, len(page.Boxes))
	s.totals = cleared(old.totals, len(page.Blocks)+1)
	measureBlocks(page, m.Words, s.measures)
	measureBoxes(page, m.Names, s.nodes)
	for i := range s.measures {
		s.totals[i+1] = s.totals[i].plus(&s.measures[i].tally)
	}
	s.whole = s.totals[len(page.Blocks)]
	s.findScopes()
	s.findSections()
	s.findPeers()
	s.addFeatures(m.Kinds)
	return s
}

// cleared returns so many zero values, in the memory of a slice if it has room.
func cleared[T any](old []T, length int) []T { return append(old[:0], make([]T, length)...) }

// endUnclosedLandmark takes a nav or a header to end at the page's title, if most of the page would otherwise be in it.
func endUnclosedLandmark(page *Page) {
	title := slices.IndexFunc(page.Blocks, func(block layout.Block) bool { return block.Level == 1 })
	if title < 0 {
		return
	}
	rest, region := page.Blocks[title:], page.Blocks[title].Region
	inside := 0
	for _, block := range rest[1:] {
		inside += (block.Text.End - block.Text.Start) * int(flag(block.Region == region))
	}
	if region != storage.RegionNav && region != storage.RegionHeader || 3*inside < 2*len(page.Text) {
		return
	}
	for i := range rest {
		if rest[i].Region == region {
			rest[i].Region = ""
		}
	}
}

func (s *Survey) tally(r run) tally { return s.totals[r.end].minus(&s.totals[r.first]) }

// around returns the blocks from some before a block to some after it, as far as there are any.
func (s *Survey) around(block, from, to int) run {
	within := func(i int) int32 { return int32(min(max(i, 0), len(s.Blocks))) }
	return run{within(block + from), within(block + to + 1)}
}

func (s *Survey) lead(block int) *node { return &s.nodes[s.Leads[block]] }

func (s *Survey) findScopes() {
	for k := range s.scopes {
		s.scopes[k] = make([]BoxID, len(s.Blocks))
	}
	for i, box := range s.Leads {
		if s.nodes[box].blocks() == 1 {
			box = s.nodes[box].wider
		}
		for k := range nearScopes {
			s.scopes[k][i] = box
			box = s.nodes[box].wider
		}
	}
	nearest := make([]BoxID, len(s.nodes))
	for k, parts := range [...]int32{20, 4} {
		for id := 1; id < len(nearest); id++ {
			nearest[id] = nearest[s.Boxes[id].Parent]
			if n := &s.nodes[id]; n.blocks() > 1 && s.totals[n.end].text-s.totals[n.first].text >= s.whole.text/parts {
				nearest[id] = BoxID(id)
			}
		}
		for i, box := range s.Leads {
			s.scopes[nearScopes+k][i] = nearest[box]
		}
	}
}

func (s *Survey) findSections() {
	s.sections = make([]run, len(s.Blocks))
	first := 0
	for end := 1; end <= len(s.Blocks); end++ {
		if end < len(s.Blocks) && s.Blocks[end].Kind != layout.Heading {
			continue
		}
		for i := first; i < end; i++ {
			s.sections[i] = run{int32(first), int32(end)}
		}
		first = end
	}
}

func (s *Survey) findPeers() {
	numbers := map[uint32]int32{}
	s.peers = make([]int32, len(s.Blocks))
	for i := range s.Blocks {
		key := s.placeOf(i)
		number, ok := numbers[key]
		if !ok {
			number = int32(len(numbers))
			numbers[key] = number
		}
		s.peers[i] = number
	}
	s.peerSets = len(numbers)
}

// placeOf hashes the tags around a block, and the looks of its element and of that one's parent.
func (s *Survey) placeOf(block int) uint32 {
	line := s.lead(block).line
	return mix(mix(s.nodes[line].place, s.nodes[line].look), s.nodes[s.Boxes[line].Parent].look)
}
