//go:build unix

package main

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/sitewalk-go/sitewalk"
)

// compareGraphs measures the generated site's link graph, with no crawl.
func (b *bench) compareGraphs(ctx context.Context) error {
	r, err := b.table(ctx, "Link graph, 30 links a page",
		job{"gonum's PageRank", task{Kind: gonumTask, Pages: 100_000}.run},
		job{"LinkGraph", task{Kind: graphTask, Pages: 100_000}.run},
		job{"LinkGraph", task{Kind: graphTask, Pages: 1_000_000}.run})
	if err == nil {
		printRatio("times gonum's speed", r[0].Took, r[1].Took)
	}
	return err
}

func measureGraph(pages int) (timing, error) {
	urls := make([]string, pages)
	for page := range urls {
		urls[page] = "https://example.com" + pathOf(page)
	}
	return timed(func() (int, error) {
		return len(sitewalk.LinkGraph(urls[0], func(yield func(sitewalk.GraphPage) bool) {
			var links []sitewalk.GraphLink
			for page, url := range urls {
				links = links[:0]
				eachTarget(page, pages, func(target int) { links = append(links, sitewalk.GraphLink{URL: urls[target]}) })
				if !yield(sitewalk.GraphPage{URL: url, Links: links}) {
					return
				}
			}
		})), nil
	})
}

// rankWithGonum has less to do: it is given numbers for URLs, and finds no depths or counts.
func rankWithGonum(pages int) (timing, error) {
	return timed(func() (int, error) {
		graph := simple.NewDirectedGraph()
		for page := range pages {
			eachTarget(page, pages, func(target int) {
				if target != page {
					graph.SetEdge(simple.Edge{F: simple.Node(page), T: simple.Node(target)})
				}
			})
		}
		return len(network.PageRankSparse(graph, 0.85, 1e-10)), nil
	})
}

// compareDuplicates groups the generated site's texts, with no crawl.
func (b *bench) compareDuplicates(ctx context.Context) error {
	r, err := b.table(ctx, "Near-duplicates",
		job{"all different", task{Kind: duplicatesTask, Pages: 10_000}.run},
		job{"all different", task{Kind: duplicatesTask, Pages: 100_000}.run},
		job{"half near-copies", task{Kind: duplicatesTask, Pages: 10_000, Copies: true}.run},
		job{"half near-copies", task{Kind: duplicatesTask, Pages: 100_000, Copies: true}.run})
	if err == nil {
		printRatio("times the time for ten times the pages, all different", r[1].Took, r[0].Took)
		printRatio("times the time for ten times the pages, half near-copies", r[3].Took, r[2].Took)
	}
	return err
}

// groupPages times the grouping alone: signing is plainly linear, and would hide its growth. With copies, every other
// page is the first with a sentence added. It fails unless just those are grouped.
func groupPages(pages int, copies bool) (timing, error) {
	prose := newProse()
	signed := make([]sitewalk.SignedPage, pages)
	first := prose.text(0)
	want := 0
	for page := range signed {
		text := prose.text(page)
		if copies && page%2 == 0 {
			text = fmt.Sprint(first, page, " ", prose[page%len(prose)])
			want++
		}
		signed[page] = sitewalk.SignedPage{URL: pathOf(page), Signature: sitewalk.Sign(text)}
	}
	return timed(func() (int, error) {
		if groups := sitewalk.NearDuplicates(signed); len(groups) != min(want, 1) || want > 0 && len(groups[0]) != want {
			return 0, fmt.Errorf("the %d groups are not just the %d near-copies", len(groups), want)
		}
		return pages, nil
	})
}
