package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func stateName(state audit.FixState) string { return strings.ReplaceAll(string(state), "_", " ") }

// FixCounts sums fixes up, as "2 fixed and 1 regressed".
func FixCounts(fixes []audit.Fix) string {
	var counts []string
	order := []audit.FixState{audit.FixFixed, audit.FixStillThere, audit.FixRegressed, audit.FixNotJudged, audit.FixUnknown, audit.FixOpen}
	for _, state := range order {
		inState := slices.DeleteFunc(slices.Clone(fixes), func(fix audit.Fix) bool { return fix.State != state })
		counts = AppendCount(counts, len(inState), stateName(state))
	}
	return textutil.List(counts)
}

// Fixes writes fixes and waivers, each with its state first.
func Fixes(fixes []audit.Fix, waivers []audit.Waiver) string {
	var out strings.Builder
	entry := func(state, id string, lines ...string) {
		fmt.Fprintf(&out, "%-12s %s\n", state, id)
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(&out, "%-12s %s\n", "", textutil.Printable(line))
			}
		}
	}
	for _, fix := range fixes {
		state, detail := stateName(fix.State), fix.Detail
		if !fix.ClosedAt.IsZero() {
			state, detail = "closed", fmt.Sprintf("Closed on %s, as %s.", fix.ClosedAt.Format(time.DateOnly), state)
		}
		entry(state, fix.ID, fix.Summary, detail, labelled("Note: ", fix.Note), "Covers "+fix.Covers()+".", at(fix.Extent))
	}
	for _, waiver := range waivers {
		state := "waived"
		if !waiver.ClosedAt.IsZero() {
			state = "taken back"
		} else if waiver.Expired() {
			state = "expired"
		}
		until := "Until " + waiver.Expires.Format(time.DateOnly) + ": " + waiver.Reason
		entry(state, waiver.ID, waiver.Summary, until, "Covers "+waiver.Covers()+".", at(waiver.Extent))
	}
	if out.Len() == 0 {
		return "There are no fixes; \"sitewalk fix open ID\" opens one.\n"
	}
	return out.String()
}

// labelled puts a label before a text, unless that is empty.
func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

// at names the first URLs of an extent, as "At /a, /b, /c and 4 more". It is empty for nil.
func at(extent *audit.Extent) string {
	if extent == nil {
		return ""
	}
	var names []string
	for _, url := range extent.First {
		names = append(names, urls.Short(extent.First[0], url))
	}
	return "At " + Some(names, extent.URLs)
}

// Event puts an entry of a fix's or a waiver's history in words.
func Event(e audit.Event) string {
	until := " until " + e.Expires.Format(time.DateOnly) + ": " + e.Text
	switch e.Kind {
	case audit.EventOpened:
		return "Opened" + labelled(" for ", taken(e)) + labelled(". Note: ", e.Text)
	case audit.EventWidened:
		return "Widened" + labelled(" to ", taken(e))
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
		return "Waived" + labelled(" ", taken(e)) + until
	case audit.EventExtended:
		return "Now waived" + until
	}
	return string(e.Kind)
}

// taken says what an event took in. An earlier release's does not know.
func taken(e audit.Event) string {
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
	}
	if finding.FixID != "" {
		return mark(finding.Finding) + " (tracked)"
	}
	return mark(finding.Finding)
}
