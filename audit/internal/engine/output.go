package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Output is what one rule reported.
type Output struct {
	// Causes are by Fault.Cause.
	Causes  map[string]*Cause
	Unknown []Unknown
	// Unchecked is true if the rule did not run, for lack of its check.
	Unchecked bool
}

// Cause is one rule's hits that one edit fixes, in the order in which to show them.
type Cause struct {
	ID, PartOf string
	Hits       []Hit
}

// Unknown is an audit.Unknown with its URLs as a set.
type Unknown struct {
	Reason string
	URLs   map[string]bool
}

// Hit is a finding in little memory. A menu of 200 redirected links on 10,000 pages makes two million, but only 200 notes.
type Hit struct {
	URL  string
	Note *Note
	// New and MaybeNew are those of audit.Finding.
	New, MaybeNew bool
}

// Note is a finding less its URL.
type Note struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Subject  string   `json:"subject,omitempty"`
	Target   string   `json:"target,omitempty"`
	Message  string   `json:"message"`
	Evidence string   `json:"evidence,omitempty"`
	// Template is that of the URL's page.
	Template string         `json:"template,omitempty"`
	Region   storage.Region `json:"region,omitempty"`
	// Check is the one on whose results it rests, if any. Its Target is then a reference.
	Check storage.Check `json:"check,omitempty"`
	// Part is the ID of the cause that the rule gave it, if the audit has joined that with others.
	Part string `json:"part,omitempty"`
	// OnPage is true if the URL is an ok page's, and NotIndexable is that page's.
	OnPage       bool           `json:"on_page,omitempty"`
	NotIndexable storage.Reason `json:"not_indexable,omitempty"`
}

// Identity is the finding's ID as a number. Fixes and waivers store it, so it must never change.
func (h Hit) Identity() uint64 {
	var digest xxhash.Digest
	digest.Reset()
	for _, part := range [...]string{h.Note.Rule, "\x00", h.URL, "\x00", h.Note.Subject} {
		_, _ = digest.WriteString(part) // It never fails.
	}
	return digest.Sum64()
}

// CauseID is audit.CauseID. It is stored too, and must never change.
func CauseID(rule, cause string) string {
	if cause == "" {
		return rule
	}
	return fmt.Sprintf("%s:%010x", rule, xxhash.Sum64String(cause)>>24)
}

// maxQuote is the longest message or evidence, in bytes.
const maxQuote = 600

// Report adds a finding. One with an earlier one's URL and Subject is the same finding, and is dropped.
func (p *Pass) Report(fault Fault) {
	n := Note{
		Rule: p.rule.ID, Severity: cmp.Or(fault.Severity, p.rule.Severity), Subject: textutil.Storable(cmp.Or(fault.Subject, fault.Target)),
		Target: fault.Target, Message: phrase.Clip(fault.Message, maxQuote), Evidence: phrase.Clip(fault.Evidence, maxQuote),
		Region: fault.Region, Check: cmp.Or(fault.Check, p.rule.NeedsCheck),
	}
	h := Hit{URL: textutil.Storable(cmp.Or(fault.URL, p.site.shownURL)), Note: &n}
	if h.URL == "" || n.Message == "" || !n.Severity.Valid() {
		p.Fail(fmt.Errorf("it reported a fault without a URL, a message or a known severity: %q at %q", fault.Message, h.URL))
		return
	}
	if record := p.Record(h.URL); record != nil {
		if record.Utility() && !p.rule.Utility {
			return
		}
		h.URL = record.URL
		n.Template = record.Graph.Template
		n.OnPage = record.OK()
		n.NotIndexable = record.NotIndexable
	}
	identity := h.Identity()
	if earlier := p.reported[identity]; earlier != nil {
		if n.Subject == "" && earlier.Message != n.Message {
			p.Fail(fmt.Errorf("its faults %q and %q at %s need a Subject to tell them apart", earlier.Message, n.Message, h.URL))
		}
		return
	}
	note := p.notes[n]
	if note == nil {
		note = new(n)
		for _, text := range [...]*string{&note.Subject, &note.Target, &note.Message, &note.Evidence} {
			*text = strings.Clone(*text) // Or it would keep a page's memory alive.
		}
		p.notes[*note] = note
	}
	p.reported[identity] = note
	cause := p.output.Causes[fault.Cause]
	if cause == nil {
		cause = &Cause{ID: CauseID(p.rule.ID, fault.Cause), PartOf: fault.PartOf}
		p.output.Causes[strings.Clone(fault.Cause)] = cause
	}
	cause.Hits = append(cause.Hits, Hit{URL: h.URL, Note: note})
}

// Unknown says that the rule cannot judge some URLs or, given none, the site. What the crawl chose to pass over is no gap.
func (p *Pass) Unknown(reason string, urls ...string) {
	if len(urls) > 0 {
		if urls = slices.DeleteFunc(slices.Clone(urls), p.ignores); len(urls) == 0 {
			return
		}
	}
	i := slices.IndexFunc(p.output.Unknown, func(u Unknown) bool { return u.Reason == reason && (len(u.URLs) == 0) == (len(urls) == 0) })
	if i < 0 {
		i = len(p.output.Unknown)
		p.output.Unknown = append(p.output.Unknown, Unknown{reason, map[string]bool{}})
	}
	for _, url := range urls {
		if set := p.output.Unknown[i].URLs; !set[url] {
			set[strings.Clone(url)] = true
		}
	}
}

func (p *Pass) ignores(url string) bool {
	record := p.Record(url)
	return PassedOver(record) || record.Utility() && !p.rule.Utility
}

// finish runs what the rule left to the end, and sums the pass up.
func (p *Pass) finish() Output {
	for len(p.finally) > 0 { // One may register another.
		p.finally[0]()
		p.finally = p.finally[1:]
	}
	p.finally = nil // These can be large, and other rules have yet to finish.
	p.notes = nil
	p.reported = nil
	if s := p.site; len(p.output.Causes) == 0 && p.output.Unknown == nil {
		switch {
		// Finding nothing shows nothing if no page was read, or if pages are judged against a part of the site.
		case s.Assessment.Missed != "" && (!p.rule.Local || s.Crawl.Counts.OK == 0 && !s.IsList()):
			p.Unknown(s.Assessment.Missed)
		// Nor does it on a preview whose canonicals all name the live site.
		case p.judgesContent && !s.IsList() && !slices.ContainsFunc(s.Records, (*Record).Judged):
			p.Unknown("no page is indexable and has content to judge")
		}
	}
	for _, cause := range p.output.Causes {
		if !p.rule.KeepOrder {
			p.site.sortByScore(cause.Hits)
		}
	}
	return p.output
}

func (s *Site) sortByScore(hits []Hit) {
	type scored struct {
		Hit
		score float64
	}
	list := make([]scored, len(hits))
	for i, h := range hits {
		list[i].Hit = h
		if record := s.Record(h.URL); record != nil {
			list[i].score = record.Graph.LinkScore
		}
	}
	slices.SortFunc(list, func(a, b scored) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Or(strings.Compare(a.URL, b.URL), strings.Compare(a.Note.Subject, b.Note.Subject))
	})
	for i := range list {
		hits[i] = list[i].Hit
	}
}
