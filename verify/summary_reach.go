package verify

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// surveyed is a crawl as a search engine would go through it.
type surveyed struct {
	crawl  *archive.Crawl
	robots map[string]*sitewalk.Robots // by origin
	pages  []*storage.Page             // in order of URL
	byURL  map[string]*storage.Page
}

func survey(ctx context.Context, crawl *archive.Crawl) (*surveyed, error) {
	s := &surveyed{crawl: crawl, robots: map[string]*sitewalk.Robots{}, byURL: map[string]*storage.Page{}}
	for _, file := range crawl.Robots {
		text, err := crawl.RobotsText(ctx, file)
		if err != nil {
			return nil, err
		}
		s.robots[urls.Origin(file.URL)] = sitewalk.ParseRobots(text)
	}
	for page, err := range crawl.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		page.Header = nil // It is the bulk of a record.
		s.pages, s.byURL[page.URL] = append(s.pages, &page), &page
	}
	return s, nil
}

func (s *surveyed) googlebot(url string) sitewalk.RobotsVerdict {
	return cmp.Or(s.robots[urls.Origin(url)], new(sitewalk.Robots)).Check("Googlebot", url)
}

// reached returns the URLs that the homepage and the sitemaps lead to, through what Googlebot may read.
func (s *surveyed) reached(ctx context.Context) (map[string]bool, error) {
	reached := map[string]bool{}
	var queue []*storage.Page
	reach := func(url string) {
		if page := s.byURL[url]; page != nil && !reached[url] {
			reached[url], queue = true, append(queue, page)
		}
	}
	reach(s.crawl.Home)
	for _, page := range s.pages {
		if page.Graph != nil && page.Graph.InSitemap {
			reach(page.URL)
		}
	}
	for ; len(queue) > 0 && len(reached) < len(s.pages); queue = queue[1:] {
		if !s.googlebot(queue[0].URL).Allowed {
			continue
		}
		reach(queue[0].FinalURL)
		links, err := s.crawl.Links(ctx, *queue[0])
		if err != nil {
			return nil, err
		}
		for _, link := range links {
			reach(link.URL)
		}
	}
	return reached, nil
}
