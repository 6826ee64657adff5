package listing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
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
		note := fix.Note
		if note != "" {
			note = "Note: " + note
		}
		entry(stateName(fix.State), fix.ID, fix.Summary, fix.Detail, note, "Covers "+fix.Covers()+".")
	}
	for _, waiver := range waivers {
		state := "waived"
		if waiver.Expired() {
			state = "expired"
		}
		until := "Until " + waiver.Expires.Format(time.DateOnly) + ": " + waiver.Reason
		entry(state, waiver.ID, waiver.Summary, until, "Covers "+waiver.Covers()+".")
	}
	if out.Len() == 0 {
		return "There are no fixes; \"sitewalk fix open ID\" opens one.\n"
	}
	return out.String()
}
