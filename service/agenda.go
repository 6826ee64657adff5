package service

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sitewalk-go/sitewalk/internal/store/changelog"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
)

const (
	// surveyInterval is how often every record is read all the same. That finds what no log tells of: a record that is
	// damaged, a proof that has aged, and the writes of a process of an earlier release.
	surveyInterval = 10 * time.Minute
	// Reading one site by itself costs about as much as reading sitesPerLookup in a list.
	sitesPerLookup = 20
)

// agenda is when each site next has to be looked at. It only spares Due the reading of the others: a ticket always
// comes from a record that has just been read, and a new process begins by reading them all.
//
// A site is read at every call while it is due or held, so a worker's writes need not be logged. All others are.
type agenda struct {
	*Service
	// lock guards the rest.
	lock    *semaphore.Weighted
	changes changelog.Reader
	// surveyedAt is when every record was last read, or zero if they have to be.
	surveyedAt time.Time
	// keys has that of each site, by its hash in the log.
	keys map[string]string
	// next leaves out the sites that have nothing to come.
	next     map[string]time.Time
	optedOut map[string]bool
	// damage has the records that cannot be read, by the site key that they are stored under.
	damage map[string][]damagedRecord
}

func newAgenda(s *Service) *agenda {
	return &agenda{
		Service: s, lock: semaphore.NewWeighted(1),
		keys: map[string]string{}, next: map[string]time.Time{}, damage: map[string][]damagedRecord{},
	}
}

// review visits every site that may be due, with its reads brought up to date, and returns all the damaged records.
func (a *agenda) review(ctx context.Context, visit func(*Site)) ([]damagedRecord, error) {
	if err := a.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer a.lock.Release(1)
	changed, complete, err := a.changes.Next(ctx, a.store)
	if err != nil {
		return nil, err
	}
	for _, hash := range changed {
		if key, isKnown := a.keys[hash]; isKnown {
			a.next[key] = time.Now()
		} else {
			complete = false // It is a new site, a proof without one, or the opt-out list, which concerns all.
		}
	}
	keys := a.pending()
	isRefused := func(key string) bool { return storeio.CheckSite(key) != nil } // Only a list gives such a site's proofs.
	if !complete || slices.ContainsFunc(keys, isRefused) || len(keys) > 1+len(a.keys)/sitesPerLookup {
		a.surveyedAt = time.Time{}
	}
	if time.Since(a.surveyedAt) >= surveyInterval {
		err = a.survey(ctx, visit)
	} else {
		err = a.lookUp(ctx, keys, visit)
	}
	return slices.Concat(slices.Collect(maps.Values(a.damage))...), err
}

// pending returns the keys of the sites whose time has come, in order.
func (a *agenda) pending() (keys []string) {
	now := time.Now()
	for key, at := range a.next {
		if reached(at, now) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// survey reads every record. If it fails, the next review begins it again.
func (a *agenda) survey(ctx context.Context, visit func(*Site)) error {
	a.surveyedAt = time.Time{}
	clear(a.keys)
	clear(a.next)
	clear(a.damage)
	if err := a.readOptOuts(ctx); err != nil {
		return err
	}
	reads, err := a.planReads(a.verifier.AllProofs(ctx))
	if err != nil {
		return err
	}
	for site, err := range a.Sites(ctx, "") {
		if err != nil {
			return err
		}
		visit(a.note(reads.apply(ctx, site)))
	}
	for _, site := range reads.adopt(ctx) {
		visit(a.note(site))
	}
	a.surveyedAt = time.Now()
	return nil
}

// lookUp reads the records of some sites. One that it fails to read stays pending.
func (a *agenda) lookUp(ctx context.Context, keys []string, visit func(*Site)) error {
	for _, key := range keys {
		delete(a.damage, key)
		reads, err := a.planReads(a.verifier.Proofs(ctx, key))
		if err != nil {
			return err
		}
		site, err := siteRecords().Get(ctx, a.store, key, "")
		if err != nil {
			return err
		}
		delete(a.next, key)
		if site != nil {
			visit(a.note(reads.apply(ctx, site)))
		}
		for _, site := range reads.adopt(ctx) {
			visit(a.note(site))
		}
	}
	return nil
}

// note enters a site that has just been read, and returns it.
func (a *agenda) note(site *Site) *Site {
	a.keys[changelog.Hash(site.Key)] = site.Key
	if site.Damage != "" {
		a.noteDamage(site.Key, damagedRecord{kind: "site", site: site.Key, problem: site.Damage})
	}
	at := site.readyAt()
	if !site.HeldUntil.IsZero() {
		at = time.Now()
	}
	if at = earliest(a.next[site.Key], at); !at.IsZero() {
		a.next[site.Key] = at
	}
	return site
}

func (a *agenda) noteDamage(key string, record damagedRecord) {
	a.damage[key] = append(a.damage[key], record)
}
