package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The gaps are a document of their own, as a crawl's record is read far more often and they can be as many as its pages.
func gapsKey(crawl int64) string { return storeio.CrawlKey("gaps", crawl) }

// LoadGaps returns the gaps of a crawl that has a stored assessment.
func LoadGaps(ctx context.Context, store storage.Storage, crawl *storage.Crawl) (Gaps, error) {
	gaps, err := storeio.Value[Gaps](ctx, store, crawl.Site, gapsKey(crawl.ID))
	if gaps == nil {
		return Gaps{}, err
	}
	return *gaps, nil
}

// SaveGaps must be called before the assessment is committed, so that no reader finds an assessment without its gaps.
func SaveGaps(ctx context.Context, store storage.Storage, crawl *storage.Crawl, gaps *Gaps) error {
	if len(gaps.Missing)+len(gaps.Restored) == 0 {
		gaps = nil
	}
	return storeio.Put(ctx, store, crawl.Site, gapsKey(crawl.ID), crawl.ID, gaps)
}

// Record gives the journal's finished crawl its assessment, for the next commit, unless it has one.
// Earlier crawls that have none get theirs first. site is its model, or nil if that is not loaded.
func Record(j *journal.Journal, site *model.Site, robots Robots) error {
	if j.Crawl.Assessment.Standing != "" {
		return nil
	}
	ctx, store := j.Context(), j.Contents().Store
	h := &history{store: store, newest: site}
	assessAndSave := func(crawl *storage.Crawl, site *model.Site) error {
		report, err := h.assess(ctx, Subject{Crawl: crawl, Site: site, Robots: robots})
		if err != nil {
			return err
		}
		crawl.Assessment = report.Assessment
		return SaveGaps(ctx, store, crawl, &report.Gaps)
	}
	var earlier []*storage.Crawl
	for other, err := range h.before(ctx, &j.Crawl) {
		if err != nil {
			return err
		}
		if other.Assessment.Standing != "" {
			break
		}
		earlier = append(earlier, other)
	}
	for _, crawl := range slices.Backward(earlier) {
		if err := assessAndSave(crawl, nil); err != nil {
			return err
		}
		if err := j.Rewrite(*crawl); err != nil {
			return err
		}
	}
	return assessAndSave(&j.Crawl, site)
}

// CatchUp assesses the finished crawls of a site that were stored without an assessment. It does
// nothing where it cannot write, or while the site is being crawled, as that crawl will do it.
func CatchUp(ctx context.Context, store storage.Storage, site string, robots Robots) error {
	lagging := func() (*storage.Crawl, error) {
		newest, err := storeio.Newest(ctx, store, site, func(crawl *storage.Crawl) bool { return crawl.State == storage.CrawlFinished })
		if newest == nil || newest.Assessment.Standing != "" {
			return nil, err
		}
		return newest, nil
	}
	if crawl, err := lagging(); crawl == nil {
		return err
	}
	err := journal.Try(ctx, store, site, func(j *journal.Journal) error {
		crawl, err := lagging()
		if crawl == nil {
			return err
		}
		j.Crawl = *crawl
		if err := Record(j, nil, robots); err != nil {
			return err
		}
		return j.Commit(storage.Batch{})
	})
	if errors.Is(err, storage.ErrLeased) || errors.Is(err, storage.ErrReadOnly) {
		return nil
	}
	return err
}

// Standings returns, by ID, the standings of all of a site's crawls, given newest first. Those that have no
// assessment get one for the purpose, which is not stored.
func Standings(ctx context.Context, store storage.Storage, crawls []storage.Crawl) (map[int64]storage.Standing, error) {
	standings := map[int64]storage.Standing{}
	h := &history{store: store, unsaved: map[int64]*Report{}}
	for _, crawl := range slices.Backward(crawls) {
		if crawl.State == storage.CrawlFinished && crawl.Assessment.Standing == "" {
			report, err := h.assess(ctx, Subject{Crawl: &crawl})
			if err != nil {
				return nil, err
			}
			h.unsaved[crawl.ID] = report
			crawl.Assessment = report.Assessment
		}
		standings[crawl.ID] = Of(&crawl).Standing
	}
	return standings, nil
}

// assess loads the subject's Site if that is nil.
func (h *history) assess(ctx context.Context, subject Subject) (*Report, error) {
	crawl := subject.Crawl
	before, err := h.pastOf(ctx, crawl)
	if err == nil && subject.Site == nil {
		subject.Site, err = h.model(ctx, crawl)
	}
	var report *Report
	if err == nil {
		report, err = assess(ctx, subject, before)
	}
	if err != nil {
		return nil, fmt.Errorf("assessing crawl %d of %s: %w", crawl.ID, crawl.Site, err)
	}
	return report, nil
}

// CheckAcceptable returns why a crawl cannot be accepted as the state of its site, whatever it found, or nil.
func CheckAcceptable(crawl *storage.Crawl) error {
	switch {
	case crawl.State != storage.CrawlFinished:
		return fmt.Errorf("crawl %d is %s, not finished", crawl.ID, crawl.State)
	case slices.Contains(crawl.Incomplete, storage.ReasonCancelled):
		return fmt.Errorf("crawl %d was cancelled", crawl.ID)
	case IsSignedOut(crawl):
		return fmt.Errorf("crawl %d was signed out", crawl.ID)
	case crawl.Counts.OK == 0:
		return fmt.Errorf("crawl %d read no page", crawl.ID)
	}
	return nil
}

// Accept marks the journal's crawl as the state of its site, at the user's request, for the next commit.
func Accept(j *journal.Journal, robots Robots) error {
	ctx, store, crawl := j.Context(), j.Contents().Store, &j.Crawl
	site, err := model.Load(ctx, j.Contents())
	if err != nil {
		return err
	}
	if err := Record(j, site, robots); err != nil {
		return err
	}
	report := Report{Assessment: crawl.Assessment}
	if report.Gaps, err = LoadGaps(ctx, store, crawl); err != nil {
		return err
	}
	blocksOnlyUs, err := Subject{Crawl: crawl, Site: site, Robots: robots}.blocksOnlyUs(ctx)
	if err != nil {
		return err
	}
	report.accept()
	report.Accepted = true
	report.Narrow = IsList(crawl)
	report.explain(crawl, blocksOnlyUs)
	crawl.Assessment = report.Assessment
	return SaveGaps(ctx, store, crawl, &report.Gaps)
}

// GateFailure is the document of a crawl that failed a gate for something that its baseline did not have.
type GateFailure struct {
	Crawl int64 `json:"crawl"`
	// Severity is that of the most lenient gate that it fails.
	Severity string `json:"severity"`
}

const gatePrefix = "sitewalk/gate/"

// GateFailures returns those of a site, by crawl.
func GateFailures(ctx context.Context, store storage.Storage, site string) (map[int64]GateFailure, error) {
	failures := map[int64]GateFailure{}
	for failure, err := range storeio.Values[GateFailure](ctx, store, site, gatePrefix) {
		if err != nil {
			return nil, err
		}
		failures[failure.Crawl] = *failure
	}
	return failures, nil
}

// SetGateFailure records the severity for which a crawl failed, or with "" that it did not.
func SetGateFailure(ctx context.Context, store storage.Storage, crawl *storage.Crawl, severity string) error {
	var failure *GateFailure
	if severity != "" {
		failure = &GateFailure{Crawl: crawl.ID, Severity: severity}
	}
	return storeio.Put(ctx, store, crawl.Site, storeio.CrawlKey("gate", crawl.ID), crawl.ID, failure)
}
