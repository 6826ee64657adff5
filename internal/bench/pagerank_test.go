//go:build unix

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// compareWithGonum checks scores, by URL, against gonum's for the followed links.
func compareWithGonum(t *testing.T, scores map[string]float64, links [][2]string) {
	t.Helper()
	graph, ids := simple.NewDirectedGraph(), map[string]simple.Node{}
	for url := range scores {
		ids[url] = simple.Node(len(ids))
		graph.AddNode(ids[url])
	}
	for _, link := range links {
		if to, ok := ids[link[1]]; ok && link[0] != link[1] {
			graph.SetEdge(simple.Edge{F: ids[link[0]], T: to})
		}
	}
	ranks, best, worst := network.PageRankSparse(graph, 0.85, 1e-12), 0.0, 0.0
	for _, rank := range ranks {
		best = max(best, rank)
	}
	for url, score := range scores {
		worst = max(worst, math.Abs(score-100*ranks[ids[url].ID()]/best))
	}
	t.Logf("%d pages, %d links: the largest difference is %.1g", len(scores), len(links), worst)
	if !(worst <= 0.01) || len(scores) < 100 {
		t.Error("the scores must agree to 0.01, on a site of 100 pages or more")
	}
}

func TestLinkScoresAgreeWithGonumOnAGeneratedSite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pages := make([]sitewalk.GraphPage, 5000)
	var followed [][2]string
	for i := range pages {
		pages[i].URL = fmt.Sprint(i)
		for range max(random.IntN(24)-4, 0) { // A fifth are dead ends.
			link := sitewalk.GraphLink{URL: fmt.Sprint(random.IntN(1 + random.IntN(len(pages)))), Nofollow: random.IntN(10) == 0}
			pages[i].Links = append(pages[i].Links, link)
			if !link.Nofollow {
				followed = append(followed, [2]string{pages[i].URL, link.URL})
			}
		}
	}
	scores := map[string]float64{}
	for _, node := range sitewalk.LinkGraph("0", slices.Values(pages)) {
		scores[node.URL] = node.LinkScore
	}
	compareWithGonum(t, scores, followed)
}

// crawlRealSite crawls the site at SITEWALK_BENCH_SITE.
func crawlRealSite(t *testing.T) (*archive.Crawl, []storage.Page) {
	t.Helper()
	crawl, err := crawlWithSitewalk(t.Context(), memory.New(), testsite.RealSite(t, "SITEWALK_BENCH_SITE"))
	if err != nil {
		t.Fatal(err)
	}
	var pages []storage.Page
	for page, err := range crawl.Pages(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, page)
	}
	return crawl, pages
}

func TestLinkScoresAgreeWithGonumOnARealSite(t *testing.T) {
	crawl, pages := crawlRealSite(t)
	scores, final := map[string]float64{}, map[string]string{}
	for _, page := range pages {
		final[page.URL] = page.FinalURL
		if page.Outcome == storage.OutcomeOK {
			scores[page.URL] = page.Graph.LinkScore
		}
	}
	var followed [][2]string
	for link, err := range crawl.AllLinks(t.Context()) {
		if err != nil {
			t.Fatal(err)
		} else if link.Internal && !link.Nofollow() {
			followed = append(followed, [2]string{link.Source, final[link.URL]})
		}
	}
	compareWithGonum(t, scores, followed)
}
