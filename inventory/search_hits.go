package inventory

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Hit is a page that a search found, or that is like another.
type Hit struct {
	Page
	// Score is higher for a better match, and compares only within one list. For similar pages it is a cosine.
	Score float64 `json:"score"`
	// Snippet quotes the page's text on one line, without markup. Highlights are the bytes in it that match.
	Snippet    string         `json:"snippet"`
	Highlights []storage.Span `json:"highlights,omitempty"`
	// Copies counts the other pages with the very same title, H1 and text, which are not listed.
	Copies int `json:"copies,omitempty"`
}

// withoutCopies puts each page's original in its place, at the best rank that any of its copies has.
func (s *cachedCrawl) withoutCopies(ranking []scoredPage) (distinct []scoredPage) {
	met := make([]bool, len(s.Pages))
	for _, scored := range ranking {
		if page := s.Original[scored.page]; !met[page] {
			met[page], distinct = true, append(distinct, scoredPage{page, scored.score})
		}
	}
	return distinct
}

// hits returns a window on a ranking.
func (s *cachedCrawl) hits(ctx context.Context, ranking []scoredPage, window Window, phrases []storage.TextPhrase) ([]Hit, error) {
	ranking = inWindow(ranking, window)
	boilerplate, err := s.Boilerplate(ctx)
	if err != nil {
		return nil, err
	}
	hits, subject := []Hit{}, fulltext.SubjectOf(phrases)
	for c, err := range s.Read(ctx, s.Select(rankedPages(ranking)), model.Text|model.Details) {
		if err != nil {
			return nil, err
		}
		hit := Hit{Page: pageOf(c.Row), Score: ranking[len(hits)].score, Copies: s.Copies[c.PageID]}
		hit.Snippet, hit.Highlights = fulltext.Snippet(boilerplate.OwnText(c), phrases)
		// A menu or a footer is quoted only where nothing else shows why the page was found.
		if hit.Highlights == nil && subject.NamedBy(c.Title) == 0 {
			if snippet, highlights := fulltext.Snippet(c.Text, phrases); highlights != nil || hit.Snippet == "" {
				hit.Snippet, hit.Highlights = snippet, highlights
			}
		}
		if hit.Snippet == "" {
			hit.Snippet, hit.Highlights = fulltext.Snippet(c.Description, phrases)
		}
		hits = append(hits, hit)
	}
	return hits, nil
}
