package templates

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/model"
)

// findLaterPages sets FirstPage. It works from URLs, and from rel=prev where they show no series.
func (s *survey) findLaterPages(ctx context.Context) error {
	if err := s.findSeries(ctx); err != nil {
		return err
	}
	if err := s.followPrevious(ctx); err != nil {
		return err
	}
	for _, p := range s.pages {
		p.findStart()
	}
	for _, p := range s.pages {
		if p.first != nil {
			p.Graph.FirstPage, p.isPaged, p.first.isPaged = p.first.URL, true, true
		}
	}
	return nil
}

// followPrevious believes rel=prev only between lists of teasers with one heading. Chapters, posts and months have it too.
func (s *survey) followPrevious(ctx context.Context) error {
	lists := s.rows(func(p *page) bool {
		return p.first == nil && !p.isHome && !p.isDate && p.Teasers > 0 && p.isMostlyList()
	})
	for content, err := range s.site.Read(ctx, lists, model.Links|model.Details) {
		if err != nil {
			return err
		}
		p := s.byID[content.PageID]
		for _, link := range linksOf(content) {
			before := s.landing(link.URL)
			if link.Rel == "prev" && before != nil && before != p && before.Teasers > 1 && before.isMostlyList() && isHeadedAlike(p, before) {
				p.first = before
			}
		}
	}
	return nil
}

// findStart makes a page, and all that come before it, name the start of their chain. A ring starts where it is entered.
func (p *page) findStart() {
	var chain []*page
	start := p
	for start.first != nil {
		before := start.first
		start.first = nil
		chain = append(chain, start)
		start = before
	}
	for _, later := range chain {
		if later != start {
			later.first = start
		}
	}
}
