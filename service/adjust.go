package service

import (
	"cmp"
	"context"
	"time"
)

// Adjust is [Service.Configure] for some of a site's settings. The change is given them as they are stored, and is called
// again if another writer gets in between, so nobody's change is lost. If it returns an error, nothing is stored.
func (s *Service) Adjust(ctx context.Context, key string, change func(*Settings) error) (*Site, error) {
	return s.requestWork(ctx, key, func(site *Site) error {
		if err := change(&site.Settings); err != nil {
			return err
		}
		if !reached(site.NextCrawlAt, time.Now()) {
			site.NextCrawlAt = site.Settings.after(cmp.Or(site.LastCrawlAt, site.AddedAt))
		}
		site.Adopted = false
		return site.check()
	})
}
