package listing

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Event puts an entry of a fix's or a waiver's history in words.
func Event(e audit.Event) string {
	until := " until " + e.Expires.Format(time.DateOnly) + ": " + e.Text
	switch e.Kind {
	case audit.EventOpened:
		return "Opened" + labelled(" for ", describeCovered(e)) + labelled(". Note: ", e.Text)
	case audit.EventWidened:
		return "Widened" + labelled(" to ", describeCovered(e))
	case audit.EventNoted:
		return cmp.Or(labelled("Note: ", e.Text), "The note was removed")
	case audit.EventChecked:
		return describeCheck(e)
	case audit.EventClosed:
		return "Closed"
	case audit.EventReopened:
		return "Reopened"
	case audit.EventUnwaived:
		return "Taken back"
	case audit.EventWaived:
		return "Waived" + labelled(" ", describeCovered(e)) + until
	case audit.EventExtended:
		return "Now waived" + until
	}
	return string(e.Kind)
}

// describeCovered says what an event took in. An earlier release's does not know.
func describeCovered(e audit.Event) string {
	var parts []string
	if e.Findings > 0 {
		parts = append(parts, fmt.Sprintf("%s of crawl %d", textutil.Plural(e.Findings, "finding"), e.Crawl))
	}
	if e.Reach == audit.ReachFuture {
		parts = append(parts, "future findings")
	}
	return textutil.List(parts)
}

func describeCheck(e audit.Event) string {
	by := fmt.Sprint("Crawl ", e.Crawl)
	if e.Crawl == 0 {
		by = "A recheck"
	} else if e.FromCrawl != 0 {
		by = fmt.Sprintf("Crawls %d to %d", e.FromCrawl, e.Crawl)
	}
	switch {
	case e.State != "":
		return by + ": " + stateName(e.State) + labelled(", ", e.Text)
	case e.Findings == 0:
		return by + " saw none of its findings"
	}
	return by + " saw " + textutil.Number(e.Findings) + " of its findings"
}

// Case writes a case's fix and waiver, each with its history, and then its findings.
func Case(c *audit.Case, findings []audit.CaseFinding, home string) string {
	var out strings.Builder
	section := func(entry string, history []audit.Event) {
		out.WriteString(entry)
		for _, event := range history {
			fmt.Fprintf(&out, "  %s %s\n", event.At.Format(time.DateOnly), textutil.Printable(Event(event)))
		}
		out.WriteString("\n")
	}
	if c.Fix != nil {
		section(Fixes([]audit.Fix{*c.Fix}, nil), c.FixHistory)
	}
	if c.Waiver != nil {
		section(Fixes(nil, []audit.Waiver{*c.Waiver}), c.WaiverHistory)
	}
	for _, finding := range findings {
		fmt.Fprintf(&out, "%s  %s%s\n", finding.ID, Finding(finding.Finding, audit.Cause{}, home), markInCase(finding))
	}
	return out.String()
}

func markInCase(finding audit.CaseFinding) string {
	switch {
	case finding.Fixed:
		return " (fixed)"
	case finding.Absent:
		return " (not in this crawl)"
	case finding.FixID != "":
		return mark(finding.Finding) + " (tracked)"
	}
	return mark(finding.Finding)
}
