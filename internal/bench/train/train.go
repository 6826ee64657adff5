package main

import (
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/classify"
)

// treesByRound is the size of the model.
var treesByRound = []int{140, 220}

// split parts some examples by domain into one of so many folds, and the rest. Another seed gives other folds.
func split(examples []*example, seed string, fold, folds int) (in, out []*example) {
	for _, e := range examples {
		if xxhash.Sum64String(seed+e.domain)%uint64(folds) == uint64(fold) {
			in = append(in, e)
		} else {
			out = append(out, e)
		}
	}
	return in, out
}

func newModel(examples []*example) *classify.Model {
	const nameDomains, wordDomains, usualShare = 8, 25, 0.4
	return &classify.Model{
		Names: learnVocabulary(examples, func(e *example) wordCounts { return e.names }, nameDomains, usualShare),
		Words: learnVocabulary(examples, func(e *example) wordCounts { return e.words }, wordDomains, usualShare),
		Kinds: learnKinds(examples),
	}
}

func train(examples []*example) *classify.Model {
	random := rand.New(rand.NewPCG(1, 2))
	t, surveys := survey(examples, random)
	model := newModel(examples)
	for round, trees := range treesByRound {
		at := 0
		for _, s := range surveys {
			if round > 0 {
				s.AddContext(t.odds[at:])
			}
			t.copyFeatures(s, at)
			at += len(s.Blocks)
		}
		unseen := t.odds
		if round+1 < len(treesByRound) {
			unseen = t.crossFit(trees, random)
		}
		model.Rounds = append(model.Rounds, t.boost(trees, random))
		t.odds = unseen
	}
	return model
}

// survey reads each page with a vocabulary that was learned without its domain, as a new site's pages will be read.
// It reads some without the words of their text, as if they were in another language, and some without structured data.
func survey(examples []*example, random *rand.Rand) (t *table, surveys []*classify.Survey) {
	const folds, foreignOneIn, unscriptedOneIn = 4, 10, 3
	t = new(table)
	for fold := range folds {
		in, out := split(examples, "vocabulary", fold, folds)
		model := newModel(out)
		native, foreign := classify.New(*model), classify.New(classify.Model{Names: model.Names, Kinds: model.Kinds})
		for _, e := range in {
			reader := native
			if random.IntN(foreignOneIn) == 0 {
				reader = foreign
			}
			if random.IntN(unscriptedOneIn) == 0 {
				e = e.withoutSchema()
			}
			for _, page := range []*example{e, e.shrunk(random)} {
				if len(page.labels) > 0 {
					surveys = append(surveys, reader.Survey(page.shape))
					t.labels = append(t.labels, page.labels...)
					t.weights = append(t.weights, page.weights...)
				}
			}
		}
		t.foldEnds = append(t.foldEnds, len(t.labels))
	}
	t.odds = make([]int32, classify.Padded(len(t.labels)))
	return t, surveys
}

// copyFeatures puts a page's features into the rows from some index on.
func (t *table) copyFeatures(s *classify.Survey, at int) {
	for k, column := range s.Features {
		if k == len(t.features) {
			t.features = append(t.features, make(classify.Column, len(t.odds)))
		}
		copy(t.features[k][at:], column[:len(s.Blocks)])
	}
}

// crossFit returns the odds that each row gets from a round that was grown without its fold. The next round learns
// from those, since on a new page this one will be no surer.
func (t *table) crossFit(trees int, random *rand.Rand) []int32 {
	odds := slices.Clone(t.odds)
	start := 0
	for _, end := range t.foldEnds {
		without := table{features: t.features, labels: t.labels, weights: slices.Clone(t.weights), odds: slices.Clone(t.odds)}
		clear(without.weights[start:end])
		without.boost(trees, random)
		copy(odds[start:end], without.odds[start:end])
		start = end
	}
	return odds
}
