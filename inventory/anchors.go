package inventory

import (
	"context"
	"math"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// AnchorOptions narrow an audit of anchor text.
type AnchorOptions struct {
	// Target is the URL or path of the one page whose inbound links are wanted. Default: every page.
	Target string `json:"target,omitempty"`
	// Kind is the one kind of problem to list. Default: every kind.
	Kind AnchorProblemKind `json:"kind,omitempty"`
	// Window is on the problems and, unless there is a Target, on the targets.
	Window
}

// AnchorAudit is the text of a site's internal links, and what is wrong with it.
type AnchorAudit struct {
	// Problems are in the order of their kinds' constants, and then those on most pages come first.
	Problems []AnchorProblem `json:"problems"`
	// Targets are the pages that have inbound links, the best linked first.
	Targets []AnchorTarget `json:"targets"`
	// The totals count those outside the window too.
	ProblemsTotal int `json:"problems_total"`
	TargetsTotal  int `json:"targets_total"`
	// Counts has how many problems there are of each kind, whatever the Kind and the window.
	Counts map[AnchorProblemKind]int `json:"counts"`
	// Unknown says why links may be missing, or is empty. If it is set, no page is said to be [AnchorOnlyGeneric].
	Unknown string `json:"unknown,omitempty"`
}

// AnchorTarget is a page, and what links call it.
type AnchorTarget struct {
	Page
	// Distinct is how many different anchors it has, whatever their case. Anchors are those on most
	// pages: twenty at most, unless this target alone was asked for.
	Distinct int           `json:"distinct"`
	Anchors  []AnchorCount `json:"anchors"`
}

// AnchorCount is one text of the links to a page.
type AnchorCount struct {
	Text string `json:"text"`
	// Pages is how many pages have such a link, and InContent how many of them in their own content.
	Pages     int `json:"pages"`
	InContent int `json:"in_content"`
	// Sources are at most three of the pages, the best linked first.
	Sources []string `json:"sources"`
}

// AnchorProblemKind is what is wrong with the text of some links.
type AnchorProblemKind string

// The kinds, worst first.
const (
	AnchorOnlyGeneric AnchorProblemKind = "only_generic" // every link to a page is generic or empty
	AnchorEmpty       AnchorProblemKind = "empty"        // no text, alt, aria-label or title
	AnchorGeneric     AnchorProblemKind = "generic"      // such as "click here"
	AnchorBareURL     AnchorProblemKind = "bare_url"     // an address in place of words
	AnchorAmbiguous   AnchorProblemKind = "ambiguous"    // one text leads to several pages
)

// AnchorProblemKinds returns the kinds, worst first.
func AnchorProblemKinds() []AnchorProblemKind {
	return []AnchorProblemKind{AnchorOnlyGeneric, AnchorEmpty, AnchorGeneric, AnchorBareURL, AnchorAmbiguous}
}

// AnchorProblem is one fault, however many pages repeat it: a page that has only generic anchors, all empty
// anchors, a generic phrase, all bare URLs, or an ambiguous text.
type AnchorProblem struct {
	Kind AnchorProblemKind `json:"kind"`
	// Anchor is the generic or ambiguous text.
	Anchor string `json:"anchor,omitempty"`
	// Target is set if all the links lead to one page.
	Target string `json:"target,omitempty"`
	// Pages is how many pages have such links, and Targets how many pages those lead to.
	Pages   int `json:"pages"`
	Targets int `json:"targets"`
	// Examples are at most five of the links, to different targets where there are several.
	Examples []AnchorExample `json:"examples"`
}

// AnchorExample is a link that has a problem.
type AnchorExample struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Anchor string `json:"anchor"`
}

const (
	maxAnchorsOfTarget = 20
	maxAnchorSources   = 3
	maxAnchorExamples  = 5
)

// Anchors audits the text of the links between a crawl's pages. A link counts for the page that it finally lands on.
func (inv *Inventory) Anchors(ctx context.Context, crawl *archive.Crawl, options AnchorOptions) (*AnchorAudit, error) {
	if err := checkKinds("problem", AnchorProblemKinds(), options.Kind); err != nil && options.Kind != "" {
		return nil, err
	}
	s, err := inv.openWindow(ctx, crawl, &options.Window)
	if err != nil {
		return nil, err
	}
	only, err := s.FindOptional(ctx, options.Target)
	if err != nil {
		return nil, err
	}
	audit := &AnchorAudit{Problems: []AnchorProblem{}, Targets: []AnchorTarget{}, Counts: map[AnchorProblemKind]int{}}
	if s.Minimal {
		audit.Unknown = "the crawl did not keep the text of links"
		return audit, nil
	}
	audit.Unknown = s.HiddenLinks()
	index, err := s.anchors.Get(ctx, func() (*anchorIndex, error) { return indexAnchors(ctx, s.Snapshot) })
	if err != nil {
		return nil, err
	}
	if only != nil {
		audit.listProblems(index, index.causesOf(only), options)
		audit.Targets = []AnchorTarget{index.describe(only, math.MaxInt)}
		audit.TargetsTotal = 1
		return audit, nil
	}
	audit.listProblems(index, index.causes, options)
	describe := func(page *model.Row) AnchorTarget { return index.describe(page, maxAnchorsOfTarget) }
	audit.Targets = lists.Map(inWindow(index.targets, options.Window), describe)
	audit.TargetsTotal = len(index.targets)
	return audit, nil
}

func (audit *AnchorAudit) listProblems(x *anchorIndex, causes []anchorCause, options AnchorOptions) {
	var wanted []anchorCause
	for _, cause := range causes {
		audit.Counts[cause.kind]++
		if options.Kind == "" || cause.kind == options.Kind {
			wanted = append(wanted, cause)
		}
	}
	audit.Problems = lists.Map(inWindow(wanted, options.Window), x.problemOf)
	audit.ProblemsTotal = len(wanted)
}

func (x *anchorIndex) describe(page *model.Row, limit int) AnchorTarget {
	uses := x.uses[page.PageID]
	target := AnchorTarget{Page: pageOf(page), Distinct: len(uses), Anchors: []AnchorCount{}}
	for _, use := range uses[:min(len(uses), limit)] {
		count := AnchorCount{Text: x.textOf(&use), Pages: int(use.pages)}
		for _, m := range x.mentionsOf(&use) {
			if len(count.Sources) < maxAnchorSources {
				count.Sources = append(count.Sources, x.pages[m.source].URL)
			}
			if m.inContent {
				count.InContent++
			}
		}
		target.Anchors = append(target.Anchors, count)
	}
	return target
}
