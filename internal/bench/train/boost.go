package main

import (
	"math"
	"math/rand/v2"

	"github.com/sitewalk-go/sitewalk/internal/classify"
)

const (
	learningRate = 0.12
	// Each tree is grown on a sample of the rows, those with the largest errors most often, and on one feature in so many.
	sampleRows    = 12_000
	featuresOneIn = 4
	// damping shrinks a leaf that few pages reach. The weights of a page add up to about 1.
	damping = 5
)

// table is the blocks of all the training pages.
type table struct {
	features        []classify.Column
	labels, weights []float32
	odds            []int32
	// foldEnds part the rows into runs that share no domain.
	foldEnds []int
}

// slope is the first and second derivative of the logistic loss.
type slope struct{ gradient, curvature float32 }

func (s slope) plus(o slope) slope  { return slope{s.gradient + o.gradient, s.curvature + o.curvature} }
func (s slope) minus(o slope) slope { return slope{s.gradient - o.gradient, s.curvature - o.curvature} }

// gain is how much a leaf would lower the loss.
func (s slope) gain() float32 { return s.gradient * s.gradient / (s.curvature + damping) }

const surest = 12 * classify.Unit

var probabilities = func() (p [2*surest + 1]float32) {
	for i := range p {
		p[i] = float32(1 / (1 + math.Exp(float64(surest-i)/classify.Unit)))
	}
	return p
}()

// boost grows some trees, and adds them to the table's odds.
func (t *table) boost(trees int, random *rand.Rand) (forest classify.Forest) {
	for range trees {
		rows, slopes := t.sample(random)
		forest = append(forest, t.grow(rows, slopes, random))
		forest[len(forest)-1:].Add(t.odds, t.features)
	}
	return forest
}

// sample draws rows at even steps of their importance, and scales their slopes to stand for those left out.
func (t *table) sample(random *rand.Rand) (rows []int32, slopes []slope) {
	slopeOf := func(row int) (slope, float32) {
		p := probabilities[min(max(t.odds[row], -surest), surest)+surest]
		s := slope{t.weights[row] * (t.labels[row] - p), t.weights[row] * p * (1 - p)}
		return s, float32(math.Abs(float64(s.gradient))) + s.curvature
	}
	var total float64
	for row := range t.labels {
		_, importance := slopeOf(row)
		total += float64(importance)
	}
	step := float32(total / sampleRows)
	left := step * random.Float32()
	for row := range t.labels {
		s, importance := slopeOf(row)
		left -= min(importance, step)
		if left < 0 {
			left += step
			scale := max(step/importance, 1)
			rows = append(rows, int32(row))
			slopes = append(slopes, slope{scale * s.gradient, scale * s.curvature})
		}
	}
	return rows, slopes
}

func (t *table) grow(rows []int32, slopes []slope, random *rand.Rand) (tree classify.Tree) {
	features := random.Perm(len(t.features))[:len(t.features)/featuresOneIn]
	columns := make([]classify.Column, len(features))
	for k, feature := range features {
		columns[k] = make(classify.Column, len(rows))
		for i, row := range rows {
			columns[k][i] = t.features[feature][row]
		}
	}
	leaves := make([]uint8, len(rows))
	for depth := range classify.Depth {
		best, bestGain := 0, float32(-1)
		for k, column := range columns {
			if least, gain := bestThreshold(column, leaves, slopes, depth); gain > bestGain {
				best, bestGain = k, gain
				tree.Splits[depth] = classify.Split{Feature: features[k], Least: least}
			}
		}
		for i, value := range columns[best] {
			if value >= tree.Splits[depth].Least {
				leaves[i] |= 1 << depth
			}
		}
	}
	var sums [1 << classify.Depth]slope
	for i, leaf := range leaves {
		sums[leaf] = sums[leaf].plus(slopes[i])
	}
	for leaf, sum := range sums {
		tree.Leaves[leaf] = int16(math.Round(learningRate * classify.Unit * float64(sum.gradient/(sum.curvature+damping))))
	}
	return tree
}

// bestThreshold finds where a feature best splits all the leaves that a tree has at some depth.
func bestThreshold(column classify.Column, leaves []uint8, slopes []slope, depth int) (least uint8, gain float32) {
	const mostLeaves = 1 << (classify.Depth - 1)
	var histograms [mostLeaves][classify.Levels]slope
	for i, value := range column {
		bin := &histograms[leaves[i]%mostLeaves][value%classify.Levels]
		*bin = bin.plus(slopes[i])
	}
	var gains [classify.Levels]float32
	for leaf := range 1 << depth {
		var all, below slope
		for _, bin := range &histograms[leaf] {
			all = all.plus(bin)
		}
		for value, bin := range &histograms[leaf] {
			gains[value] += below.gain() + all.minus(below).gain()
			below = below.plus(bin)
		}
	}
	for value, g := range gains {
		if g > gain {
			least, gain = uint8(value), g
		}
	}
	return least, gain
}
