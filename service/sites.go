package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/changelog"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// ErrExists matches the error for a site key that has been added before.
var ErrExists = errors.New("already added")

// Add adds a site and starts its first crawl. The key "" is the URL's [sitewalk.SiteKey]; a service with customers
// must give each site its own. For a wrong key, URL or setting, the error matches [sitewalk.ErrInvalid].
//
// A key may be verified first and added later. Its site reads then go on as they were scheduled. A site whose
// record is damaged may be added again, and keeps all else that is stored under its key.
func (s *Service) Add(ctx context.Context, key, url string, settings Settings) (*Site, error) {
	site, err := newSite(key, url, settings)
	if err != nil {
		return nil, err
	}
	site.NextCrawlAt = site.AddedAt
	site.Private = s.config.AllowPrivateSites && fetch.IsPrivateHost(ctx, s.config.Wiring.Resolver, urls.Hostname(site.URL))
	return s.insert(ctx, site)
}

// ValidateSite returns the mistake for which [Service.Add] would refuse a site, or nil. It uses neither the store nor
// the network, so it does not know whether the key is taken.
func ValidateSite(key, url string, settings Settings) error {
	_, err := newSite(key, url, settings)
	return err
}

func newSite(key, url string, settings Settings) (*Site, error) {
	typed, err := urls.ParseTyped(url)
	if err != nil {
		return nil, invalid("URL: %v", err)
	}
	if typed.User != nil || secret.HasToken(typed.URL) {
		return nil, invalid("URL: it has credentials in it, which are never stored")
	}
	site := &Site{
		Key: cmp.Or(key, urls.BareHost(typed.URL)), URL: typed.URL, Settings: settings, AddedAt: journal.Now(), Revision: siteRevision,
	}
	if bare, https := strings.CutPrefix(typed.URL, "https://"); https && typed.Guessed {
		again, _ := urls.ParseTyped(bare) // An address with port 443 would now be taken for http.
		site.GuessedHTTPS = again.URL == typed.URL
	}
	return site, site.check()
}

// start returns the URL to hand to a crawler.
func (s *Site) start() string {
	if s.GuessedHTTPS {
		return strings.TrimPrefix(s.URL, "https://")
	}
	return s.URL
}

// check returns what would keep a site from ever being crawled.
func (s *Site) check() error {
	options := s.Settings.Options
	switch days := s.Settings.CadenceDays; {
	case days < 0 || days > maxCadenceDays:
		return invalid("cadence: it is %d days, and must be from 0 to %d", days, maxCadenceDays)
	case options.AllowPrivate || options.UserAgent != (sitewalk.UserAgent{}):
		return invalid("options: AllowPrivate and UserAgent are set for the whole service")
	case len(options.Hosts) > 0:
		return invalid("options: a site has no further Hosts; add each as a site of its own")
	case options.Proxy != "":
		return invalid("options: Proxy is set for the whole service")
	}
	if slices.ContainsFunc(options.URLs, func(url string) bool { return urls.Redact(url) != url || secret.HasListedToken(url) }) {
		return invalid("options: one of the URLs has credentials in it, which are never stored")
	}
	if err := checkAlertKinds(s.Settings.Alerts); err != nil {
		return err
	}
	crawler, err := sitewalk.New(memory.New(), options)
	if err != nil {
		return err
	}
	return crawler.Validate(s.Key, s.URL)
}

// insert stores a new site, or gives its URL and settings to one that was only adopted.
func (s *Service) insert(ctx context.Context, fresh *Site) (site *Site, err error) {
	err = siteRecords().Update(ctx, s.logged(), fresh.Key, "", func(old *Site) (*Site, error) {
		switch {
		case old != nil && old.Removing:
			return nil, fmt.Errorf("site %s was %w, and is still being removed", fresh.Key, ErrExists)
		case old == nil, old.Damage != "" && !fresh.Adopted:
			site = fresh
		case old.Adopted && !fresh.Adopted:
			site = old
			site.URL = fresh.URL
			site.GuessedHTTPS = fresh.GuessedHTTPS
			site.Private = fresh.Private
			site.Settings = fresh.Settings
			site.NextCrawlAt = fresh.NextCrawlAt
			site.Adopted = false
		default:
			return nil, fmt.Errorf("site %s was %w", fresh.Key, ErrExists)
		}
		return site, nil
	})
	if err != nil {
		return nil, err
	}
	s.config.Logger.InfoContext(ctx, "site added", "site", site.Key, "url", site.URL)
	s.wake()
	return site, nil
}

// Site returns a site. If it has not been added, the error matches [storage.ErrNotFound], as it does for
// every method that takes a key. One whose record is damaged is no error, here or in [Service.Sites]: see [Site.Damage].
func (s *Service) Site(ctx context.Context, key string) (*Site, error) {
	if storeio.CheckSite(key) != nil {
		return nil, notFound(key)
	}
	site, err := siteRecords().Get(ctx, s.store, key, "")
	if site == nil {
		return nil, cmp.Or(err, notFound(key))
	}
	return site, nil
}

// Sites yields the sites in order of key, from one on; "" is the first.
func (s *Service) Sites(ctx context.Context, from string) iter.Seq2[*Site, error] {
	return siteRecords().ListFrom(ctx, s.store, textutil.Storable(from))
}

// Configure replaces a site's settings. A crawl that has begun keeps its own, and one that is queued stays so.
// A new cadence counts from the start of the last crawl, and so may make the site due at once.
func (s *Service) Configure(ctx context.Context, key string, settings Settings) (*Site, error) {
	return s.Adjust(ctx, key, func(stored *Settings) error {
		*stored = settings
		return nil
	})
}

// requestWork is update for a change that asks for work. It refuses a site that is being removed, and wakes Run.
func (s *Service) requestWork(ctx context.Context, key string, change func(*Site) error) (*Site, error) {
	defer s.wake()
	return s.update(ctx, key, func(site *Site) error {
		if err := checkNotRemoving(site); err != nil {
			return err
		}
		return change(site)
	})
}

func checkNotRemoving(site *Site) error {
	if site.Removing {
		return fmt.Errorf("site %s is being removed: %w", site.Key, storage.ErrNotFound)
	}
	return nil
}

// logged returns the store for a write that every process's [agenda] must hear of.
func (s *Service) logged() storage.Storage { return changelog.Writer{Storage: s.store} }

// update changes a site's record and returns it. The change may be called more than once.
func (s *Service) update(ctx context.Context, key string, change func(*Site) error) (*Site, error) {
	return overwrite(ctx, s.logged(), key, unlessDamaged(change))
}

// advance is update for a worker, on a site that is due or that it holds. Every [agenda] watches such a site already.
func (s *Service) advance(ctx context.Context, key string, change func(*Site) error) (*Site, error) {
	return overwrite(ctx, s.store, key, unlessDamaged(change))
}

func unlessDamaged(change func(*Site) error) func(*Site) error {
	return func(site *Site) error {
		if site.Damage != "" {
			return fmt.Errorf("site %s: %w (%s)", site.Key, ErrDamaged, site.Damage)
		}
		return change(site)
	}
}

// overwrite is update for a record that may be damaged.
func overwrite(ctx context.Context, store storage.Storage, key string, change func(*Site) error) (site *Site, err error) {
	if storeio.CheckSite(key) != nil {
		return nil, notFound(key)
	}
	err = siteRecords().Update(ctx, store, key, "", func(kept *Site) (*Site, error) {
		site = kept
		if site == nil {
			return nil, notFound(key)
		}
		return site, change(site)
	})
	if err != nil {
		return nil, err
	}
	return site, nil
}

func notFound(key string) error { return fmt.Errorf("site %s: %w", key, storage.ErrNotFound) }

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
		Upgrade: (*Site).upgrade,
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
