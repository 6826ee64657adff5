package look

import (
	"cmp"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
)

// Fix is a fix with its state in words, for the template "fix".
type Fix struct {
	audit.Fix
	Label string
	Tone  Tone
}

// Fixes describes fixes. Those that need work come first, so that they are never the ones cut.
func Fixes(fixes []audit.Fix) []Fix {
	described := make([]Fix, len(fixes))
	for i, f := range fixes {
		described[i] = describeFix(f)
	}
	order := []audit.FixState{audit.FixRegressed, audit.FixStillThere, audit.FixOpen, audit.FixUnknown, audit.FixNotJudged, audit.FixFixed}
	slices.SortStableFunc(described, func(a, b Fix) int {
		return cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
	})
	return described
}

func describeFix(f audit.Fix) Fix {
	switch f.State {
	case audit.FixFixed:
		return Fix{f, "Fixed", Good}
	case audit.FixRegressed:
		return Fix{f, "Came back", Error}
	case audit.FixStillThere:
		return Fix{f, "Still there", Warning}
	case audit.FixNotJudged:
		return Fix{f, "No longer judged", Off}
	case audit.FixOpen:
		return Fix{f, "Not yet checked", Notice}
	default:
		return Fix{f, "Unknown", Unknown}
	}
}
