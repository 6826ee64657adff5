package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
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

// maxQuote is the longest message or evidence, in bytes.
const maxQuote = 600

// Report adds a finding. One with an earlier one's URL and Subject is the same finding, and adds only its Use.
func (p *Pass) Report(fault Fault) {
	class := Class{
		Rule: p.rule.ID, Severity: cmp.Or(fault.Severity, p.rule.Severity), Region: fault.Region, Check: cmp.Or(fault.Check, p.rule.NeedsCheck),
	}
	n := Note{
		Subject: textutil.Storable(cmp.Or(fault.Subject, fault.Target)), Target: fault.Target,
		Message: phrase.Clip(urls.Readable(fault.Message), maxQuote), Evidence: phrase.Clip(fault.Evidence, maxQuote),
	}
	h, record := p.site.hitAt(fault.URL)
	if h.URL == "" || n.Message == "" || !class.Severity.Valid() {
		p.Fail(fmt.Errorf("it reported a fault without a URL, a message or a known severity: %q at %q", fault.Message, h.URL))
		return
	}
	if record != nil {
		if record.Utility() && !p.rule.Utility {
			return
		}
		class.Template = record.Graph.Template
		class.OnPage = record.OK()
		class.NotIndexable = record.NotIndexable
	}
	p.ledger.moveTo(h.URL, p.output.Causes)
	identity := Identity(class.Rule, h.URL, n.Subject)
	if earlier := p.ledger.reported[identity]; earlier != nil {
		if n.Subject == "" && earlier.Message != n.Message {
			p.Fail(fmt.Errorf("its faults %q and %q at %s need a Subject to tell them apart", earlier.Message, n.Message, h.URL))
		}
		if fault.Use != "" {
			p.ledger.uses.repeat(identity, fault.Use)
		}
		return
	}
	h.Note = p.ledger.note(class, n)
	p.ledger.reported[identity] = h.Note
	cause := p.output.Causes[fault.Cause]
	if cause == nil {
		cause = &Cause{ID: CauseID(p.rule.ID, fault.Cause), PartOf: fault.PartOf}
		p.output.Causes[strings.Clone(fault.Cause)] = cause
	}
	if fault.Use != "" {
		p.ledger.uses.firsts = append(p.ledger.uses.firsts, firstUse{identity, fault.Use, cause, len(cause.Hits)})
	}
	cause.Hits = append(cause.Hits, h)
}

// hitAt returns a hit, as yet without a note, at a URL or else at the page being shown. The record may be nil.
func (s *Site) hitAt(url string) (Hit, *Record) {
	record := s.shown
	if url != "" {
		url = textutil.Storable(url)
		record = s.Record(url)
	}
	if record == nil {
		return Hit{URL: url}, nil
	}
	return Hit{URL: record.URL, Row: int32(record.Index)}, record
}

// Unknown says that the rule cannot judge some URLs or, given none, the site. What the crawl chose to pass over is no gap.
func (p *Pass) Unknown(reason string, urls ...string) {
	if len(urls) == 0 {
		p.unknownFor(reason, false)
	}
	for _, url := range urls {
		record := p.Record(url)
		if PassedOver(record) || record.Utility() && !p.rule.Utility {
			continue
		}
		if set := p.unknownFor(reason, true); record != nil {
			set[record.URL] = true
		} else if !set[url] {
			set[strings.Clone(url)] = true
		}
	}
}

// unknownFor returns the set of the URLs that are unknown for a reason. The caller must add one if it has any.
func (p *Pass) unknownFor(reason string, hasURLs bool) map[string]bool {
	i := slices.IndexFunc(p.output.Unknown, func(u Unknown) bool { return u.Reason == reason && (len(u.URLs) > 0) == hasURLs })
	if i < 0 {
		i = len(p.output.Unknown)
		p.output.Unknown = append(p.output.Unknown, Unknown{reason, map[string]bool{}})
	}
	return p.output.Unknown[i].URLs
}

// finish runs what the rule left to the end, and sums the pass up.
func (p *Pass) finish() Output {
	for len(p.finally) > 0 { // One may register another.
		p.finally[0]()
		p.finally = p.finally[1:]
	}
	p.ledger.nameRepeats()
	p.finally = nil // These can be large, and other rules have yet to finish.
	p.ledger = ledger{}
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
			cause.Hits = p.site.byScore(cause.Hits)
		}
	}
	return p.output
}

// byScore returns some hits in order of link score, URL and subject, with no room to spare.
func (s *Site) byScore(hits []Hit) []Hit {
	type key struct {
		score float64
		index int
	}
	keys := make([]key, len(hits))
	for i, h := range hits {
		keys[i].index = i
		if row := h.RowIn(s.Model); row != nil {
			keys[i].score = row.Graph.LinkScore
		}
	}
	slices.SortFunc(keys, func(a, b key) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		first, second := &hits[a.index], &hits[b.index]
		if first.URL != second.URL {
			return strings.Compare(first.URL, second.URL)
		}
		return strings.Compare(first.Note.Subject, second.Note.Subject)
	})
	sorted := make([]Hit, len(hits))
	for i, key := range keys {
		sorted[i] = hits[key.index]
	}
	return sorted
}
