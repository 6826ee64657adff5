package inventory

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/fulltext"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PassageHit is a passage that a search found.
type PassageHit struct {
	// URL and Title are its page's.
	URL   string `json:"url"`
	Title string `json:"title"`
	// Anchor is the fragment, without "#", that leads to it. It is empty for the top of the page.
	Anchor string `json:"anchor"`
	// Link is the URL with that fragment.
	Link string `json:"link"`
	// Headings are those that it stands under, the outermost first.
	Headings []string `json:"headings"`
	// Text has no markup, and at most [storage.MaxPassageLength] characters.
	Text string `json:"text"`
	// Score is higher for a better match, and compares only within one list.
	Score float64 `json:"score"`
}

// SearchPassages returns the passages of a crawl that match a query, the best first. See also [Inventory.Unsearched].
func (inv *Inventory) SearchPassages(ctx context.Context, crawl *archive.Crawl, query Query) ([]PassageHit, error) {
	pages, err := inv.Search(ctx, crawl, query)
	if err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	hits := []PassageHit{}
	coverage := fulltext.SubjectOf(fulltext.Parse(query.typed()).Phrases()).Coverage()
	for _, found := range pages {
		for page, err := range s.ReadMain(ctx, []*model.Row{s.Row(found.URL)}, 0) {
			if err != nil {
				return nil, err
			}
			hit, best := PassageHit{URL: found.URL, Title: found.Title, Link: found.URL, Score: found.Score}, -1.0
			for _, section := range content.Sections(&page.Page) {
				if _, share := coverage.Of("", section.Text); share > best {
					best = share
					hit.Anchor, hit.Headings = section.Anchor, append([]string{}, section.Headings...)
					hit.Text = textutil.Truncate(section.Text, storage.MaxPassageLength)
				}
			}
			if hit.Anchor != "" {
				hit.Link += "#" + hit.Anchor
			}
			hits = append(hits, hit)
		}
	}
	return hits, nil
}
