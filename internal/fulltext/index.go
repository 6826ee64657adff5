// Package fulltext reads what a person types as a query, searches text in memory, and quotes a match.
package fulltext

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/terms"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The parameters of BM25. They are FTS5's, so that a crawl ranks alike in SQLite and here.
const (
	saturation   = 1.2
	lengthEffect = 0.75
	leastRarity  = 1e-6
)

// fieldWeights are those of a page's title, H1 and text.
var fieldWeights = [...]float32{terms.TitleWeight, terms.H1Weight, 1}

// Index is the text of some pages. The zero value is empty. Once all are added, it is safe for concurrent use.
type Index struct {
	ids      map[string]int32
	postings [][]posting // by term, in order of document
	// documents are the distinct contents.
	documents []document
	byContent map[content]int
	length    int // of all documents together
}

type content struct {
	title, h1 string
	text      storage.Hash
}

type document struct {
	urls   []string
	fields [len(fieldWeights)][]int32
	length int
}

// posting is how often a document has a term or phrase, weighted by field.
type posting struct {
	document  int32
	frequency float32
}

// Add adds a page with its text.
func (x *Index) Add(page *storage.Page, text string) {
	if x.ids == nil {
		x.ids, x.byContent = map[string]int32{}, map[content]int{}
	}
	key := content{page.Title, page.H1, page.Blobs.Text}
	if known, ok := x.byContent[key]; ok {
		x.documents[known].urls = append(x.documents[known].urls, page.URL)
		return
	}
	number, d := int32(len(x.documents)), document{urls: []string{page.URL}}
	for field, text := range [...]string{page.Title, page.H1, text} {
		var ids []int32
		for token := range terms.Tokens(text) {
			ids = append(ids, x.count(token.Term, number, fieldWeights[field]))
		}
		d.fields[field], d.length = slices.Clone(ids), d.length+len(ids)
	}
	x.byContent[key], x.documents, x.length = int(number), append(x.documents, d), x.length+d.length
}

// count notes that the newest document has a term once more, and returns the term's id.
func (x *Index) count(term string, document int32, weight float32) int32 {
	id, ok := x.ids[term]
	if !ok {
		id = int32(len(x.postings))
		x.ids[term], x.postings = id, append(x.postings, nil)
	}
	if list := x.postings[id]; len(list) > 0 && list[len(list)-1].document == document {
		list[len(list)-1].frequency += weight
	} else {
		x.postings[id] = append(list, posting{document, weight})
	}
	return id
}

// Search is [storage.TextIndex.SearchText] for the pages that were added.
func (x *Index) Search(query storage.TextQuery) []storage.TextMatch {
	scores, met, required := make([]float64, len(x.documents)), make([]int, len(x.documents)), 0
	n := float64(len(x.documents))
	for _, phrase := range query.Phrases {
		found := x.find(phrase.Text)
		rarity := Rarity(len(found), len(x.documents))
		for _, p := range found {
			frequency, length := float64(p.frequency), float64(x.documents[p.document].length)*n/float64(x.length)
			scores[p.document] += rarity * frequency * (saturation + 1) / (frequency + saturation*(1-lengthEffect+lengthEffect*length))
			if phrase.Required {
				met[p.document]++
			}
		}
		if phrase.Required {
			required++
		}
	}
	var matches []storage.TextMatch
	for i, score := range scores {
		if score > 0 && met[i] == required {
			for _, url := range x.documents[i].urls {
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

// Rarity is what a phrase counts for if so many of all documents have it: next to nothing from half of them.
func Rarity(having, all int) float64 {
	return max(math.Log((float64(all-having)+0.5)/(float64(having)+0.5)), leastRarity)
}

// find returns the documents that have a phrase.
func (x *Index) find(text string) []posting {
	var phrase []int32
	var rarest []posting
	for token := range terms.Tokens(text) {
		id, ok := x.ids[token.Term]
		if !ok {
			return nil
		}
		if phrase = append(phrase, id); rarest == nil || len(x.postings[id]) < len(rarest) {
			rarest = x.postings[id]
		}
	}
	if len(phrase) < 2 {
		return rarest
	}
	var found []posting
	for _, candidate := range rarest {
		p := posting{document: candidate.document}
		for field, ids := range x.documents[p.document].fields {
			p.frequency += fieldWeights[field] * float32(occurrences(ids, phrase))
		}
		if p.frequency > 0 {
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
