package main

import (
	"iter"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/classify"
)

// evidence is the weight of the text that a word stands over on one page, and of that the main content.
type evidence struct{ main, all float32 }

// wordCounts has a page's evidence for each word.
type wordCounts map[string]evidence

func (c wordCounts) add(words iter.Seq[[]byte], e evidence) {
	for word := range words {
		if sum := c[string(word)]; e.all > 0 && utf8.Valid(word) {
			c[string(word)] = evidence{sum.main + e.main, sum.all + e.all}
		}
	}
}

func (e *example) countWords() {
	e.names, e.words = wordCounts{}, wordCounts{}
	e.kindWords = wordCounts{}
	e.kindWords.add(e.shape.KindWords(), evidence{1, 1})
	boxes := make([]evidence, len(e.shape.Boxes))
	for i, lead := range e.shape.Leads {
		block := evidence{e.labels[i] * e.weights[i], e.weights[i]}
		boxes[lead] = evidence{boxes[lead].main + block.main, boxes[lead].all + block.all}
		e.words.add(classify.TextWords(e.shape.TextOf(&e.shape.Blocks[i])), evidence{e.labels[i], 1})
	}
	for id := len(boxes) - 1; id > 0; id-- {
		box := &e.shape.Boxes[id]
		boxes[box.Parent] = evidence{boxes[box.Parent].main + boxes[id].main, boxes[box.Parent].all + boxes[id].all}
		e.names.add(box.Words(), boxes[id])
	}
}

// learnVocabulary gives each word the log-odds of the text under it, with one vote for each domain. It keeps those that
// enough domains have, so none is one site's own.
func learnVocabulary(examples []*example, counts func(*example) wordCounts, fewestDomains int, prior float64) classify.Vocabulary {
	const priorVotes, perLogOdds = 4, 8
	type votes struct {
		main    float64
		domains int
		last    string
	}
	byWord := map[string]*votes{}
	for _, e := range examples { // They are in order of domain.
		for word, seen := range counts(e) {
			if byWord[word] == nil {
				byWord[word] = new(votes)
			}
			if v := byWord[word]; v.last != e.domain {
				*v = votes{v.main + float64(seen.main/seen.all), v.domains + 1, e.domain}
			}
		}
	}
	logOdds := func(p float64) float64 { return math.Log(p / (1 - p)) }
	vocabulary := classify.Vocabulary{}
	for word, v := range byWord {
		if v.domains >= fewestDomains {
			cue := perLogOdds * (logOdds((v.main+priorVotes*prior)/float64(v.domains+priorVotes)) - logOdds(prior))
			vocabulary[word] = int8(math.Round(min(max(cue, -classify.MaxCue), classify.MaxCue)))
		}
	}
	return vocabulary
}

func learnKinds(examples []*example) classify.Kinds {
	kinds := classify.Kinds{}
	types := [classify.KindCount][]string{{"article"}, {"forum"}, {"product"}, {"collection", "listing"}, {"service"}, {"documentation"}}
	for k := range types {
		for word, cue := range learnKind(examples, types[k]...) {
			cues := kinds[word]
			cues[k] = cue
			kinds[word] = cues
		}
	}
	return kinds
}

// learnKind finds the words that tell pages of some types from the rest.
func learnKind(examples []*example, types ...string) classify.Vocabulary {
	const fewestDomains, weakest = 12, 4
	var ofKind float64
	for _, e := range examples {
		if slices.Contains(types, e.Type) {
			ofKind++
		}
	}
	vocabulary := learnVocabulary(examples, func(e *example) wordCounts {
		counts := wordCounts{}
		for word := range e.kindWords {
			counts[word] = evidence{all: 1}
			if slices.Contains(types, e.Type) {
				counts[word] = evidence{1, 1}
			}
		}
		return counts
	}, fewestDomains, ofKind/float64(len(examples)))
	maps.DeleteFunc(vocabulary, func(_ string, cue int8) bool { return max(cue, -cue) < weakest })
	return vocabulary
}
