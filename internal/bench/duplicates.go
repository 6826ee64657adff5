//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
)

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
