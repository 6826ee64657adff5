package audit

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Finding is one fault at one URL.
type Finding struct {
	// ID is the same in every crawl that finds this fault at this URL.
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// URL is where the fault is: a page, a redirect, a robots.txt or a sitemap.
	URL string `json:"url"`
	// Message says what is wrong, and Evidence what was seen there. Both may quote the site.
	Message  string `json:"message"`
	Evidence string `json:"evidence,omitempty"`
	// Target is the other URL of the site that the fault concerns, such as a broken link's.
	Target string `json:"target,omitempty"`
	// Cause is the ID of its [Cause].
	Cause string `json:"cause"`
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
	// rule can have several.
	ID string `json:"id"`
	// Rule is the rule that says best what is wrong. Findings of others may share its cause,
	// as the broken links to a redirect loop do.
	Rule string `json:"rule"`
	// Severity is the worst of its findings'.
	Severity Severity `json:"severity"`
	// Summary is the message that its findings have in common, or else the rule's title.
	Summary string `json:"summary"`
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
}

// hit is a finding in little memory. A menu of 200 redirected links on 10,000 pages makes two
// million, but only 200 notes.
type hit struct {
	url     string
	note    *note
	novelty novelty
}

// novelty is how a finding stands to the baseline.
type novelty uint8

const (
	known novelty = iota
	certainlyNew
	maybeNew
)

// note is a finding less its URL.
type note struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Subject  string   `json:"subject,omitempty"`
	Target   string   `json:"target,omitempty"`
	Message  string   `json:"message"`
	Evidence string   `json:"evidence,omitempty"`
	// OnPage is true if the URL is an ok page's.
	OnPage bool `json:"on_page,omitempty"`
	// NotIndexable is that page's.
	NotIndexable storage.Reason `json:"not_indexable,omitempty"`
}

// identity is what a finding's ID spells out. Fixes and waivers store it, so it must never change.
func (h hit) identity() uint64 {
	var digest xxhash.Digest
	digest.Reset()
	for _, part := range [...]string{h.note.Rule, "\x00", h.url, "\x00", h.note.Subject} {
		_, _ = digest.WriteString(part) // It never fails.
	}
	return digest.Sum64()
}

func (h hit) id() string { return findingID(h.identity()) }

func findingID(identity uint64) string { return fmt.Sprintf("%016x", identity) }

func parseFindingID(id string) (identity uint64, ok bool) {
	identity, err := strconv.ParseUint(id, 16, 64)
	return identity, err == nil && id == findingID(identity)
}

// causeID is stored like a finding's identity.
func causeID(rule, key string) string {
	if key == "" {
		return rule
	}
	return fmt.Sprintf("%s:%010x", rule, xxhash.Sum64String(key)>>24)
}

// Findings yields the cause's findings: its own rule's first, and of those the ones that matter most.
func (c Cause) Findings() iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, h := range c.hits {
			if !yield(Finding{
				ID: h.id(), Rule: h.note.Rule, Severity: h.note.Severity, URL: h.url, Message: h.note.Message, Evidence: h.note.Evidence,
				Target: h.note.Target, Cause: c.ID, New: h.novelty == certainlyNew, MaybeNew: h.novelty == maybeNew, Waived: c.waived,
			}) {
				return
			}
		}
	}
}

// with returns the cause as it is with just these hits.
func (c Cause) with(hits []hit) Cause {
	c.hits = hits
	c.Count = len(hits)
	c.New, c.MaybeNew = 0, 0
	c.Severity = Notice
	urls := make(map[string]bool, len(hits))
	for _, h := range hits {
		urls[h.url] = true
		switch h.novelty {
		case certainlyNew:
			c.New++
		case maybeNew:
			c.MaybeNew++
		case known:
		}
		if h.note.Severity.AtLeast(c.Severity) {
			c.Severity = h.note.Severity
		}
	}
	c.URLs = len(urls)
	return c
}

// clone returns a copy that keeps no page's memory alive.
func (n note) clone() *note {
	n.Subject, n.Target, n.Message, n.Evidence = strings.Clone(n.Subject), strings.Clone(n.Target), strings.Clone(n.Message), strings.Clone(n.Evidence)
	return &n
}
