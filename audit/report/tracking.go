package report

import (
	"context"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxTracked is how many fixes, and how many waivers, are listed.
const maxTracked = 100

// tracking is the site's fixes and waivers.
type tracking struct {
	Fixes                  []look.Fix
	Waivers                []audit.Waiver
	MoreFixes, MoreWaivers int
	Waived                 causeList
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
	t := &tracking{
		Fixes:   first(look.Fixes(fixes), maxTracked),
		Waivers: first(waivers, maxTracked),
		Waived:  lists.add(listWaived, "", s.result.Waived),
	}
	t.MoreFixes = len(fixes) - len(t.Fixes)
	t.MoreWaivers = len(waivers) - len(t.Waivers)
	return t, nil
}
