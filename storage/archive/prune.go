package archive

import (
	"cmp"
	"context"
	"errors"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Policy says how much of a site's history [Archive.Prune] keeps; 0 keeps all.
//
// Crawls with different fingerprints or extractors are counted apart, so a quick trial never
// displaces a full crawl. Nor does one that is not [storage.StandingSound]; such a crawl
// stays until it has as many newer ones: of any kind or, if it has some of the site's pages, that have some too.
// A crawl that failed a gate for new findings displaces none that the gate could still compare with.
type Policy struct {
	// KeepCrawls is how many of the newest to keep. Default: all.
	KeepCrawls int `json:"keep_crawls,omitempty"`
	// KeepHTML is how many of the newest keep their HTML. Older ones keep all else. Default: all.
	KeepHTML int `json:"keep_html,omitempty"`
}

// Pruned lists the IDs of the crawls that were changed, newest first.
type Pruned struct {
	Deleted     []int64 `json:"deleted"`
	HTMLDropped []int64 `json:"html_dropped"`
}

// DeleteCrawl deletes a crawl, and whatever no other crawl refers to. Like every change
// to a site's crawls, it returns [storage.ErrLeased] while one is running.
func (a *Archive) DeleteCrawl(ctx context.Context, site string, id int64) error {
	return a.changeOne(ctx, site, id, func(j *journal.Journal, _ storage.Crawl) error { return j.Delete(id) })
}

// DeleteSite deletes every crawl and document of a site. Its crawls are then numbered
// from 1 again.
func (a *Archive) DeleteSite(ctx context.Context, site string) error {
	return journal.Try(ctx, a.store, site, (*journal.Journal).DeleteSite)
}

// DropHTML deletes the HTML of a crawl that has ended, and keeps its pages, text, links and graph.
func (a *Archive) DropHTML(ctx context.Context, site string, id int64) error {
	return a.changeOne(ctx, site, id, (*journal.Journal).DropHTML)
}

// Prune applies a policy to a site. With an error, it returns what it did before.
func (a *Archive) Prune(ctx context.Context, site string, policy Policy) (Pruned, error) {
	pruned := Pruned{Deleted: []int64{}, HTMLDropped: []int64{}}
	if policy.KeepCrawls < 0 || policy.KeepHTML < 0 {
		return pruned, errors.New("the number of crawls to keep cannot be negative")
	}
	err := journal.Try(ctx, a.store, site, func(j *journal.Journal) error {
		crawls, displacers, err := a.rankForPruning(ctx, site)
		if err != nil {
			return err
		}
		var old []int64
		for i, crawl := range crawls {
			newer := displacers[i]
			switch {
			case policy.KeepCrawls > 0 && newer >= policy.KeepCrawls:
				old = append(old, crawl.ID)
			case policy.KeepHTML > 0 && newer >= policy.KeepHTML && crawl.State.Ended():
				if err := j.DropHTML(crawl); err != nil {
					return err
				}
				if !crawl.HTMLDropped {
					pruned.HTMLDropped = append(pruned.HTMLDropped, crawl.ID)
				}
			}
		}
		deleted, err := j.DeleteAll(old)
		pruned.Deleted = append(pruned.Deleted, deleted...)
		return err
	})
	return pruned, err
}

// rankForPruning returns a site's crawls, newest first, and for each how many newer ones can take its place.
func (a *Archive) rankForPruning(ctx context.Context, site string) (crawls []storage.Crawl, displacers []int, err error) {
	for crawl, err := range storeio.Crawls(ctx, a.store, site) {
		if err != nil {
			return nil, nil, err
		}
		crawls = append(crawls, crawl)
	}
	standings, err := assess.Standings(ctx, a.store, crawls)
	if err != nil {
		return nil, nil, err
	}
	failures, err := assess.GateFailures(ctx, a.store, site)
	if err != nil {
		return nil, nil, err
	}
	sound, baselines := map[string]int{}, map[string]int{} // by series
	withPages := 0
	for newer, crawl := range crawls {
		series := cmp.Or(crawl.FullFingerprint, crawl.Fingerprint)
		isSound := standings[crawl.ID] == storage.StandingSound
		hasPages := crawl.Counts.OK > 0 && standings[crawl.ID] != storage.StandingSuspect
		_, failedGate := failures[crawl.ID]
		switch {
		case isSound && (!failedGate || crawl.Assessment.Accepted):
			newer = baselines[series]
			baselines[series]++
		case isSound:
			newer = sound[series]
		case hasPages:
			newer = withPages
		}
		displacers = append(displacers, newer)
		if isSound {
			sound[series]++
		}
		if hasPages {
			withPages++
		}
	}
	return crawls, displacers, nil
}

func (a *Archive) changeOne(ctx context.Context, site string, id int64, change func(*journal.Journal, storage.Crawl) error) error {
	return journal.Try(ctx, a.store, site, func(j *journal.Journal) error {
		crawl, err := storeio.Get(ctx, a.store, site, id)
		if err != nil {
			return err
		}
		return change(j, crawl)
	})
}
