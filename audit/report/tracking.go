package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxTracked is how many fixes, and how many waivers, are listed.
const maxTracked = 100

// tracking is the site's fixes and waivers.
type tracking struct {
	Fixes                  []fix
	Waivers                []audit.Waiver
	MoreFixes, MoreWaivers int
	Waived                 causeList
}

type fix struct {
	audit.Fix
	Label string
	Tone  tone
}

func loadTracking(ctx context.Context, store storage.Storage, s *site, lists *causeLists) (*tracking, error) {
	fixes, err := audit.Fixes(ctx, store, s.crawl.Site)
	if err != nil {
		return nil, err
	}
	waivers, err := audit.Waivers(ctx, store, s.crawl.Site)
	if err != nil {
		return nil, err
	}
	if len(fixes)+len(waivers) == 0 {
		return nil, nil
	}
	// Those that need work come first, so that they are never the ones cut.
	order := []audit.FixState{audit.FixRegressed, audit.FixStillThere, audit.FixOpen, audit.FixUnknown, audit.FixFixed}
	slices.SortStableFunc(fixes, func(a, b audit.Fix) int {
		return cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
	})
	t := &tracking{Waivers: first(waivers, maxTracked), Waived: lists.add(listWaived, "", s.result.Waived)}
	for _, f := range first(fixes, maxTracked) {
		t.Fixes = append(t.Fixes, describeFix(f))
	}
	t.MoreFixes, t.MoreWaivers = len(fixes)-len(t.Fixes), len(waivers)-len(t.Waivers)
	return t, nil
}

func describeFix(f audit.Fix) fix {
	switch f.State {
	case audit.FixFixed:
		return fix{f, "Fixed", toneGood}
	case audit.FixRegressed:
		return fix{f, "Came back", toneError}
	case audit.FixStillThere:
		return fix{f, "Still there", toneWarning}
	case audit.FixOpen:
		return fix{f, "Not yet checked", toneNotice}
	default:
		return fix{f, "Unknown", toneUnknown}
	}
}
