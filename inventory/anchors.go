package inventory

import (
	"context"

	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// AnchorOptions narrow an audit of anchor text.
type AnchorOptions struct {
	// Target is the URL or path of the one page whose inbound links are wanted. Default: every page.
	Target string `json:"target,omitempty"`
}

// AnchorAudit is the text of a site's internal links, and what is wrong with it.
type AnchorAudit struct {
	// Problems are in the order of their kinds' constants, and then those on most pages come first.
	Problems []AnchorProblem `json:"problems"`
	// Targets are the pages that have inbound links, the best linked first.
	Targets []AnchorTarget `json:"targets"`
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

const (
	maxAnchorsOfTarget = 20
	maxAnchorSources   = 3
)

// Anchors audits the text of the links between a crawl's pages. A link counts for the page that it finally lands on.
func (inv *Inventory) Anchors(ctx context.Context, crawl *archive.Crawl, options AnchorOptions) (*AnchorAudit, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	only, err := s.anchorTarget(options.Target)
	if err != nil {
		return nil, err
	}
	audit := &AnchorAudit{Problems: []AnchorProblem{}, Targets: []AnchorTarget{}}
	if s.keptLittle() {
		audit.Unknown = "the crawl did not keep the text of links"
		return audit, nil
	}
	if audit.Unknown, err = s.hiddenLinks(ctx); err != nil {
		return nil, err
	}
	index, err := s.anchorIndex.get(ctx, func() (*anchorIndex, error) { return s.indexAnchors(ctx) })
	if err != nil {
		return nil, err
	}
	audit.Problems = index.problems(s, only, audit.Unknown == "")
	for _, page := range s.bestLinkedFirst(s.all()) {
		if uses := index.uses[page]; page == only {
			audit.Targets = append(audit.Targets, index.describe(s, page, len(uses)))
		} else if only < 0 && len(uses) > 0 {
			audit.Targets = append(audit.Targets, index.describe(s, page, maxAnchorsOfTarget))
		}
	}
	return audit, nil
}

// anchorTarget returns the page that a caller named, or -1 for none.
func (s *snapshot) anchorTarget(typed string) (int, error) {
	if typed == "" {
		return -1, nil
	}
	return s.find(typed)
}

func (x *anchorIndex) describe(s *snapshot, page, limit int) AnchorTarget {
	uses := x.uses[page]
	target := AnchorTarget{Page: pageOf(&s.pages[page]), Distinct: len(uses), Anchors: make([]AnchorCount, min(len(uses), limit))}
	for i := range target.Anchors {
		count := AnchorCount{Text: uses[i].text, Pages: int(uses[i].pages), InContent: int(uses[i].inContent), Sources: make([]string, len(uses[i].best))}
		for j, source := range uses[i].best {
			count.Sources[j] = s.pages[source].URL
		}
		target.Anchors[i] = count
	}
	return target
}
