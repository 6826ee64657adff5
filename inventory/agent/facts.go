package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// FactsInput is the arguments of get_site_facts.
type FactsInput struct {
	Kind inventory.FactKind `json:"kind,omitempty" jsonschema:"Only facts of this kind, each with up to five sources. Default: every kind, the largest few of each first, with two sources."`

	Selection
	Window
}

// FactsResult is a page of a site's facts.
type FactsResult struct {
	Provenance
	Unknown string      `json:"unknown,omitempty" jsonschema:"Why counts may be too low, and facts missing."`
	Counts  []KindCount `json:"counts" jsonschema:"How many there are of each kind. Only the largest 200 of one can be listed."`
	Paging
	Facts []inventory.Fact `json:"facts"`
}

// GetSiteFacts lists what a crawl shows of a site's structure and of how to reach its owner.
func (t *Tools) GetSiteFacts(ctx context.Context, in FactsInput) (*FactsResult, error) {
	if err := checkChoice("kind", inventory.FactKinds(), in.Kind); err != nil {
		return nil, err
	}
	return ask(ctx, t, question{in.Selection, in.Window, ""}, func(crawl *archive.Crawl) (*FactsResult, error) {
		sheet, err := t.inv.Facts(ctx, crawl, inventory.FactOptions{})
		if err != nil {
			return nil, err
		}
		out := &FactsResult{Provenance: provenanceOf(crawl), Unknown: sheet.Unknown}
		for i, fact := range sheet.Facts {
			if i == 0 || fact.Kind != sheet.Facts[i-1].Kind {
				out.Counts = append(out.Counts, KindCount{string(fact.Kind), sheet.Omitted[fact.Kind]})
			}
			out.Counts[len(out.Counts)-1].Count++
		}
		facts := keep(sheet.Facts, func(fact inventory.Fact) bool { return fact.Kind == in.Kind })
		if in.Kind == "" {
			facts = interleave(sheet.Facts)
		}
		return fill(out, &out.Facts, facts, in.Window, manyItems), nil
	})
}

// interleave takes a fact of each kind in turn, or a site's sections would fill the first page and hide its phone number.
func interleave(facts []inventory.Fact) []inventory.Fact {
	type turn struct {
		round int
		fact  inventory.Fact
	}
	rounds := map[inventory.FactKind]int{}
	turns := convert(facts, func(fact inventory.Fact) turn {
		rounds[fact.Kind]++
		fact.Sources = first(fact.Sources, 2)
		return turn{rounds[fact.Kind], fact}
	})
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.round, b.round) })
	return convert(turns, func(t turn) inventory.Fact { return t.fact })
}
