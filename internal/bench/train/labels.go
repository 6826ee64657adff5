package main

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/bench/wcxb"
	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/storage"
)

// example is a page with a label for each block.
type example struct {
	*wcxb.Page
	domain                  string
	shape                   *classify.Page
	names, words, kindWords wordCounts
	// labels has the share of each block's words that are main content, and weights how much it matters to the page's score.
	labels, weights []float32
}

func readExample(page *wcxb.Page) (*example, error) {
	html, err := page.HTML()
	if err != nil {
		return nil, err
	}
	doc := parse.Read(parse.Input{URL: page.URL, HTML: parse.Decode(html, "charset=utf-8").HTML, MaxLinks: -1})
	defer doc.Release()
	e := &example{Page: page, domain: page.Domain(), shape: doc.Shape()}
	e.label()
	if e.Type == "documentation" {
		e.completeLabels()
	}
	e.countWords()
	return e, nil
}

// label finds the labelled text in the page. It matches long runs first, so that a heading is not taken for its entry in a menu.
func (e *example) label() {
	var words []string
	starts := []int{0}
	for i := range e.shape.Blocks {
		words = append(words, wcxb.Words(e.shape.TextOf(&e.shape.Blocks[i]))...)
		starts = append(starts, len(words))
	}
	a := newAlignment(words, wcxb.Words(e.Content))
	for _, length := range []int{24, 10, 5} {
		a.matchRuns(length)
	}
	a.matchBlocks(starts)
	a.matchRuns(3)

	// A page's score is about as sensitive to a word as its label is short, until it has so many wrong ones that more do no harm.
	const shortBlockWords, fewestWords = 1, 50
	scale := float32(max(len(a.wanted), fewestWords)) + float32(len(words))/5
	for i := range e.shape.Blocks {
		count := starts[i+1] - starts[i]
		e.labels = append(e.labels, float32(countTrue(a.found[starts[i]:starts[i+1]]))/float32(max(count, 1)))
		e.weights = append(e.weights, float32(count+min(count, shortBlockWords))/scale)
	}
}

// completeLabels takes all of the innermost box that has nearly all of the labelled text, but for its navigation. The
// labels of manuals leave out sections, tables and signatures, and a model that learned to would lose them for its users.
func (e *example) completeLabels() {
	const nearlyAll = 0.95
	labelled := make([]float32, len(e.shape.Boxes))
	for i, lead := range e.shape.Leads {
		labelled[lead] += e.labels[i] * e.weights[i]
	}
	for id := len(labelled) - 1; id > 0; id-- {
		labelled[e.shape.Boxes[id].Parent] += labelled[id]
	}
	inside := make([]bool, len(labelled))
	for id := len(labelled) - 1; id >= 0; id-- {
		if labelled[id] > nearlyAll*labelled[0] {
			inside[id] = true
			break
		}
	}
	for id := 1; id < len(inside); id++ {
		inside[id] = inside[id] || inside[e.shape.Boxes[id].Parent]
	}
	first, last := slices.IndexFunc(e.labels, func(label float32) bool { return label > 0.5 }), 0
	for i := range e.labels {
		if block := &e.shape.Blocks[i]; e.labels[i] > 0.5 || block.Kind == layout.Code && inside[e.shape.Leads[i]] {
			last = i
		}
	}
	for i := max(first, 0); i < last; i++ {
		if region := e.shape.Blocks[i].Region; inside[e.shape.Leads[i]] && (region == "" || region == storage.RegionMain) {
			e.labels[i] = 1
		}
	}
}

func countTrue(flags []bool) (count int) {
	for _, set := range flags {
		if set {
			count++
		}
	}
	return count
}

// alignment pairs the words of a page with those of its label, each at most once.
type alignment struct {
	words, wanted []string
	found, used   []bool
}

func newAlignment(words, wanted []string) *alignment {
	return &alignment{words, wanted, make([]bool, len(words)), make([]bool, len(wanted))}
}

// index lists where each run of some length starts in the label.
func (a *alignment) index(length int) map[string][]int {
	starts := map[string][]int{}
	for j := 0; j+length <= len(a.wanted); j++ {
		if !slices.Contains(a.used[j:j+length], true) {
			key := strings.Join(a.wanted[j:j+length], " ")
			starts[key] = append(starts[key], j)
		}
	}
	return starts
}

// free returns where the label has some of the page's words, if neither are paired yet, or -1.
func (a *alignment) free(index map[string][]int, at, length int) int {
	if len(index) == 0 || slices.Contains(a.found[at:at+length], true) {
		return -1
	}
	for _, j := range index[strings.Join(a.words[at:at+length], " ")] {
		if !slices.Contains(a.used[j:j+length], true) {
			return j
		}
	}
	return -1
}

// pair pairs words from two places on, while they are equal, up to a limit.
func (a *alignment) pair(i, j, most int) {
	for ; most > 0 && i < len(a.words) && j < len(a.wanted) && !a.found[i] && !a.used[j] && a.words[i] == a.wanted[j]; most-- {
		a.found[i], a.used[j] = true, true
		i++
		j++
	}
}

func (a *alignment) matchRuns(length int) {
	index := a.index(length)
	for i := 0; i+length <= len(a.words); i++ {
		if j := a.free(index, i, length); j >= 0 {
			a.pair(i, j, len(a.words))
		}
	}
}

// matchBlocks pairs whole blocks of a few words, those near paired text first.
func (a *alignment) matchBlocks(starts []int) {
	const longest = 4
	var indexes [longest + 1]map[string][]int
	for length := 1; length <= longest; length++ {
		indexes[length] = a.index(length)
	}
	for _, reach := range []int{3, 12, 50} {
		for b, at := range starts[:len(starts)-1] {
			length := starts[b+1] - at
			isNear := slices.Contains(a.found[max(at-reach, 0):min(at+length+reach, len(a.found))], true)
			if length == 0 || length > longest || !isNear {
				continue
			}
			if j := a.free(indexes[length], at, length); j >= 0 {
				a.pair(at, j, length)
			}
		}
	}
}
