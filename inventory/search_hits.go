package inventory

import (
	"context"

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

// findCopies fills in the snapshot's original, copies and copyCount.
func (s *snapshot) findCopies() {
	type sameness struct {
		title, h1 string
		text      storage.Hash
	}
	of := func(page *storage.Page) sameness { return sameness{page.Title, page.H1, page.Blobs.Text} }
	best := make(map[sameness]int, len(s.pages))
	for i := range s.pages {
		if rival, met := best[of(&s.pages[i])]; !met || s.standsBetter(&s.pages[i], &s.pages[rival]) {
			best[of(&s.pages[i])] = i
		}
	}
	s.original, s.copies, s.copyCount = make([]int, len(s.pages)), map[int]int{}, len(s.pages)-len(best)
	for i := range s.pages {
		if s.original[i] = best[of(&s.pages[i])]; s.original[i] != i {
			s.copies[s.original[i]]++
		}
	}
}

// standsBetter reports whether a page is a better address for its content than another with the same.
func (s *snapshot) standsBetter(page, rival *storage.Page) bool {
	switch {
	case page.Indexable != rival.Indexable:
		return page.Indexable
	case page.URL == s.crawl.Home || rival.URL == s.crawl.Home:
		return page.URL == s.crawl.Home
	}
	return page.Graph.LinkScore > rival.Graph.LinkScore
}

// withoutCopies puts each page's original in its place, at the best rank that any of its copies has.
func (s *snapshot) withoutCopies(ranking []scoredPage) (distinct []scoredPage) {
	met := make([]bool, len(s.pages))
	for _, scored := range ranking {
		if page := s.original[scored.page]; !met[page] {
			met[page], distinct = true, append(distinct, scoredPage{page, scored.score})
		}
	}
	return distinct
}

// hits returns a window on a ranking.
func (s *snapshot) hits(ctx context.Context, ranking []scoredPage, window Window, phrases []storage.TextPhrase) ([]Hit, error) {
	ranking = inWindow(ranking, window)
	furniture, err := s.readFurniture(ctx)
	if err != nil {
		return nil, err
	}
	hits, subject := []Hit{}, fulltext.SubjectOf(phrases)
	for c, err := range s.read(ctx, pagesOf(ranking), parts{text: true, details: true}) {
		if err != nil {
			return nil, err
		}
		hit := Hit{Page: pageOf(c.Page), Score: ranking[len(hits)].score, Copies: s.copies[c.index]}
		hit.Snippet, hit.Highlights = fulltext.Snippet(furniture.ownText(c), phrases)
		// A menu or a footer is quoted only where nothing else shows why the page was found.
		if hit.Highlights == nil && subject.NamedBy(c.Title) == 0 {
			if snippet, highlights := fulltext.Snippet(c.text, phrases); highlights != nil || hit.Snippet == "" {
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
