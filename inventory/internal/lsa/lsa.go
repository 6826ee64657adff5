// Package lsa is latent semantic analysis: it learns from a set of texts which words occur together, and
// places any text in a space of a few hundred dimensions where texts on one subject lie close.
//
// A text is a bag of terms weighted by TF-IDF, and the space is spanned by the leading singular vectors of the
// matrix of those bags.
package lsa

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// A word in a text's title, or among the first after that, counts as several.
const (
	titleWeight   = 6
	openingWeight = 3
	openingLength = 50
)

// Model is a fitted space. It is safe for concurrent use.
type Model struct {
	dimensions int
	// terms are hashes, so that a model which outlives its crawl does not spell out that crawl's words.
	terms []uint64
	ids   map[uint64]int
	// A term's vector, times its rarity, is its row of directions times its scale. Eight bits lose nothing
	// that shows in a ranking.
	scales     []float32
	directions []int8
}

// bag is a text's distinct features in order of appearance, and how often each occurs.
type bag struct {
	features []string
	counts   []float32
	inTitle  int // how many of the first features the title has
}

// bagOf reads a text whose first line, if it has several, is its title. A feature is a term that is not a
// common word, or in a script without spaces a pair of characters or one that stands alone.
func bagOf(text string) (b bag) {
	places := map[string]int{}
	add := func(feature string, weight float32) {
		place, ok := places[feature]
		if !ok {
			place = len(b.features)
			places[feature] = place
			b.features = append(b.features, feature)
			b.counts = append(b.counts, 0)
		}
		b.counts[place] += weight
	}
	opening := 0
	if title, rest, ok := strings.Cut(text, "\n"); ok {
		eachFeature(title, func(feature string) { add(feature, titleWeight) })
		text = rest
		b.inTitle = len(b.features)
		opening = openingLength
	}
	eachFeature(text, func(feature string) {
		opening--
		if opening >= 0 {
			add(feature, openingWeight)
		} else {
			add(feature, 1)
		}
	})
	return b
}

func eachFeature(text string, visit func(string)) {
	var last stemming.Token // the last, if it is a character
	paired := false
	endRun := func() {
		if last.Term != "" && !paired {
			visit(last.Term)
		}
		last = stemming.Token{}
		paired = false
	}
	for token := range stemming.Tokens(text) {
		isCharacter := stemming.IsCharacter(token.Term)
		if isCharacter && last.Term != "" && last.End == token.Start {
			visit(last.Term + token.Term)
			last, paired = token, true
			continue
		}
		endRun()
		if isCharacter {
			last = token
		} else if !token.Common {
			visit(token.Term)
		}
	}
	endRun()
}

// damped keeps a word that is repeated from outweighing the rest.
func damped(count float32) float32 { return float32(math.Sqrt(float64(count))) }

// Vector places a text, whose first line is its title if it has several. The vector is all zeros if the
// model knows none of its words.
func (m *Model) Vector(text string) []float32 {
	vector := make([]float32, m.dimensions)
	b := bagOf(text)
	for i, feature := range b.features {
		m.add(vector, feature, damped(b.counts[i]))
	}
	return vector
}

// QueryVector is [Model.Vector] for a question. It has no title, and its words' synonyms count a little.
func (m *Model) QueryVector(query string) []float32 {
	const synonymWeight = 0.3
	vector := m.Vector(strings.ReplaceAll(query, "\n", " "))
	for _, feature := range bagOf(query).features {
		for _, synonym := range stemming.Synonyms(feature) {
			m.add(vector, synonym, synonymWeight)
		}
	}
	return vector
}

func (m *Model) add(vector []float32, feature string, weight float32) {
	if id, ok := m.ids[xxhash.Sum64String(feature)]; ok {
		weight *= m.scales[id]
		for d, direction := range m.directions[id*m.dimensions:][:len(vector)] {
			vector[d] += weight * float32(direction)
		}
	}
}

// Knows reports whether the model has every word of a text's title and nine in ten of the others. If not, its
// vector may miss what the text is about.
func (m *Model) Knows(text string) bool {
	b := bagOf(text)
	unknown := 0
	for i, feature := range b.features {
		if _, ok := m.ids[xxhash.Sum64String(feature)]; !ok {
			unknown++
			if i < b.inTitle {
				return false
			}
		}
	}
	return 10*unknown <= len(b.features)
}

func (m *Model) indexTerms() {
	m.ids = make(map[uint64]int, len(m.terms))
	for id, term := range m.terms {
		m.ids[term] = id
	}
}

// Version is part of a stored model's name. Raise it when the same texts would give other vectors, or the
// stored form changes: crawls are then embedded again when next asked about.
const Version = "1"

// header starts a stored model. The terms, the scales and the directions follow. Numbers are little-endian.
type header struct{ Dimensions, Terms uint32 }

// Bytes returns the model's stored form.
func (m *Model) Bytes() []byte {
	var data []byte
	for _, part := range []any{header{uint32(m.dimensions), uint32(len(m.terms))}, m.terms, m.scales, m.directions} {
		data, _ = binary.Append(data, binary.LittleEndian, part) // These types have fixed sizes, so it cannot fail.
	}
	return data
}

var errDamaged = errors.New("the stored model is damaged")

// Read undoes [Model.Bytes].
func Read(data []byte) (*Model, error) {
	var h header
	rest := bytes.NewBuffer(data)
	err := binary.Read(rest, binary.LittleEndian, &h)
	if err != nil || h.Dimensions == 0 || h.Dimensions > maxDimensions || uint64(h.Terms)*uint64(8+4+h.Dimensions) != uint64(rest.Len()) {
		return nil, errDamaged
	}
	m := &Model{
		dimensions: int(h.Dimensions), terms: make([]uint64, h.Terms),
		scales: make([]float32, h.Terms), directions: make([]int8, h.Terms*h.Dimensions),
	}
	for _, part := range []any{m.terms, m.scales, m.directions} {
		_ = binary.Read(rest, binary.LittleEndian, part) // Their lengths have been checked.
	}
	m.indexTerms()
	return m, nil
}
