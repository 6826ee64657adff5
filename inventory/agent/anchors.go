package agent

import (
	"cmp"
	"context"

	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// AnchorsPart is the list that audit_anchor_text pages through.
type AnchorsPart string

// The parts.
const (
	AnchorsProblems AnchorsPart = "problems"
	AnchorsTexts    AnchorsPart = "anchors"
)

var anchorsParts = []AnchorsPart{AnchorsProblems, AnchorsTexts}

// AnchorsInput is the arguments of audit_anchor_text.
type AnchorsInput struct {
	URL string `json:"url,omitempty" jsonschema:"Only the links to this URL or path."`

	// Part is anchors by default with a URL and no Kind, and otherwise problems.
	Part AnchorsPart `json:"part,omitempty" jsonschema:"problems lists what is wrong, and anchors what links call each page."`

	Kind inventory.AnchorProblemKind `json:"kind,omitempty" jsonschema:"only_generic: no link to a page describes it. generic: such as click here. ambiguous: one text leads to several pages."`

	Selection
	Window
}

// AnchorsResult has one of its three lists.
type AnchorsResult struct {
	Provenance
	URL string `json:"url,omitempty"`
	// Unknown says why links may be missing.
	Unknown string      `json:"unknown,omitempty"`
	Counts  []KindCount `json:"problem_counts"`
	Paging
	// Problems has the worst first, each with up to three examples.
	Problems []inventory.AnchorProblem `json:"problems,omitzero"`
	// Targets has the best linked pages first, each with its three commonest anchors.
	Targets []inventory.AnchorTarget `json:"targets,omitzero"`
	// Anchors are those of the URL, the commonest first.
	Anchors []inventory.AnchorCount `json:"anchors,omitzero"`
}

// KindCount is how many problems, facts or URLs there are of one kind.
type KindCount struct {
	Kind  string `json:"kind"`
	Count int    `json:"count"`
}

// AuditAnchorText tells what is wrong with the text of a site's links, and what they call each page.
func (t *Tools) AuditAnchorText(ctx context.Context, in AnchorsInput) (*AnchorsResult, error) {
	if err := cmp.Or(checkChoice("part", anchorsParts, in.Part), checkChoice("kind", inventory.AnchorProblemKinds(), in.Kind)); err != nil {
		return nil, err
	}
	if in.Kind != "" && in.Part == AnchorsTexts {
		return nil, invalidf("kind chooses among problems, so it cannot go with the part anchors.")
	}
	return ask(ctx, t, question{in.Selection, in.Window, in.URL}, func(crawl *archive.Crawl) (*AnchorsResult, error) {
		url, err := t.pageURL(ctx, crawl, in.URL)
		if err != nil {
			return nil, err
		}
		found, err := t.inv.Anchors(ctx, crawl, inventory.AnchorOptions{Target: url, Kind: in.Kind, Window: in.oneMore(fewItems)})
		if err != nil {
			return nil, err
		}
		out := &AnchorsResult{Provenance: provenanceOf(crawl), URL: url, Unknown: found.Unknown}
		for _, kind := range inventory.AnchorProblemKinds() {
			if count := found.Counts[kind]; count > 0 {
				out.Counts = append(out.Counts, KindCount{string(kind), count})
			}
		}
		return out.list(found, in), nil
	})
}

func (out *AnchorsResult) list(found *inventory.AnchorAudit, in AnchorsInput) *AnchorsResult {
	switch {
	case in.Part == AnchorsProblems || in.Kind != "" || in.Part == "" && in.URL == "":
		for i, problem := range found.Problems {
			found.Problems[i].Examples = first(problem.Examples, 3)
		}
		return fillFrom(out, &out.Problems, found.Problems, new(found.ProblemsTotal), in.Window, fewItems)
	case in.URL == "":
		return fillFrom(out, &out.Targets, convert(found.Targets, briefTarget), new(found.TargetsTotal), in.Window, fewItems)
	case len(found.Targets) == 0:
		return fill(out, &out.Anchors, nil, in.Window, manyItems)
	}
	return fill(out, &out.Anchors, found.Targets[0].Anchors, in.Window, manyItems)
}

func briefTarget(target inventory.AnchorTarget) inventory.AnchorTarget {
	target.Anchors = convert(first(target.Anchors, 3), func(anchor inventory.AnchorCount) inventory.AnchorCount {
		anchor.Sources = first(anchor.Sources, 1)
		return anchor
	})
	return target
}
