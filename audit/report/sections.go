package report

import (
	"cmp"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The sections in this file are drawn by the script. Their markup needs only a few facts.

// structure is the picture of the site's folders.
type structure struct {
	// SiteWide counts the causes that it leaves out at first.
	SiteWide int
	// It shows Drawn of the Read pages.
	Drawn, Read int
}

func newStructure(s *site, d data) *structure {
	if len(s.pages) == 0 {
		return nil
	}
	view := &structure{Read: len(s.pages)}
	for i, outcome := range d.Pages.Outcome {
		if d.Texts[outcome] == string(storage.OutcomeOK) && d.Pages.Family[i] == 0 {
			view.Drawn++
		}
	}
	for _, cause := range s.result.Causes {
		if s.isSiteWide(cause) {
			view.SiteWide++
		}
	}
	return view
}

// pageTable lists Rows of Total URLs.
type pageTable struct {
	Rows, Total int
	HasUtility  bool
	// Command lists them all.
	Command string
}

type duplicates struct {
	Groups, Pages int
	// Unknown says why they were not looked for.
	Unknown string
}

func newDuplicates(s *site) *duplicates {
	switch {
	case !s.hasGraph():
		return nil
	case s.isMinimal():
		return &duplicates{Unknown: "the crawl kept too little of each page's text to compare"}
	}
	sizes := map[int]int{}
	for _, page := range s.pages {
		sizes[s.duplicateGroups[page]]++
	}
	found := &duplicates{}
	for group, size := range sizes {
		if group > 0 && size > 1 {
			found.Groups++
			found.Pages += size
		}
	}
	return found
}

// redirects counts the URLs that redirect twice or more, and those whose redirects never end.
type redirects struct{ Chains, Endless, Total int }

func newRedirects(s *site) *redirects {
	if len(s.pages)+len(s.chains) == 0 {
		return nil
	}
	chains := len(slices.DeleteFunc(slices.Clone(s.chains), isEndless))
	return &redirects{Chains: chains, Endless: len(s.chains) - chains, Total: len(s.chains)}
}

func isEndless(p *model.Row) bool {
	return p.Outcome == storage.OutcomeBroken && (p.Reason == storage.ReasonRedirectLoop || p.Reason == storage.ReasonTooManyRedirects)
}

// findChains returns the URLs whose redirects never end, and then the chains, longest first. The tail
// of another chain is none, unless the audit has something to say of it.
func (s *site) findChains() []*model.Row {
	var endless, chains []*model.Row
	tails := map[string]bool{}
	for _, p := range s.urls {
		for _, hop := range p.Redirects[min(1, len(p.Redirects)):] {
			tails[hop.URL] = true
		}
	}
	for _, p := range s.urls {
		if isEndless(p) {
			endless = append(endless, p)
		} else if len(p.Redirects) > 1 && (!tails[p.URL] || s.findings[p.ID].worst() != "") {
			chains = append(chains, p)
		}
	}
	slices.SortStableFunc(chains, func(a, b *model.Row) int { return cmp.Compare(len(b.Redirects), len(a.Redirects)) })
	return append(endless, chains...)
}

func (s *site) judgeChain(start *model.Row) (label string, _ look.Tone) {
	hops, limits := len(start.Redirects), s.result.Options.Thresholds
	switch end := s.Row(start.FinalURL); {
	case start.Reason == storage.ReasonRedirectLoop:
		return "Loop", look.Error
	case isEndless(start):
		return "Too many hops", look.Error
	case end != nil && end.Outcome == storage.OutcomeBroken:
		return "Ends broken", look.Error
	}
	return textutil.Plural(hops, "hop"), toneFrom(hops, limits.ChainHops, limits.ChainErrorHops)
}
