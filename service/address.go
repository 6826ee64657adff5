package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/verify"
)

// SetURL changes where a site's crawls start, and queues one. A crawl of the old address is cancelled, and its retries are dropped.
// The site keeps its settings, crawls, fixes and waivers. Crawls from another address are another series, so none is compared
// with those before. Proofs of ownership hold only for their own domains, and [Site.Private] is decided anew for another host.
//
// newKey is the key that the new address would be added under, or "". It counts only if it is the site's own key with the new host in
// place of the old, so a site never leaves its customer's prefix or a key that somebody chose. If another site then has it, the error
// matches [ErrExists]. A site that has nothing to keep but its settings and crawls that read no page, as after a typo in the host,
// moves to that key and leaves those crawls behind. Any other keeps its key. The site that is returned has the one in force.
//
// Given the address that the site has, it changes nothing. For a wrong one, the error matches [sitewalk.ErrInvalid].
func (s *Service) SetURL(ctx context.Context, key, url, newKey string) (*Site, error) {
	site, err := s.Site(ctx, key)
	if err == nil {
		err = unlessDamaged(checkNotRemoving)(site)
	}
	if err != nil {
		return nil, err
	}
	target, err := newSite(key, url, site.Settings)
	if err != nil {
		return nil, err
	}
	if target.Private, err = s.mayBePrivate(ctx, site, target.URL); err != nil {
		return nil, err
	}
	if newKey != "" && newKey != key && newKey != site.Alias() && newKey == site.keyAt(target.URL) {
		target.Key = newKey
		if moved, err := s.moveIfBlank(ctx, site, target); moved != nil || err != nil {
			return moved, err
		}
	}
	return s.requestWork(ctx, key, func(site *Site) error { return site.readdress(target) })
}

// Alias returns the key that a site would have been added under, if it has kept a key that names a host that it has left, or else "".
func (s *Site) Alias() string {
	if s.FirstURL == "" {
		return ""
	}
	return s.keyAt(s.URL)
}

// keyAt returns the site's key with a URL's host in place of the one that the key ends in, or "" if the key was not made so.
func (s *Site) keyAt(url string) string {
	prefix, endsInHost := strings.CutSuffix(s.Key, urls.BareHost(cmp.Or(s.FirstURL, s.URL)))
	last, _ := utf8.DecodeLastRuneInString(prefix)
	if !endsInHost || unicode.IsLetter(last) || unicode.IsDigit(last) { // The key myshop.com is not made from shop.com.
		return ""
	}
	return prefix + urls.BareHost(url)
}

// Find is [Service.Site] for a key or a [Site.Alias]. To find an alias it reads all sites whose keys are the same up to the last slash.
func (s *Service) Find(ctx context.Context, key string) (*Site, error) {
	site, err := s.Site(ctx, key)
	if key == "" || !errors.Is(err, storage.ErrNotFound) {
		return site, err
	}
	prefix := key[:strings.LastIndexByte(key, '/')+1]
	for site, err := range s.Sites(ctx, prefix) {
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(site.Key, prefix) {
			break
		}
		if site.Alias() == key {
			return site, nil
		}
	}
	return nil, err
}

// mayBePrivate decides [Site.Private] for a new address. Where a public site redirects to is that site's choice, not the user's.
func (s *Service) mayBePrivate(ctx context.Context, site *Site, url string) (bool, error) {
	if urls.Host(url) == urls.Host(site.URL) {
		return site.Private, nil
	}
	if !s.config.AllowPrivateSites || !fetch.IsPrivateHost(ctx, s.config.Wiring.Resolver, urls.Hostname(url)) {
		return false, nil
	}
	if site.Private {
		return true, nil
	}
	newest, err := storeio.Newest(ctx, s.store, site.Key, func(crawl *storage.Crawl) bool { return crawl.State.Ended() })
	if newest == nil {
		return err == nil, err
	}
	found, err := diagnosis.Of(ctx, s.store, newest)
	return err == nil && (found == nil || found.URL == "" || urls.Host(found.URL) != urls.Host(url)), err
}

// readdress gives a site another's address.
func (s *Site) readdress(target *Site) error {
	if s.URL == target.URL && s.GuessedHTTPS == target.GuessedHTTPS {
		return storeio.ErrUnchanged
	}
	if urls.BareHost(s.URL) != urls.BareHost(target.URL) {
		s.NotBefore = time.Time{} // The pause was the old host's.
		s.FirstURL = cmp.Or(s.FirstURL, s.URL)
	}
	if s.Job != nil && s.Job.Pass == "" {
		s.Job.Cancelled = true
	}
	s.URL = target.URL
	s.GuessedHTTPS = target.GuessedHTTPS
	s.Private = target.Private
	s.Adopted = false
	s.Last = nil
	s.CrawlRetry, s.ReadRetry = Retry{}, Retry{}
	s.NextCrawlAt = journal.Now()
	return s.check()
}

// moveIfBlank adds the target in a site's place, or returns nil if the site has something to keep. If it is interrupted, the same
// call finishes the move: the two share their AddedAt.
func (s *Service) moveIfBlank(ctx context.Context, site, target *Site) (*Site, error) {
	isMoved := func(other *Site) bool { return other.AddedAt.Equal(site.AddedAt) && other.URL == target.URL }
	other, err := s.Find(ctx, target.Key)
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return nil, err
	}
	if other != nil && !other.Adopted && !isMoved(other) {
		return nil, fmt.Errorf("site %s was %w", target.Key, ErrExists)
	}
	if blank, err := s.isBlank(ctx, site.Key); !blank {
		return nil, err
	}
	if err := target.check(); err != nil {
		return nil, err
	}
	target.AddedAt = site.AddedAt
	target.NextCrawlAt = journal.Now()
	moved, err := s.insert(ctx, target)
	if errors.Is(err, ErrExists) {
		if other, _ := s.Site(ctx, target.Key); other != nil && isMoved(other) {
			moved, err = other, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return moved, s.discard(ctx, site.Key)
}

// discard is Remove without the wait: a worker that has the site finishes the job.
func (s *Service) discard(ctx context.Context, key string) error {
	site, err := s.update(ctx, key, func(site *Site) error {
		site.Removing = true
		return nil
	})
	if err == nil {
		err = s.delete(ctx, site)
	}
	if errors.Is(err, storage.ErrLeased) || errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	return err
}

// isBlank reports whether a key has no crawl that read a page, no proof that was ever verified, and no document that a user made.
func (s *Service) isBlank(ctx context.Context, key string) (bool, error) {
	read, err := storeio.Newest(ctx, s.store, key, func(crawl *storage.Crawl) bool { return crawl.Counts.OK > 0 })
	if read != nil || err != nil {
		return false, err
	}
	for proof, err := range s.verifier.Proofs(ctx, key) {
		if err != nil || proof.State != verify.ProofPending {
			return false, err
		}
	}
	// A document of any other kind may be somebody's work.
	bookkeeping := []string{"service/site", "alert/", "proof/", "cancel/", "deleted-crawl", "dictionaries", "released/"}
	for document, err := range storeio.RawDocuments(ctx, s.store, key, "") {
		isOfKind := func(kind string) bool { return strings.HasPrefix(document.Key, "sitewalk/"+kind) }
		if err != nil || document.Crawl == 0 && !slices.ContainsFunc(bookkeeping, isOfKind) {
			return false, err
		}
	}
	return true, nil
}
