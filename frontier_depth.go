package sitewalk

import (
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// releaseShallow queues the URLs that only seemed too deep, because priorities had a page above them read by a long way round.
func (r *run) releaseShallow(ctx context.Context) error {
	if r.wiring.Follow == nil {
		return nil
	}
	var tooDeep []string
	for url, state := range r.frontier.known {
		if state.hold == storage.HoldTooDeep {
			tooDeep = append(tooDeep, url)
		}
	}
	if len(tooDeep) == 0 {
		return nil
	}
	depths, err := r.shortestDepths(ctx)
	if err != nil {
		return err
	}
	slices.Sort(tooDeep)
	for _, url := range tooDeep {
		if depth, ok := depths[url]; ok {
			r.frontier.queue(storage.QueuedURL{URL: url, Depth: depth, Lead: r.frontier.known[url].leadOrNone()})
		}
	}
	r.write(storage.Batch{})
	return nil
}

// shortestDepths returns the depths, up to MaxDepth, at which a breadth-first crawl finds what the stored pages lead to.
func (r *run) shortestDepths(ctx context.Context) (map[string]int, error) {
	if err := r.journal.Sync(); err != nil {
		return nil, err
	}
	search := depthSearch{contents: r.journal.Contents(), limit: r.options.MaxDepth, depths: map[string]int{}}
	if err := search.load(ctx); err != nil {
		return nil, err
	}
	listed, err := r.listedPages(ctx)
	if err != nil {
		return nil, err
	}
	if err := search.spread(ctx, []string{r.journal.Crawl.Home}, 0, false); err != nil {
		return nil, err
	}
	if err := search.spread(ctx, r.frontier.roots(), 0, false); err != nil {
		return nil, err
	}
	return search.depths, search.spread(ctx, listed, 1, r.options.Order == OrderSitemapsFirst)
}

func (r *run) listedPages(ctx context.Context) (listed []string, _ error) {
	for _, file := range r.journal.Crawl.Sitemaps {
		entries, err := storeio.Fetch(ctx, r.journal.Contents(), file.Entries, codec.ReadSitemap)
		if err != nil {
			return nil, err
		}
		for entry := range entries.Pages() {
			listed = append(listed, string(entry))
		}
	}
	return listed, nil
}

// depthSearch is a breadth-first search of a crawl's stored links.
type depthSearch struct {
	contents  storeio.Crawl
	limit     int
	redirects map[string]string
	links     map[string]storage.Hash
	depths    map[string]int
}

func (s *depthSearch) load(ctx context.Context) error {
	s.redirects, s.links = map[string]string{}, map[string]storage.Hash{}
	for page, err := range storeio.Each(s.contents.Pages(ctx)) {
		switch {
		case err != nil:
			return err
		case page.Outcome == storage.OutcomeRedirect:
			s.redirects[page.URL] = page.FinalURL
		case page.Blobs.Links != "":
			s.links[page.URL] = page.Blobs.Links
		}
	}
	return nil
}

// spread gives depths to some URLs and all that they lead to. Those of an earlier call stand, unless it may shorten them.
func (s *depthSearch) spread(ctx context.Context, seeds []string, depth int, mayShorten bool) error {
	var queue []string
	reach := func(url string, depth int) {
		if final, redirects := s.redirects[url]; redirects {
			url = final
		}
		if before, reached := s.depths[url]; !over(depth, s.limit) && (!reached || mayShorten && depth < before) {
			url = strings.Clone(url) // Or it would keep its page's links in memory.
			s.depths[url] = depth
			queue = append(queue, url)
		}
	}
	for _, url := range seeds {
		reach(url, depth)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		outline, err := storeio.Fetch(ctx, s.contents, s.links[queue[0]], codec.ReadOutline)
		if err != nil {
			return err
		}
		below := s.depths[queue[0]] + 1
		for _, target := range outline.Targets {
			if target.Internal {
				reach(target.URL, below)
			}
		}
		for _, url := range outline.References {
			reach(url, below)
		}
	}
	return nil
}
