package listing

import (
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
		entry(state, fix.ID, fix.Summary, detail, labelled("Note: ", fix.Note), "Covers "+fix.Covers()+".", firstURLs(fix.Extent))
	}
	for _, waiver := range waivers {
		state := "waived"
		if !waiver.ClosedAt.IsZero() {
			state = "taken back"
		} else if waiver.Expired() {
			state = "expired"
		}
		until := "Until " + waiver.Expires.Format(time.DateOnly) + ": " + waiver.Reason
		entry(state, waiver.ID, waiver.Summary, until, "Covers "+waiver.Covers()+".", firstURLs(waiver.Extent))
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

// firstURLs names the first URLs of an extent, as "At /a, /b, /c and 4 more". It is empty for nil.
func firstURLs(extent *audit.Extent) string {
	if extent == nil {
		return ""
	}
	var names []string
	for _, url := range extent.First {
		names = append(names, urls.Short(extent.First[0], url))
	}
	return "At " + Some(names, extent.URLs)
}
