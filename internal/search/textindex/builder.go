package textindex

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// shardBytes is about how much a shard holds, before it is compressed.
const shardBytes = 96 << 10

// Page is what is indexed of a page. Pages are numbered from 0 in the order in which they are added.
type Page struct {
	Language stemming.Language
	// Names are the parts of its title.
	Names    []string
	Passages []Passage
	// Asides are the blocks of text outside its main content.
	Asides []string
	// Links are its own, to other pages.
	Links []Link
	// Checksum is kept for the caller, who can then tell whether the page still splits into the same passages.
	Checksum uint32
}

// Passage is a part of a page's main content.
type Passage struct {
	// Context has the headings above its own.
	Context       []string
	Heading, Body string
	// Fragments are those that lead into it.
	Fragments []string
	// Borrowed is the share of it, from 0 to 1, that only points to other pages or quotes them.
	Borrowed float64
}

// Link is some text that speaks for a page, or for the passage that its fragment leads to.
type Link struct {
	Page           int
	Fragment, Text string
}

// Builder makes an index.
type Builder struct {
	outline
	position     int
	owners       []int32 // by run
	vocabularies map[stemming.Language]*vocabulary
	asides       map[uint64]int32 // by the hash of the text
	asidePages   []rising
	// originals has the first passage for each hash of a title and a text.
	originals map[[2]uint64]int32
	// places has the passage that each fragment leads to. A link may come before its target, so those with a fragment wait.
	places  map[place]int32
	links   map[linkKey]bool
	waiting []waitingLink
}

// place is a page and the hash of a fragment.
type place struct {
	page     int
	fragment uint64
}

type linkKey struct {
	place
	text uint64
}

type waitingLink struct {
	place
	run int
}

// vocabulary has the positions of the words of one language.
type vocabulary struct {
	// byWord has them in [stemming.Lower] form, and asWritten has the same lists under the forms in the text.
	byWord, asWritten map[string]*rising
}

// NewBuilder returns one that has no pages yet.
func NewBuilder() *Builder {
	return &Builder{
		vocabularies: map[stemming.Language]*vocabulary{},
		asides:       map[uint64]int32{},
		originals:    map[[2]uint64]int32{},
		places:       map[place]int32{},
		links:        map[linkKey]bool{},
	}
}

// Len returns how many pages have been added.
func (b *Builder) Len() int { return len(b.PassageCounts) }

// Add adds the next page.
func (b *Builder) Add(page *Page) {
	words := b.vocabularies[page.Language]
	if words == nil {
		words = &vocabulary{map[string]*rising{}, map[string]*rising{}}
		b.vocabularies[page.Language] = words
	}
	for _, name := range page.Names {
		b.addRun(words, fieldTitle, b.Len(), name)
	}
	title := xxhash.Sum64String(strings.Join(page.Names, "\n"))
	for i := range page.Passages {
		b.noteRepeat([2]uint64{title, xxhash.Sum64String(page.Passages[i].Body)})
		b.addPassage(words, &page.Passages[i])
	}
	for _, aside := range page.Asides {
		b.addAside(words, aside)
	}
	for _, link := range page.Links {
		b.addLink(words, link)
	}
	b.PassageCounts = append(b.PassageCounts, int32(len(page.Passages)))
	b.Checksums = append(b.Checksums, page.Checksum)
}

func (b *Builder) noteRepeat(wording [2]uint64) {
	number := int32(len(b.Repeats))
	if _, known := b.originals[wording]; !known {
		b.originals[wording] = number
	}
	b.Repeats = append(b.Repeats, number-b.originals[wording])
}

func (b *Builder) addPassage(words *vocabulary, passage *Passage) {
	number := len(b.Borrowed)
	b.Borrowed = append(b.Borrowed, uint8(passage.Borrowed*math.MaxUint8))
	b.addRun(words, fieldContext, number, strings.Join(passage.Context, "\n"))
	b.addRun(words, fieldHeading, number, passage.Heading)
	b.addRun(words, fieldBody, number, passage.Body)
	for _, fragment := range passage.Fragments {
		key := place{b.Len(), xxhash.Sum64String(fragment)}
		if _, taken := b.places[key]; !taken {
			b.places[key] = int32(number)
		}
	}
}

func (b *Builder) addAside(words *vocabulary, text string) {
	hash := xxhash.Sum64String(text)
	number, known := b.asides[hash]
	if !known {
		number = int32(len(b.asidePages))
		b.asides[hash] = number
		b.asidePages = append(b.asidePages, rising{})
		b.addRun(words, fieldAside, int(number), text)
	}
	if pages := &b.asidePages[number]; !known || pages.last != b.Len() {
		pages.add(b.Len())
	}
}

// addLink counts each wording once, so that a menu says no more of a page than one link in a text does.
func (b *Builder) addLink(words *vocabulary, link Link) {
	key := linkKey{place{link.Page, xxhash.Sum64String(link.Fragment)}, xxhash.Sum64String(link.Text)}
	if b.links[key] {
		return
	}
	b.links[key] = true
	if b.addRun(words, fieldPageLink, link.Page, link.Text) && link.Fragment != "" {
		b.waiting = append(b.waiting, waitingLink{key.place, len(b.owners) - 1})
	}
}

// addRun reports whether the text had any words.
func (b *Builder) addRun(words *vocabulary, of field, owner int, text string) bool {
	first := b.position
	for start, end := range stemming.Words(text) {
		words.positionsOf(text[start:end]).add(b.position)
		b.position++
	}
	if b.position == first {
		return false
	}
	b.Lengths = append(b.Lengths, int32(b.position-first))
	b.Fields = append(b.Fields, of)
	b.owners = append(b.owners, int32(owner))
	b.position++
	return true
}

func (v *vocabulary) positionsOf(written string) *rising {
	if positions := v.asWritten[written]; positions != nil {
		return positions
	}
	written = strings.Clone(written) // Or the whole text would stay alive.
	word := stemming.Lower(written)
	if v.byWord[word] == nil {
		v.byWord[word] = &rising{}
	}
	v.asWritten[written] = v.byWord[word]
	return v.byWord[word]
}

// Finish returns the parts of the index, for [Open]. The builder is spent.
func (b *Builder) Finish() [][]byte {
	for _, link := range b.waiting {
		if passage, ok := b.places[link.place]; ok {
			b.Fields[link.run], b.owners[link.run] = fieldPassageLink, passage
		}
	}
	var last [fieldCount]int32
	for run, owner := range b.owners {
		b.OwnerSteps = append(b.OwnerSteps, owner-last[b.Fields[run]])
		last[b.Fields[run]] = owner
	}
	for _, pages := range b.asidePages {
		b.AsidePages = append(b.AsidePages, pages.steps)
	}
	b.Languages = slices.Sorted(maps.Keys(b.vocabularies))
	shards := b.packShards()
	return append([][]byte{pack(&b.outline)}, shards...)
}

func (b *Builder) packShards() (parts [][]byte) {
	var s shard
	size, entries := 0, b.entries()
	for i, e := range entries {
		s.Terms = append(s.Terms, e.term)
		s.Words = append(s.Words, e.word)
		s.Sizes = append(s.Sizes, int32(len(e.positions)))
		s.Positions = append(s.Positions, e.positions...)
		size += len(e.term) + len(e.word) + len(e.positions)
		if i == len(entries)-1 || size >= shardBytes && entries[i+1].term != e.term {
			b.FirstTerms = append(b.FirstTerms, s.Terms[0])
			parts = append(parts, pack(&s))
			s, size = shard{}, 0
		}
	}
	return parts
}

// entries lists each word under its term, and under those of its other spellings.
func (b *Builder) entries() (entries []entry) {
	for language, words := range b.vocabularies {
		for word, positions := range words.byWord {
			term := termOf(language, word)
			entries = append(entries, entry{term, word, positions.steps})
			for _, spelling := range stemming.Spellings(word) {
				if spelling != word && termOf(language, spelling) != term {
					entries = append(entries, entry{term: termOf(language, spelling), word: term})
				}
			}
		}
	}
	order := func(a, b entry) int { return cmp.Or(strings.Compare(a.term, b.term), strings.Compare(a.word, b.word)) }
	slices.SortFunc(entries, order)
	return slices.CompactFunc(entries, func(a, b entry) bool { return order(a, b) == 0 })
}
