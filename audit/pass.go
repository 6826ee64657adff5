package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Pass is one rule's run over one crawl. Its methods may be called only from the rule's Check and
// the functions that it registers, which all run on one goroutine.
//
// All rules share one reading of the crawl, so a rule does not loop over pages itself: it asks to be
// shown them.
type Pass struct {
	*site
	rule *Rule
	off  bool
	// ordered is true if the rule reports its faults in the order in which to show them.
	ordered bool
	// judgesContent is true if the rule looks at indexable pages alone.
	judgesContent bool

	eachPage []func(*Page)
	finally  []func()

	causes   map[string]*draft
	notes    map[note]*note
	reported map[uint64]*note
	unknown  []Unknown
	// doubted are the targets of links that it has called unknown.
	doubted map[string]bool
}

// Fault is what a rule reports. The audit makes a [Finding] of it.
type Fault struct {
	// URL is where the fault is, and Message says what it is. Both are required.
	URL, Message string
	// Evidence is what was seen there.
	Evidence string
	// Target is the other URL of the site on whose answer the fault depends, if any.
	Target string
	// Subject tells apart the rule's faults at one URL, and is part of a finding's identity, so it
	// should hold nothing that changes while the fault stays. Default: Target.
	Subject string
	// Cause is any text that is equal for the faults that one edit fixes. Default: one cause for them
	// all, whose ID is the rule's. So give it for all of a rule's faults or for none.
	Cause string
	// Severity, if set, replaces the rule's.
	Severity Severity

	// partOf is the cause of another rule that explains this whole cause, if that rule has found it too.
	partOf string
}

// draft is a cause while its rule runs.
type draft struct {
	hits   []hit
	partOf string
}

// maxQuote is the longest message or evidence, in bytes.
const maxQuote = 600

// Context returns the audit's context.
func (p *Pass) Context() context.Context { return p.ctx }

// Crawl returns the crawl, from which a rule can read what [Page] lacks, such as HTML.
func (p *Pass) Crawl() *archive.Crawl { return p.crawl }

// Record returns what the crawl knows of a normalised URL, or nil.
func (p *Pass) Record(url string) *Record { return p.record(url) }

// Records yields what the crawl knows of each URL, whatever its outcome, in order of URL.
func (p *Pass) Records() iter.Seq[*Record] { return slices.Values(p.records) }

// EachPage has visit called with every ok page, in order of URL. It must neither change nor keep the page.
// Only Check itself can ask, as the pages are read once.
func (p *Pass) EachPage(visit func(*Page)) {
	if p.eachPage = append(p.eachPage, visit); p.reading {
		p.Fail(errors.New("it asked for pages after its Check had returned"))
	}
}

// EachIndexable is [Pass.EachPage] for the pages whose content is worth judging. That leaves out those
// that are not indexable, and those with a fault that explains all others: empty pages, soft 404s,
// empty shells, and stubs that refresh to another page.
func (p *Pass) EachIndexable(visit func(*Page)) {
	p.judgesContent = true
	p.EachPage(func(page *Page) {
		if page.judged() {
			visit(page)
		}
	})
}

// Finally has finish called once every page has been shown.
func (p *Pass) Finally(finish func()) { p.finally = append(p.finally, finish) }

// Report adds a finding. One with an earlier one's URL and Subject is the same finding, and is dropped.
// Two different messages at one URL need a Subject each, or the audit fails.
func (p *Pass) Report(fault Fault) {
	n := note{
		Rule: p.rule.ID, Severity: cmp.Or(fault.Severity, p.rule.Severity), Subject: textutil.Storable(cmp.Or(fault.Subject, fault.Target)),
		Target: fault.Target, Message: clip(fault.Message, maxQuote), Evidence: clip(fault.Evidence, maxQuote),
	}
	if fault.URL == "" || n.Message == "" || !n.Severity.Valid() {
		p.Fail(fmt.Errorf("it reported a fault without a URL, a message or a known severity: %q at %q", fault.Message, fault.URL))
		return
	}
	h := hit{url: textutil.Storable(fault.URL), note: &n}
	if record := p.record(h.url); record != nil {
		h.url, n.OnPage = record.URL, record.Outcome == storage.OutcomeOK
		n.NotIndexable = record.NotIndexable
	}
	identity := h.identity()
	if earlier := p.reported[identity]; earlier != nil {
		if n.Subject == "" && earlier.Message != n.Message {
			p.Fail(fmt.Errorf("its faults %q and %q at %s need a Subject to tell them apart", earlier.Message, n.Message, h.url))
		}
		return
	}
	if shared := p.notes[n]; shared != nil {
		h.note = shared
	} else {
		own := n.clone()
		h.note, p.notes[*own] = own, own
	}
	p.reported[identity] = h.note
	cause := p.causes[fault.Cause]
	if cause == nil {
		cause = &draft{partOf: fault.partOf}
		p.causes[strings.Clone(fault.Cause)] = cause
	}
	cause.hits = append(cause.hits, h)
}

// Unknown says that the rule cannot judge some URLs or, given none, the site. The reason completes
// "unknown, because". Nothing that it covers is then called fixed or resolved.
func (p *Pass) Unknown(reason string, urls ...string) {
	i := slices.IndexFunc(p.unknown, func(u Unknown) bool { return u.Reason == reason && (u.URLs == nil) == (len(urls) == 0) })
	if i < 0 {
		i, p.unknown = len(p.unknown), append(p.unknown, Unknown{Reason: reason})
	}
	for _, url := range urls {
		p.unknown[i].URLs = append(p.unknown[i].URLs, strings.Clone(url))
	}
}

// Fail ends the audit with an error, unless that is nil. Nothing is stored.
func (p *Pass) Fail(err error) {
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("rule %s: %w", p.rule.ID, err)
	}
}
