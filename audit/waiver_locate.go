package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// locatedWaivers returns a site's waivers. An earlier release's does not say where its findings are, so they are looked
// for in the kept audits, once.
func locatedWaivers(ctx context.Context, store storage.Storage, site string) ([]storedWaiver, error) {
	waivers, err := values[storedWaiver](ctx, store, site, waiverPrefix)
	if err != nil {
		return nil, err
	}
	var searches []*search
	for i := range waivers {
		waivers[i].fillIn()
		if waivers[i].Extent == nil && !waivers[i].Sought {
			searches = append(searches, &search{waiver: &waivers[i]})
		}
	}
	if err := searchAudits(ctx, store, site, slices.Clone(searches)); err != nil {
		return nil, err
	}
	for _, s := range searches {
		if err := s.save(ctx, store, site); err != nil && !errors.Is(err, storage.ErrReadOnly) {
			return nil, err
		}
	}
	return waivers, nil
}

// search is for one waiver's findings.
type search struct {
	waiver *storedWaiver
	hits   []hit
}

// searchAudits goes from the newest crawl back, as far as it has to.
func searchAudits(ctx context.Context, store storage.Storage, site string, searches []*search) error {
	if len(searches) == 0 {
		return nil
	}
	for crawl, err := range storeio.Crawls(ctx, store, site) {
		if err != nil || len(searches) == 0 {
			return err
		}
		result, err := loadByID(ctx, store, site, crawl.ID)
		if err != nil && !isDamage(err) {
			return err
		}
		if result != nil {
			searches = slices.DeleteFunc(searches, func(s *search) bool { return s.endsIn(result) })
		}
	}
	return nil
}

// endsIn adds an audit's findings, and reports whether there are no more to look for.
func (s *search) endsIn(result *Result) bool {
	found := hitsOf(result.covered(s.waiver.cover()))
	s.hits = append(s.hits, slices.DeleteFunc(found, identities(s.hits).has)...)
	return len(s.hits) >= max(s.waiver.Shown, 1)
}

// save gives the waiver what was found, in the store too unless it has been made anew meanwhile.
func (s *search) save(ctx context.Context, store storage.Storage, site string) error {
	locate := func(waiver *storedWaiver) *storedWaiver {
		waiver.fillIn()
		waiver.Sought = true
		if s.hits != nil {
			waiver.remember(s.hits, "")
		}
		return waiver
	}
	locate(s.waiver)
	return storeio.Update(ctx, store, site, waiverPrefix+s.waiver.ID, func(current *storedWaiver) (*storedWaiver, error) {
		if current == nil || current.Extent != nil || !current.WaivedAt.Equal(s.waiver.WaivedAt) {
			return nil, storeio.ErrUnchanged
		}
		return locate(current), nil
	})
}
