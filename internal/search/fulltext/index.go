// Package fulltext reads what a person types as a query, searches text in memory, and quotes a match.
package fulltext

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Index is the text of some pages. The zero value is empty. Once all are added, it is safe for concurrent use.
type Index struct {
	ids      map[string]int32
	postings [][]Posting // by term, in order of document
	// documents are the distinct contents.
	documents []Document
	fields    [][len(FieldWeights)][]int32 // the ids of each document's terms
	byContent map[content]int32
}

type content struct {
	title, h1 string
	text      storage.Hash
}

// Add adds a page with its text.
func (x *Index) Add(page *storage.Page, text string) {
	if x.ids == nil {
		x.ids = map[string]int32{}
		x.byContent = map[content]int32{}
	}
	key := content{page.Title, page.H1, page.Blobs.Text}
	if known, ok := x.byContent[key]; ok {
		x.documents[known].URLs = append(x.documents[known].URLs, page.URL)
		return
	}
	number := int32(len(x.documents))
	d := Document{URLs: []string{page.URL}}
	var fields [len(FieldWeights)][]int32
	for field, text := range [...]string{page.Title, page.H1, text} {
		var ids []int32
		for token := range stemming.Tokens(text) {
			ids = append(ids, x.count(token.Term, number, FieldWeights[field]))
		}
		fields[field] = slices.Clone(ids)
		d.Length += len(ids)
	}
	x.byContent[key] = number
	x.documents = append(x.documents, d)
	x.fields = append(x.fields, fields)
}

// count notes that the newest document has a term once more, and returns the term's id.
func (x *Index) count(term string, document int32, weight float32) int32 {
	id, ok := x.ids[term]
	if !ok {
		id = int32(len(x.postings))
		x.ids[term] = id
		x.postings = append(x.postings, nil)
	}
	if list := x.postings[id]; len(list) > 0 && list[len(list)-1].Document == document {
		list[len(list)-1].Frequency += weight
	} else {
		x.postings[id] = append(list, Posting{document, weight})
	}
	return id
}

// Search is [storage.TextIndex.SearchText] for the pages that were added.
func (x *Index) Search(query storage.TextQuery) []storage.TextMatch {
	return Rank(query, x.documents, x.find)
}

func (x *Index) find(text string) []Posting {
	var phrase []int32
	var rarest []Posting
	for token := range stemming.Tokens(text) {
		id, ok := x.ids[token.Term]
		if !ok {
			return nil
		}
		phrase = append(phrase, id)
		if rarest == nil || len(x.postings[id]) < len(rarest) {
			rarest = x.postings[id]
		}
	}
	if len(phrase) < 2 {
		return rarest
	}
	var found []Posting
	for _, candidate := range rarest {
		p := Posting{Document: candidate.Document}
		for field, ids := range x.fields[p.Document] {
			p.Frequency += FieldWeights[field] * float32(occurrences(ids, phrase))
		}
		if p.Frequency > 0 {
			found = append(found, p)
		}
	}
	return found
}

func occurrences(text, phrase []int32) (n int) {
	for i := 0; i+len(phrase) <= len(text); i++ {
		if text[i] == phrase[0] && slices.Equal(text[i:i+len(phrase)], phrase) {
			n++
		}
	}
	return n
}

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
