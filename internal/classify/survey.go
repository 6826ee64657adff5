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
	wordings []wording
	nodes    []node
	// totals has the tally of the blocks before each, and of them all.
	totals []tally
	whole  tally
	// kinds sums up the page's [Page.KindWords].
	kinds kindCues
	// title is the block that most looks like the page's title, or 0.
	title int
	// scopes has for each block the boxes around it that it is judged with, from the nearest outwards.
	scopes [scopeCount][]BoxID
	// sections has for each block the heading before it, if any, and the blocks up to the next.
	sections []run
	// peers has for each block the index of its set.
	peers    []int32
	peerSets []peerSet

	// Features is a column for each feature so far. Only [Classifier.Survey] and [Survey.AddContext] fill it, for training.
	Features     []Column
	featureCount int

	scratch
}

// scratch is memory that one step needs, and that the next page can use again.
type scratch struct {
	numbers         numbering
	byBox, byBlock  []int32
	counts, odds    []int32
	beliefs, ofPeer []belief
	batches         []batch
	rows            [lanes][mostFeatures]uint8
}

// peerSet is the blocks that look alike and lie in the same place.
type peerSet struct {
	place                                               uint32
	blocks, copies, text, prose, linked, words, inTitle int32
	features                                            [7]uint8
}

// A block's scopes are the three nearest boxes with more in them, and the nearest with a twentieth and a quarter of the text.
const (
	nearScopes = 3
	scopeCount = nearScopes + 2
)

// Survey measures a page, and gives it the features that need no earlier verdict.
func (c *Classifier) Survey(page *Page) *Survey {
	s := new(Survey)
	c.survey(page, s)
	s.keepColumns()
	return s
}

// survey reuses the memory of any page that s had before.
func (c *Classifier) survey(page *Page, s *Survey) {
	endUnclosedLandmark(page)
	s.Page = page
	l := c.lexicons.Get().(*lexicon)
	s.measureBlocks(l)
	s.measureBoxes(l)
	c.lexicons.Put(l)
	s.totals = resized(s.totals, len(s.Blocks)+1)
	for i := range s.measures {
		s.totals[i+1].setSum(&s.totals[i], &s.measures[i].tally)
	}
	s.whole = s.totals[len(s.Blocks)]
	s.title = s.titleBlock()
	s.findScopes()
	s.findSections()
	s.findPeers()
	s.addFeatures()
}

// resized is [cleared] for values that will be written before they are read.
func resized[T any](old []T, length int) []T { return slices.Grow(old[:0], length)[:length] }

// cleared returns so many zero values, in the memory of a slice if it has room.
func cleared[T any](old []T, length int) []T { return append(old[:0], make([]T, length)...) }

// endUnclosedLandmark takes a nav or a header to end at the page's title, if most of the page would otherwise be in it.
func endUnclosedLandmark(page *Page) {
	title := slices.IndexFunc(page.Blocks, func(block layout.Block) bool { return block.Level == 1 })
	if title < 0 {
		return
	}
	rest, region := page.Blocks[title:], page.Blocks[title].Region
	if region != storage.RegionNav && region != storage.RegionHeader {
		return
	}
	inside := 0
	for _, block := range rest[1:] {
		inside += (block.Text.End - block.Text.Start) * int(flag(block.Region == region))
	}
	if 3*inside < 2*len(page.Text) {
		return
	}
	for i := range rest {
		if rest[i].Region == region {
			rest[i].Region = ""
		}
	}
}

func (s *Survey) tally(r run) difference { return difference{&s.totals[r.first], &s.totals[r.end]} }

func (s *Survey) lead(block int) *node { return &s.nodes[s.Leads[block]] }

func (s *Survey) findScopes() {
	for k := range s.scopes {
		s.scopes[k] = resized(s.scopes[k], len(s.Blocks))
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
	s.byBox = cleared(s.byBox, len(s.nodes))
	nearest := s.byBox
	for k, least := range [...]int32{s.whole.text / 20, s.whole.text / 4} {
		for id := 1; id < len(nearest); id++ {
			nearest[id] = nearest[s.Boxes[id].Parent]
			if n := &s.nodes[id]; n.blocks() > 1 && s.tally(n.run).text() >= least {
				nearest[id] = int32(id)
			}
		}
		for i, box := range s.Leads {
			s.scopes[nearScopes+k][i] = BoxID(nearest[box])
		}
	}
}

func (s *Survey) findSections() {
	s.sections = resized(s.sections, len(s.Blocks))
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
	s.numbers.reset(len(s.Blocks))
	s.peers, s.peerSets = resized(s.peers, len(s.Blocks)), s.peerSets[:0]
	for i := range s.Blocks {
		place := s.placeOf(i)
		number, isNew := s.numbers.of(uint64(place))
		if isNew {
			s.peerSets = append(s.peerSets, peerSet{place: place})
		}
		s.peers[i] = number
		set, m := &s.peerSets[number], &s.measures[i]
		set.blocks++
		set.copies += min(m.copiesBefore, 1)
		set.text += m.text
		set.prose += m.prose
		set.linked += m.linked
		set.words += m.words
		set.inTitle += m.inTitle
	}
}

// placeOf hashes the tags around a block, and the looks of its element and of that one's parent.
func (s *Survey) placeOf(block int) uint32 {
	line := s.lead(block).line
	return mix(mix(s.nodes[line].place, s.nodes[line].look), s.nodes[s.Boxes[line].Parent].look)
}
