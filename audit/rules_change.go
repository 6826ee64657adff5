package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func changeRules() []Rule {
	return []Rule{{
		ID: "change.indexability", Severity: Error, Title: "Pages that are no longer indexable", Local: true, Minimal: true,
		When:  "A page was indexable in the crawl before, and now fails, is not HTML, is noindex, is disallowed or has another canonical. A redirect is taken to be meant.",
		Why:   "It is about to drop out of search.",
		Fix:   "Undo the change, unless it was meant.",
		Check: checkIndexability, stands: func(s *site, r *Record) bool { kind, _ := s.lostIndexability(r); return kind != "" },
	}, {
		ID: "change.content-lost", Severity: Warning, Title: "Pages that have lost their content", Local: true,
		When:  "A page still answers 200, but with a stand-in for what it had: it has lost its name, length or links, or has become the same as other pages.",
		Why:   "Visitors and engines get a notice, a sign-in form or an error, and it can be indexed in the page's place.",
		Fix:   "Bring the content back. While a page is down for a time, answer 503.",
		Check: checkStandIns,
	}, {
		ID: "change.robots", Severity: Warning, Title: "robots.txt changed", Minimal: true,
		When:  "A robots.txt differs from that of the crawl before, other than in comments and blank lines.",
		Why:   "One line there can hide a whole site.",
		Fix:   "Check that the change was meant.",
		Check: checkRobotsChange, event: true,
	}, {
		ID: "change.sitemap", Severity: Notice, Title: "The sitemap shrank", Minimal: true,
		When:  "Over {dropped_percent}% of the URLs that the sitemaps listed in the crawl before are gone from them.",
		Why:   "Pages may have been lost, or the sitemap's generator may have broken.",
		Fix:   "Check that they were meant to go.",
		Check: checkSitemapChange, event: true,
	}}
}

const reasonNoPrevious = "there is no earlier crawl to compare with"

func (p *Pass) needsPrevious() bool {
	if p.previous == nil {
		p.Unknown(reasonNoPrevious)
	}
	return p.previous != nil
}

const flawNotHTML flaw = "is not sent as HTML"

// lostIndexability is [site.flaw] for a URL that was an indexable page.
func (s *site) lostIndexability(r *Record) (flaw, string) {
	if r != nil && r.Outcome == storage.OutcomeNotHTML {
		return flawNotHTML, "is " + r.Detail
	}
	if kind, particulars := s.flaw(r); kind != flawRedirects {
		return kind, particulars
	}
	return "", ""
}

func checkIndexability(p *Pass) {
	// A recheck has no crawl before it. It asks only whether the page is indexable again.
	if p.rechecking || !p.needsPrevious() {
		return
	}
	p.Finally(func() {
		for _, before := range p.before.Pages {
			r := p.record(before.URL)
			if !before.Indexable {
				continue
			}
			if r == nil && p.incomplete() != "" || r.unread() && !r.final.disallowed() {
				p.Unknown(reasonNotRead, before.URL)
			}
			p.doubtIfKeptOut(r)
			kind, particulars := p.lostIndexability(r)
			if kind == "" {
				continue
			}
			fault := Fault{URL: r.URL, Message: "Was indexable in the last crawl, and now " + string(kind), Evidence: p.short(r.URL) + " " + particulars}
			if fault.Cause, fault.partOf = p.flawCause(r, kind); fault.partOf == "" && kind == flawFails && r.linkers > 0 {
				fault.Cause, fault.partOf = r.URL, causeID("link.broken", steady(r.URL))
			}
			p.Report(fault)
		}
	})
}

func checkStandIns(p *Pass) {
	if p.report.Reference == 0 {
		p.Unknown(reasonNoPrevious)
	}
	p.eachRecord(func(r *Record) {
		// A page of a known kind has a rule that says more.
		if p.report.IsStandIn(r.URL) && p.report.Missing[r.URL].WasPage && (r.kind == pagekind.Ordinary || !r.Indexable) {
			fault := Fault{URL: r.URL, Message: "Answers 200 with a stand-in for its usual content"}
			if title := cmp.Or(r.Title, r.H1); title != "" {
				fault.Evidence = "it is now headed " + quote(title)
			}
			p.Report(fault)
		}
	})
}

func checkRobotsChange(p *Pass) {
	if !p.needsPrevious() {
		return
	}
	p.needsRobots()
	seen := map[string]bool{}
	for _, before := range p.previous.Robots {
		now := p.robotsFor(before.URL)
		if now.URL == "" || isUnreachable(now.RobotsFile) || isUnreachable(before) || now.Body == before.Body {
			continue
		}
		text, err := p.model.RobotsText(p.ctx, before)
		p.Fail(err)
		// Twins often serve one file.
		if change := describeChange(robotsLines(text), robotsLines(now.text)); change != "" && !seen[urls.BareHost(now.URL)+change] {
			seen[urls.BareHost(now.URL)+change] = true
			p.Report(Fault{URL: now.URL, Message: p.short(now.URL) + " changed since the last crawl", Evidence: change, Subject: change, Cause: now.URL})
		}
	}
}

func robotsLines(text []byte) (lines []string) {
	text, _ = textutil.DecodeBOM(text)
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\r' || r == '\n' }) {
		if line, _, _ = strings.Cut(line, "#"); !isBlank(line) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return lines
}

func describeChange(before, now []string) string {
	if slices.Equal(before, now) {
		return ""
	}
	// only returns the lines that one list has more often than the other.
	only := func(what string, lines, others []string) string {
		const most = 5
		counts, found := map[string]int{}, []string(nil)
		for _, line := range others {
			counts[line]++
		}
		for _, line := range lines {
			if counts[line]--; counts[line] < 0 && len(found) < most {
				found = append(found, quote(clip(line, 50)))
			}
		}
		if found == nil {
			return ""
		}
		return what + " " + textutil.List(found)
	}
	if change := joined(only("added", now, before), only("removed", before, now)); change != "" {
		return change
	}
	return "its lines are in another order"
}

func checkSitemapChange(p *Pass) {
	if p.needsSitemaps() == nil || !p.needsPrevious() {
		return
	}
	if !readAllSitemaps(p.crawl) {
		p.Unknown("not every sitemap could be read")
		return
	}
	var now []uint64
	for _, entry := range p.entries(p.crawl) {
		now = append(now, xxhash.Sum64String(entry.URL))
	}
	slices.Sort(now)
	listed, dropped, first, file := 0, 0, "", ""
	for sitemap, entry := range p.entries(p.previous) {
		listed++
		if _, kept := slices.BinarySearch(now, xxhash.Sum64String(entry.URL)); !kept {
			if dropped++; first == "" {
				first, file = entry.URL, sitemap.URL
			}
		}
	}
	if 100*dropped > p.limits.DroppedPercent*listed {
		p.Report(Fault{URL: file, Message: fmt.Sprintf("%s of the %s that the sitemaps listed in the last crawl are gone", textutil.Number(dropped), textutil.Plural(listed, "URL")), Evidence: "such as " + p.short(first)})
	}
}
