package service

import (
	"context"
	"errors"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// ErrDamaged matches the error for a change to a site whose record cannot be read; see [Site.Damage].
var ErrDamaged = errors.New("its record is damaged")

// siteRecords has one record under each site key, whose name is empty.
func siteRecords() storeio.Collection[Site] {
	return storeio.Collection[Site]{
		Prefix: "sitewalk/service/site",
		Valid: func(site *Site, key, _ string) bool {
			return site.Key == key && (urls.IsWeb(site.URL) || site.URL == "" && site.Removing)
		},
		Placeholder: func(key, _ string, damage error) *Site {
			return &Site{Key: key, Damage: textutil.Storable(damage.Error())}
		},
	}
}

type damagedRecord struct {
	kind, site, domain, problem string
}

// logDamage is given all the records that are damaged, every few seconds, and logs the new ones.
func (s *Service) logDamage(ctx context.Context, records []damagedRecord) {
	damaged := map[damagedRecord]bool{}
	for _, record := range records {
		damaged[record] = true
	}
	logged := s.damaged.Swap(&damaged)
	for _, record := range records {
		if logged == nil || !(*logged)[record] {
			s.config.Logger.ErrorContext(ctx, "damaged record",
				"kind", record.kind, "site", record.site, "domain", record.domain, "error", record.problem)
		}
	}
}
