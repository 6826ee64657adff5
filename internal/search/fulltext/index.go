// Package fulltext reads what a person types as a query, searches text in memory, and quotes a match.
package fulltext

import (
	"slices"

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
	byContent map[content]int
}

type content struct {
	title, h1 string
	text      storage.Hash
}

// Add adds a page with its text.
func (x *Index) Add(page *storage.Page, text string) {
	if x.ids == nil {
		x.ids = map[string]int32{}
		x.byContent = map[content]int{}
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
	x.byContent[key] = int(number)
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

// find returns the documents that have a phrase.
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
