package audit

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Reach is which findings a [Fix] or a [Waiver] covers. Where none is given, a rule's ID suggests [ReachFuture], and
// any other [ReachShown]. A rule with one cause shares its ID with it, so a program that offers causes should give the reach.
type Reach string

// The reaches.
const (
	ReachShown  Reach = "shown"  // the findings that its ID had when it was made
	ReachFuture Reach = "future" // those, and any that join its cause or rule later, on the whole site
)

func suggestedReach(id string) Reach {
	if _, isFinding := parseFindingID(id); isFinding || strings.Contains(id, ":") {
		return ReachShown
	}
	return ReachFuture
}

// Coverage is what a [Fix] or a [Waiver] covers.
type Coverage struct {
	Reach Reach `json:"reach"`
	// Shown is how many findings that is, for [ReachShown].
	Shown int `json:"shown,omitempty"`
}

func coverageOf(reach Reach, findings int) Coverage {
	if reach == ReachShown {
		return Coverage{reach, findings}
	}
	return Coverage{Reach: reach}
}

// fillIn gives one that was stored without a reach the reach that it had: all that its ID takes in.
func (c *Coverage) fillIn(id string) {
	if c.Reach != "" {
		return
	}
	c.Reach = ReachFuture
	if _, isFinding := parseFindingID(id); isFinding {
		*c = Coverage{ReachShown, 1}
	}
}

// Covers says it in words, such as "the 3 findings shown, and no later ones".
func (c Coverage) Covers() string {
	if c.Reach == ReachShown {
		return "the " + textutil.Plural(c.Shown, "finding") + " shown, and no later ones"
	}
	return "all its findings, future ones too"
}

// describe is Covers with an extent, which may be nil.
func (c Coverage) describe(id string, extent *Extent) string {
	_, isFinding := parseFindingID(id)
	switch {
	case extent == nil:
		return c.Covers()
	case isFinding:
		return extent.Describe()
	case c.Reach == ReachShown:
		return extent.Describe() + ", and no later ones"
	}
	return extent.Describe() + ", and future ones too"
}

// Extent is how many findings a [Fix] or a [Waiver] covers, and where they are.
type Extent struct {
	Findings int `json:"findings"`
	// URLs counts those that the findings are at, and First are up to three of them.
	URLs  int      `json:"urls"`
	First []string `json:"first"`
	// OnPages is true if all those are pages, and none a redirect, a robots.txt or a sitemap.
	OnPages bool `json:"on_pages,omitempty"`
	// Within describes the filter that they were chosen by, if any: see [Result.Filter].
	Within string `json:"within,omitempty"`
}

// extentOf returns nil for no hits.
func extentOf(hits []hit, within string) *Extent {
	const named = 3
	if len(hits) == 0 {
		return nil
	}
	extent := &Extent{Findings: len(hits), URLs: countURLs(Cause{hits: hits}), OnPages: true, Within: within}
	for _, h := range hits {
		extent.OnPages = extent.OnPages && h.Note.OnPage
		if len(extent.First) < named && !slices.Contains(extent.First, h.URL) {
			extent.First = append(extent.First, h.URL)
		}
	}
	return extent
}

// withinBoth returns the filter of an extent, which may be nil, once it has the findings that were chosen within another.
func (e *Extent) withinBoth(within string) string {
	if e != nil && e.Within != within {
		return ""
	}
	return within
}

// Describe says it in words, such as "this finding on this page" or "these 3 findings on 2 pages".
func (e Extent) Describe() string {
	preposition, place := " on ", "page"
	if !e.OnPages {
		preposition, place = " at ", "URL"
	}
	text := "this finding" + preposition + "this " + place
	if e.Findings > 1 {
		text = "these " + textutil.Plural(e.Findings, "finding") + preposition + textutil.Plural(e.URLs, place)
	}
	if e.Within != "" {
		text += " of " + e.Within
	}
	return text
}

// Extent returns what a fix or a waiver would cover now, if it were made from the result with an ID and a reach. It has the
// errors of [OpenFixWithReach].
func (r *Result) Extent(id string, reach Reach) (*Extent, error) {
	picked, err := r.find(id, reach)
	return extentOf(picked.hits, picked.within), err
}
