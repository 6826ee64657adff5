package fulltext

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The parameters of BM25. They are FTS5's, so that a crawl ranks alike in every store.
const (
	bm25K1    = 1.2
	bm25B     = 0.75
	minRarity = 1e-6
)

// FieldWeights are those of a page's title, H1 and text.
var FieldWeights = [...]float32{stemming.TitleWeight, stemming.H1Weight, 1}

// Document is a title, H1 and text, and the pages that have just those.
type Document struct {
	URLs []string
	// Length is the number of its terms.
	Length int
}

// Posting is how often a document has a term or phrase, weighted by field.
type Posting struct {
	Document  int32
	Frequency float32
}

// Rank answers a query by BM25. The documents are all of a crawl's, and find lists those that have a phrase.
func Rank(query storage.TextQuery, documents []Document, find func(phrase string) []Posting) []storage.TextMatch {
	scores := make([]float64, len(documents))
	requiredFound := make([]int, len(documents))
	required := 0
	n := float64(len(documents))
	total := 0
	for _, document := range documents {
		total += document.Length
	}
	for _, phrase := range query.Phrases {
		found := find(phrase.Text)
		rarity := Rarity(len(found), len(documents))
		for _, p := range found {
			frequency := float64(p.Frequency)
			length := float64(documents[p.Document].Length) * n / float64(total)
			scores[p.Document] += rarity * frequency * (bm25K1 + 1) / (frequency + bm25K1*(1-bm25B+bm25B*length))
			if phrase.Required {
				requiredFound[p.Document]++
			}
		}
		if phrase.Required {
			required++
		}
	}
	var matches []storage.TextMatch
	for i, score := range scores {
		if score > 0 && requiredFound[i] == required {
			for _, url := range documents[i].URLs {
				matches = append(matches, storage.TextMatch{URL: url, Score: score})
			}
		}
	}
	return Best(matches, query.Limit)
}

// Best sorts matches as a [storage.TextIndex] lists them, and returns up to limit.
func Best(matches []storage.TextMatch, limit int) []storage.TextMatch {
	slices.SortFunc(matches, func(a, b storage.TextMatch) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(a.URL, b.URL))
	})
	return matches[:min(len(matches), limit)]
}

// Rarity is BM25's inverse document frequency. It is next to nothing for a phrase that half of all documents have.
func Rarity(having, all int) float64 {
	return max(math.Log((float64(all-having)+0.5)/(float64(having)+0.5)), minRarity)
}
