package inventory

import (
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// References returns what [archive.Crawl.References] yields, the dead first, then those of which the check could not tell,
// the unchecked and the live. It reads every page the first time, and later calls share the list, so change nothing in it.
// For a crawl with minimal retention, which kept none, the error matches [storage.ErrNotFound].
func (inv *Inventory) References(ctx context.Context, crawl *archive.Crawl, check storage.Check) ([]archive.Reference, error) {
	if err := checkKinds("check", []storage.Check{storage.CheckAssets, storage.CheckOutside}, check); err != nil {
		return nil, err
	}
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	if s.Minimal {
		return nil, fmt.Errorf("crawl %d of %s is a site read, so its assets and outside links are %w", crawl.ID, crawl.Site, storage.ErrNotFound)
	}
	kept := &s.assets
	if check == storage.CheckOutside {
		kept = &s.outside
	}
	list, err := kept.Get(ctx, func() (*[]archive.Reference, error) {
		list, err := checked.List(ctx, s.Crawl, checked.Query{Check: check})
		return &list, err
	})
	if err != nil {
		return nil, err
	}
	return slices.Clip(*list), nil
}
