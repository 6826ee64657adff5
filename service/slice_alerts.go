package service

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/service/internal/news"
	"github.com/sitewalk-go/sitewalk/service/internal/outbox"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// newNews returns the job's news with nothing in it yet, or nil if the job raises no alert. A weekly site read raises
// none beside regular crawls of another profile, as it would say again what those have said.
func (s *slice) newNews() *news.News {
	settings, job := s.site.Settings, s.progress()
	besideCrawls := job.Kind == JobRead && settings.CadenceDays > 0 && settings.Options.Profile != sitewalk.ProfileSiteRead
	if s.courier == nil || besideCrawls {
		return nil
	}
	found := &news.News{Site: s.site.Key, URL: s.site.URL, Crawl: job.Crawl, Wanted: settings.Alerts}
	if found.Wanted == nil {
		found.Wanted = alert.Kinds()
	}
	return found
}

// auditSinceExamined audits a crawl against the last one whose news was told, if a crawl made outside the service has become
// its baseline since. Otherwise it returns nil. It has to come before the passes, whose audit is the one to stay in the store.
func (s *slice) auditSinceExamined(ctx context.Context, crawl *archive.Crawl) (*audit.Result, error) {
	if s.newNews() == nil {
		return nil, nil
	}
	examined, err := outbox.LastExamined(ctx, s.store, s.site.Key)
	if err != nil || examined == 0 {
		return nil, err
	}
	usual, err := assess.Baseline(ctx, s.store, &crawl.Crawl, assess.Any)
	if usual == nil || usual.ID <= examined {
		return nil, err
	}
	baseline, err := assess.Baseline(ctx, s.store, &crawl.Crawl, func(other *storage.Crawl) bool { return other.ID <= examined })
	if baseline == nil {
		return nil, err
	}
	passes, err := s.pipeline.Run(ctx, crawl, PipelineOptions{Passes: []Pass{PassAudit}, Baseline: baseline.ID})
	return passes.Audit, err
}

// alertOfFailure raises the alert of a job that ends without its passes. The problem is nil if it was cancelled.
func (s *slice) alertOfFailure(ctx context.Context, problem error) error {
	found := s.newNews()
	if found == nil || problem == nil {
		return nil
	}
	found.Trouble = failure(problem)
	return s.raise(ctx, found)
}

// alertOfCrawl raises the alert of a crawl whose passes have run. If it cannot tell what is new, it returns an error
// while the passes have attempts left, and after that says so in the alert.
func (s *slice) alertOfCrawl(ctx context.Context, crawl *archive.Crawl, crawlErr error, passes PipelineResult) error {
	found := s.newNews()
	switch {
	case found == nil, crawlErr == nil && wasCancelled(crawl) && (crawl.Counts.OK == 0 || assess.IsSuspect(&crawl.Crawl)):
		return nil
	case crawlErr != nil:
		found.Trouble = failure(crawlErr)
	case assess.IsSuspect(&crawl.Crawl):
		found.Trouble = &alert.Reason{Kind: alert.Suspect, Summary: "the crawl cannot be believed", Detail: crawl.Assessment.Reason}
	case crawl.Counts.OK == 0:
		found.Trouble = &alert.Reason{
			Kind: alert.Failed, Summary: "no page could be read", Code: string(ReasonStartFailed), Detail: crawl.Assessment.Reason,
		}
	default:
		if err := s.examine(ctx, found, crawl, passes); err != nil {
			err = reasonedError{err, ReasonPassFailed}
			if s.hasPassAttemptsLeft(ctx) {
				return err
			}
			found.Trouble = failure(err)
		}
	}
	if err := s.explain(ctx, found.Trouble, crawl); err != nil {
		return err
	}
	return s.raise(ctx, found)
}

// explain gives a trouble, which may be nil, the diagnosis of a crawl whose start page failed.
func (s *slice) explain(ctx context.Context, trouble *alert.Reason, crawl *archive.Crawl) error {
	if trouble == nil || trouble.Code != string(ReasonStartFailed) {
		return nil
	}
	found, err := diagnosis.Of(ctx, s.store, &crawl.Crawl)
	if found != nil {
		trouble.Detail = found.Problem + ". " + found.Advice
	}
	return err
}

// examine adds what is new in a crawl that can be believed, as far as its passes show that.
func (s *slice) examine(ctx context.Context, found *news.News, crawl *archive.Crawl, passes PipelineResult) error {
	var fixErr error
	if passes.Audit != nil {
		found.Baseline = passes.Audit.Baseline
		found.AddErrors(passes.Audit)
		fixErr = found.AddFixes(ctx, s.store, passes.Fixes, passes.Audit)
	}
	err := cmp.Or(passes.Failed[PassAudit], passes.Failed[PassFixes], fixErr, found.AddLostPages(ctx, s.store, crawl))
	if err != nil {
		return fmt.Errorf("finding what to alert of: %w", err)
	}
	found.Believed = true
	found.Sound = assess.IsSound(&crawl.Crawl)
	return nil
}

// raise stores the job's alert, if it has one. That comes before the job ends and the ID is the job's, so a worker that
// dies on either side of the write leaves one alert.
func (s *slice) raise(ctx context.Context, found *news.News) error {
	if _, err := s.save(ctx, func(*Site) {}); err != nil { // A site that was removed must get no new documents.
		return err
	}
	job := s.progress()
	id := storeio.HashedKey("alert_", fmt.Sprintf("%s %s %d %d", s.site.Key, job.Kind, job.StartedAt.UnixMilli(), job.Crawl))
	if err := outbox.Raise(ctx, s.store, s.site.Key, id, found.Compose); err != nil {
		return fmt.Errorf("storing the alert: %w", err)
	}
	return nil
}

// failure words a job's problem for an alert. Only the site's own doing is quoted, as any other may name a database or a file.
func failure(problem error) *alert.Reason {
	reason := &alert.Reason{Kind: alert.Failed, Code: string(reasonOf(problem))}
	switch reasonOf(problem) {
	case ReasonStartFailed:
		reason.Summary = "the start page did not load"
		reason.Detail = describe(problem)
	case ReasonOptedOut, ReasonUnverified, ReasonForbidden:
		reason.Summary = "the crawl was not allowed"
	case ReasonPassFailed:
		reason.Summary = "the crawl could not be audited or compared"
	default:
		reason.Summary = "the crawl failed"
	}
	return reason
}
