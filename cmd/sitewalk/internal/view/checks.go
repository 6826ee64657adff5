package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Source is where a later command finds a crawl.
type Source struct {
	// Flags choose the crawl, each after a space.
	Flags string
	// Passing is true if the crawl or its site will be gone, so that no later command can check it.
	Passing bool
}

// checkCommand returns the command that runs some checks on the crawl, in quotes.
func (s Source) checkCommand(checks ...storage.Check) string {
	return `"sitewalk audit ` + listing.CheckFlag(checks...) + s.Flags + `"`
}

// Checks says what the checks of a crawl found, what went unchecked, and how to check that.
func Checks(crawl *storage.Crawl, source Source) string {
	var out strings.Builder
	row := func(label, text string) { out.WriteString(summaryRow(label, text)) }
	for _, summary := range crawl.Checks {
		name := listing.CheckName(summary.Check)
		row(strings.ToUpper(name[:1])+name[1:], listing.CheckCounts(summary))
		shortfall := listing.CheckShortfall(summary)
		switch {
		case shortfall != "" && source.Passing:
			row("", shortfall)
		case shortfall != "":
			row("", shortfall+"; "+source.checkCommand(summary.Check)+" "+listing.CheckRerun(summary))
		case summary.Unknown > 0 && !source.Passing:
			row("", fmt.Sprintf(`"sitewalk export %s%s" says why it could not tell`, summary.Check, source.Flags))
		}
	}
	switch checks := listing.Unchecked(crawl); {
	case checks == nil:
	case storeio.IsMinimal(crawl):
		row("Not checked", listing.CheckNames(checks))
	case source.Passing:
		row("Not checked", listing.CheckNames(checks)+"; a crawl with "+listing.CheckFlag(checks...)+" checks them")
	default:
		row("Not checked", listing.CheckNames(checks)+"; "+source.checkCommand(checks...)+" checks them")
	}
	return out.String()
}

func summaryRow(label, text string) string {
	return fmt.Sprintf("%-17s%s\n", label, textutil.Printable(text))
}

func (s *Sheet) notAlive(references []archive.Reference) {
	for _, reference := range references {
		result, label := reference.Result, "Could not tell"
		if result.Verdict == storage.VerdictDead {
			label = "Dead"
		}
		role := strings.ReplaceAll(string(reference.Roles[0]), "_", " ")
		s.Row(label, fmt.Sprintf("%s %s: %s", role, s.short(reference.URL), cmp.Or(result.Detail, string(result.Reason))))
	}
}

// checksSoFar adds up how far the checks have got.
func checksSoFar(now sitewalk.Progress) (done, dead, remaining int) {
	for _, summary := range now.Checks() {
		done += summary.Alive + summary.Dead + summary.Unknown
		dead += summary.Dead
		remaining += summary.Unasked
	}
	return done, dead, remaining
}

func describeChecking(now sitewalk.Progress) []string {
	done, dead, remaining := checksSoFar(now)
	parts := listing.AppendCount([]string{textutil.Plural(done, "URL") + " checked"}, dead, "dead")
	return append(parts, textutil.Number(remaining)+" to go")
}
