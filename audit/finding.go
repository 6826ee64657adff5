package audit

import (
	"encoding/binary"
	"encoding/hex"
	"iter"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/regroup"
)

// Finding is one fault at one URL.
type Finding struct {
	// ID is the same in every crawl that finds this fault at this URL.
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// URL is where the fault is: a page, a redirect, a robots.txt or a sitemap.
	URL string `json:"url"`
	// Template is the name of the storage.Template of the page there, if it has one.
	Template string `json:"template,omitempty"`
	// Message says what is wrong, and Evidence what was seen there. Both may quote the site.
	Message  string `json:"message"`
	Evidence string `json:"evidence,omitempty"`
	// Target is the other URL that the fault concerns, such as a broken link's or a missing image's.
	Target string `json:"target,omitempty"`
	// Cause is the ID of its [Cause].
	Cause string `json:"cause"`
	// Part is the ID of its part of that cause, if that joins several: see [Cause.Split].
	Part string `json:"part,omitempty"`
	// New is true if the result has a baseline, and that shows the fault not to have been there, or to have been less severe.
	New bool `json:"new,omitempty"`
	// MaybeNew is true if the baseline lacks the finding, but one of the two crawls cannot vouch for the difference:
	// the baseline did not read its page, say.
	MaybeNew bool `json:"maybe_new,omitempty"`
	// Waived is true while a [Waiver] covers it.
	Waived bool `json:"waived,omitempty"`
}

// Cause is one thing to edit, with the findings that the edit would fix.
type Cause struct {
	// ID is the same in every crawl. It is the rule's ID, followed by ":" and a hash if the
	// rule can have several. A cause that is joined with others keeps its ID as a part of theirs.
	ID string `json:"id"`
	// Rule is the rule that says best what is wrong. Findings of others may share its cause,
	// as the broken links to a redirect loop do.
	Rule string `json:"rule"`
	// Severity is the worst of its findings'.
	Severity Severity `json:"severity"`
	// Summary says what to edit: the message that its findings have in common or else the rule's title, and where if
	// that is a whole template, the whole site or the place that its parts share.
	Summary string `json:"summary"`
	// Message is the message that its own rule's findings have in common, if they have one.
	Message string `json:"message,omitempty"`
	// Template is the name of a storage.Template, if the fault is on nearly every page of that one, and mostly there.
	Template string `json:"template,omitempty"`
	// Parts counts the causes that were joined to make it, if any: see [Cause.Split].
	Parts int `json:"parts,omitempty"`
	// Count is its findings, New and MaybeNew how many of them are so, and URLs how many URLs they are at.
	Count    int `json:"findings"`
	New      int `json:"new,omitempty"`
	MaybeNew int `json:"maybe_new,omitempty"`
	URLs     int `json:"urls"`
	// Weight is the share of the whole site's link score that those URLs hold, from 0 to 1.
	// A robots.txt or a sitemap stands for the whole site.
	Weight float64 `json:"weight"`

	hits   []hit
	waived bool
	// unfiltered are its own rule's hits on the whole site, if a filter has left it only some.
	unfiltered []hit
	// setting is nil until causes are regrouped, and in the audits of releases that did not regroup.
	setting *regroup.Setting
}

type hit = engine.Hit

func findingID(identity uint64) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), identity))
}

func parseFindingID(id string) (identity uint64, ok bool) {
	identity, err := strconv.ParseUint(id, 16, 64)
	return identity, err == nil && id == findingID(identity)
}

// Findings yields the cause's findings: its own rule's first, and of those the ones that matter most.
func (c Cause) Findings() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, h := range c.hits {
			if !yield(c.finding(h)) {
				return
			}
		}
	}
}

func (c Cause) finding(h hit) Finding {
	part := h.Note.Part
	if part == c.ID {
		part = ""
	}
	return Finding{
		ID: findingID(h.Identity()), Rule: h.Note.Rule, Severity: h.Note.Severity,
		URL: h.URL, Template: h.Note.Template, Message: h.Note.Message, Evidence: h.Note.Evidence,
		Target: h.Note.Target, Cause: c.ID, Part: part, New: h.New, MaybeNew: h.MaybeNew, Waived: c.waived,
	}
}

// with returns the cause as it is with just these hits.
func (c Cause) with(hits []hit) Cause {
	c.hits = hits
	c.Count = len(hits)
	c.New, c.MaybeNew = 0, 0
	c.Severity = Notice
	for _, h := range hits {
		if h.New {
			c.New++
		} else if h.MaybeNew {
			c.MaybeNew++
		}
		if h.Note.Severity.AtLeast(c.Severity) {
			c.Severity = h.Note.Severity
		}
	}
	c.URLs = countURLs(c)
	if c.setting != nil {
		own := c.ownHits()
		c.Summary = c.setting.Summary(own, c.siteWide(own))
		c.Message = regroup.CommonMessage(own)
	}
	c.Parts = 0
	if ids := partIDs(hits); len(ids) > 1 {
		c.Parts = len(ids)
	}
	return c
}

// siteWide returns the hits that the parts of some hits have on the whole site, whatever a filter has left of them.
func (c Cause) siteWide(hits []hit) []hit {
	if c.unfiltered == nil {
		return hits
	}
	parts := map[string]bool{}
	for _, h := range hits {
		parts[h.Note.Part] = true
	}
	return those(c.unfiltered, func(h hit) bool { return parts[h.Note.Part] })
}

// ownHits returns the hits of the cause's own rule, which come first, or all if it is left with none of those.
func (c Cause) ownHits() []hit {
	if end := slices.IndexFunc(c.hits, func(h hit) bool { return h.Note.Rule != c.Rule }); end > 0 {
		return c.hits[:end]
	}
	return c.hits
}

func urlsOf(causes ...Cause) map[string]bool {
	urls := map[string]bool{}
	for _, cause := range causes {
		for _, h := range cause.hits {
			urls[h.URL] = true
		}
	}
	return urls
}

func countURLs(causes ...Cause) int {
	if len(causes) == 1 && engine.OnePerURL(causes[0].hits) {
		return len(causes[0].hits)
	}
	return len(urlsOf(causes...))
}

// identitySet is the identities of some findings, sorted.
type identitySet []uint64

func identitiesIn(causes []Cause) identitySet {
	size := 0
	for _, cause := range causes {
		size += len(cause.hits)
	}
	set := make(identitySet, 0, size)
	for _, cause := range causes {
		for _, h := range cause.hits {
			set = append(set, h.Identity())
		}
	}
	slices.Sort(set)
	return set
}

func identities(hits []hit) identitySet { return identitiesIn([]Cause{{hits: hits}}) }

func (s identitySet) has(h hit) bool { return s.hasIdentity(h.Identity()) }

func (s identitySet) hasIdentity(identity uint64) bool {
	_, found := slices.BinarySearch(s, identity)
	return found
}
