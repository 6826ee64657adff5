package inventory

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/search/textindex"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/indexing"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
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
	// Anchor and Headings are those of the passage that matches best: see [PassageHit].
	Anchor   string   `json:"anchor,omitempty"`
	Headings []string `json:"headings,omitempty"`
	// Copies counts the other pages with the very same title, H1 and text, which are not listed.
	Copies int `json:"copies,omitempty"`
}

// PassageHit is a passage that a search found. For a page that matches only outside its main content, as in a comment or
// its footer, it has the blocks there that match, and no anchor or headings.
type PassageHit struct {
	// Page is the one that it is on.
	Page
	// Anchor is the fragment, without "#", that leads to it. It is empty for the top of the page.
	Anchor string `json:"anchor"`
	// Link is the URL with that fragment.
	Link string `json:"link"`
	// Headings are those that it stands under, the outermost first.
	Headings []string `json:"headings"`
	// Text has no markup, and at most [storage.MaxPassageLength] characters.
	Text string `json:"text"`
	// Snippet and Highlights are as in [Hit], and quote Text.
	Snippet    string         `json:"snippet"`
	Highlights []storage.Span `json:"highlights,omitempty"`
	// Score is higher for a better match, and compares only within one list.
	Score float64 `json:"score"`
	// Copies is as in [Hit].
	Copies int `json:"copies,omitempty"`
}

func (r *ranker) pageHits(ctx context.Context) ([]Hit, error) {
	ranking, err := r.withStoresIndex(ctx)
	if err != nil {
		return nil, err
	}
	ranking = inWindow(r.rank(ranking), r.Window)
	hits := []Hit{}
	patterns := r.words.Patterns()
	err = r.index.Read(ctx, matchedPages(ranking), func(text *indexing.Text) {
		hits = append(hits, r.hit(ranking[len(hits)], text, patterns))
	})
	return hits, err
}

func (s *cachedCrawl) hit(match scoredPage, text *indexing.Text, patterns []fulltext.Pattern) Hit {
	hit := Hit{Page: pageOf(match.Row), Score: match.Score, Copies: s.Copies[match.Row]}
	best := sectionOf(text, match.passages[0].Passage, patterns)
	if patterns != nil && len(best.Headings) > 0 {
		hit.Anchor, hit.Headings = best.Anchor, best.Headings
	}
	if hit.Snippet, hit.Highlights = fulltext.Snippet(best.Text, patterns); hit.Highlights == nil && len(text.Sections) > 0 {
		whole := lists.Map(text.Sections, func(section content.Section) string { return section.Text })
		hit.Snippet, hit.Highlights = fulltext.Snippet(strings.Join(whole, "\n"), patterns)
	}
	return hit
}

// sectionOf returns one of a page's passages, or else the best that can be shown in place of one.
func sectionOf(text *indexing.Text, passage int, patterns []fulltext.Pattern) content.Section {
	if passage != textindex.NoPassage && passage < len(text.Sections) {
		return text.Sections[passage]
	}
	var shown []string
	for _, block := range text.Asides() {
		if !fulltext.Has(block, patterns) {
			continue
		}
		if len(block) > storage.MaxPassageLength {
			block, _ = fulltext.Snippet(block, patterns)
		}
		shown = append(shown, block)
	}
	if shown == nil && len(text.Sections) > 0 {
		return text.Sections[0]
	}
	quoted := cmp.Or(strings.Join(slices.Compact(shown), "\n"), text.Row.Description, text.Text)
	return content.Section{Headings: []string{}, Text: textutil.Truncate(quoted, storage.MaxPassageLength)}
}

type scoredPassage struct {
	page *model.Row
	textindex.PassageMatch
}

func (r *ranker) passageHits(ctx context.Context) ([]PassageHit, error) {
	var ranking []scoredPassage
	for _, page := range r.rank(r.byWords()) {
		for _, passage := range page.passages {
			ranking = append(ranking, scoredPassage{page.Row, passage})
		}
	}
	slices.SortFunc(ranking, func(a, b scoredPassage) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), a.page.ID-b.page.ID, a.Passage-b.Passage)
	})
	return r.readPassages(ctx, inWindow(r.withoutRepeats(ranking), r.Window))
}

// withoutRepeats lists a passage once, though variants of its page, such as one with the form for a reply, have it too.
func (r *ranker) withoutRepeats(ranking []scoredPassage) (distinct []scoredPassage) {
	seen := map[int]bool{}
	for _, match := range ranking {
		original, ok := r.index.Original(r.index.Number(match.page), match.Passage)
		if !ok || !seen[original] {
			distinct = append(distinct, match)
		}
		if ok {
			seen[original] = true
		}
	}
	return distinct
}

// readPassages reads each page once, however many of its passages are listed.
func (r *ranker) readPassages(ctx context.Context, ranking []scoredPassage) ([]PassageHit, error) {
	hits, ranks := make([]PassageHit, len(ranking)), map[*model.Row][]int{}
	for rank, match := range ranking {
		ranks[match.page] = append(ranks[match.page], rank)
	}
	pages := model.Unique(lists.Map(ranking, func(match scoredPassage) *model.Row { return match.page }))
	patterns := r.words.Patterns()
	return hits, r.index.Read(ctx, pages, func(text *indexing.Text) {
		for _, rank := range ranks[text.Row] {
			section := sectionOf(text, ranking[rank].Passage, patterns)
			snippet, highlights := fulltext.Snippet(section.Text, patterns)
			hits[rank] = PassageHit{
				Page: pageOf(text.Row), Anchor: section.Anchor, Link: text.Row.URL + (&url.URL{Fragment: section.Anchor}).String(),
				Headings: section.Headings, Text: strings.Clone(section.Text), Score: ranking[rank].Score, Copies: r.Copies[text.Row],
				Snippet: strings.Clone(snippet), Highlights: highlights,
			}
		}
	})
}
