package textindex

import (
	"context"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// Index reads its parts as it needs them, and keeps them. It is safe for concurrent use.
type Index struct {
	read       ReadPart
	languages  []stemming.Language
	firstTerms []string
	shards     []pool.Lazy[[]entry]

	runs       []run
	pages      []pageInfo
	passages   []passageInfo
	repeats    []int32
	asidePages [][]byte
	// These are the mean numbers of words.
	pageLength, passageLength float64
}

// ReadPart returns one of the parts that [Builder.Finish] made, as it made it.
type ReadPart func(ctx context.Context, part int) ([]byte, error)

type run struct {
	start int
	owner int32
	field field
}

type pageInfo struct {
	// Its passages are those from first up to end.
	first, end int32
	checksum   uint32
	// start is the position of its first passage, and length the number of words in them all.
	start, length int
}

type passageInfo struct {
	// body is the run of its text, or -1 if that has no words.
	page, body int32
	// weight is lower the more of it is borrowed.
	weight float64
}

// entry is a word of some language under a term. If it has no positions, word is another term to look under.
type entry struct {
	term, word string
	positions  []byte
}

// Open reads the first part of an index.
func Open(ctx context.Context, read ReadPart) (*Index, error) {
	data, err := read(ctx, 0)
	if err != nil {
		return nil, err
	}
	o, err := unpack[outline](data)
	if err != nil {
		return nil, err
	}
	x := &Index{read: read, languages: o.Languages, firstTerms: o.FirstTerms, repeats: o.Repeats, asidePages: o.AsidePages}
	x.shards = make([]pool.Lazy[[]entry], len(o.FirstTerms))
	x.listPages(o)
	x.listRuns(o)
	return x, nil
}

func (x *Index) listPages(o *outline) {
	x.passages = make([]passageInfo, 0, len(o.Borrowed))
	for page, count := range o.PassageCounts {
		first := int32(len(x.passages))
		x.pages = append(x.pages, pageInfo{first: first, end: first + count, checksum: o.Checksums[page]})
		for _, borrowed := range o.Borrowed[first : first+count] {
			weight := 1 - (1-borrowedWeight)*float64(borrowed)/math.MaxUint8
			x.passages = append(x.passages, passageInfo{page: int32(page), body: -1, weight: weight})
		}
	}
}

// listRuns ends the list with one that has no words, so that each of the others has a next.
func (x *Index) listRuns(o *outline) {
	var owners [fieldCount]int32
	position, words := 0, 0
	x.runs = make([]run, 0, len(o.Fields)+1)
	for i, of := range o.Fields {
		owners[of] += o.OwnerSteps[i]
		x.runs = append(x.runs, run{position, owners[of], of})
		if of == fieldBody {
			passage := &x.passages[owners[of]]
			page := &x.pages[passage.page]
			if page.length == 0 {
				page.start = position
			}
			passage.body = int32(i)
			page.length += int(o.Lengths[i])
			words += int(o.Lengths[i])
		}
		position += int(o.Lengths[i]) + 1
	}
	x.runs = append(x.runs, run{start: position})
	x.pageLength = float64(words+1) / float64(max(len(x.pages), 1))
	x.passageLength = float64(words+1) / float64(max(len(x.passages), 1))
}

// Size returns how many pages and passages it has.
func (x *Index) Size() (pages, passages int) { return len(x.pages), len(x.passages) }

// Checksum returns the one that a page was added with.
func (x *Index) Checksum(page int) uint32 { return x.pages[page].checksum }

// Original returns a number that a passage shares with those that have the same text on a page with the same title.
// It reports false if the page has no such passage.
func (x *Index) Original(page, passage int) (int, bool) {
	number := int(x.pages[page].first) + passage
	if passage < 0 || number >= int(x.pages[page].end) {
		return 0, false
	}
	return number - int(x.repeats[number]), true
}

// runAt returns the run that has a position, which is not before the run from.
func (x *Index) runAt(position, from int) int {
	reach := 1
	for from+reach < len(x.runs) && x.runs[from+reach].start <= position {
		from += reach
		reach *= 2
	}
	near := x.runs[from:min(from+reach, len(x.runs))]
	return from + sort.Search(len(near), func(i int) bool { return near[i].start > position }) - 1
}

func (x *Index) lengthOf(run int) int { return x.runs[run+1].start - x.runs[run].start - 1 }

// startingWith returns the entries whose terms have a prefix.
func (x *Index) startingWith(ctx context.Context, prefix string) (found []entry, err error) {
	next := sort.Search(len(x.firstTerms), func(i int) bool { return x.firstTerms[i] > prefix })
	for i := max(next-1, 0); i < next || i < len(x.shards) && strings.HasPrefix(x.firstTerms[i], prefix); i++ {
		entries, err := x.shards[i].Get(ctx, func() (*[]entry, error) { return x.readShard(ctx, i) })
		if err != nil {
			return nil, err
		}
		first, _ := slices.BinarySearchFunc(*entries, prefix, func(e entry, prefix string) int { return strings.Compare(e.term, prefix) })
		rest := (*entries)[first:]
		found = append(found, rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].term, prefix) })]...)
	}
	return found, nil
}

func (x *Index) readShard(ctx context.Context, i int) (*[]entry, error) {
	data, err := x.read(ctx, 1+i)
	if err != nil {
		return nil, err
	}
	s, err := unpack[shard](data)
	if err != nil {
		return nil, err
	}
	entries := make([]entry, len(s.Terms))
	for i, size := range s.Sizes {
		entries[i] = entry{s.Terms[i], s.Words[i], s.Positions[:size]}
		s.Positions = s.Positions[size:]
	}
	return &entries, nil
}

// under returns the words that are listed under any of some terms. Each ends in a language, so none is the prefix of another.
func (x *Index) under(ctx context.Context, terms []string) (words []entry, err error) {
	terms = slices.Compact(slices.Sorted(slices.Values(terms)))
	for i, asked := 0, len(terms); i < len(terms); i++ {
		entries, err := x.startingWith(ctx, terms[i])
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			if len(e.positions) > 0 {
				words = append(words, e)
			} else if i < asked && !slices.Contains(terms, e.word) {
				terms = append(terms, e.word)
			}
		}
	}
	return words, nil
}

// formsOf returns the forms that a word, in [stemming.Lower] form, has in each of the site's languages.
func (x *Index) formsOf(ctx context.Context, word string) ([]entry, error) {
	var terms []string
	for _, language := range x.languages {
		for _, spelling := range append(stemming.Spellings(word), word) {
			terms = append(terms, termOf(language, spelling))
		}
	}
	return x.under(ctx, terms)
}
