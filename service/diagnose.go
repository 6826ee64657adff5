package service

import (
	"context"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Diagnose returns why an idle site's last job or newest crawl read no page, and what to do about it. It returns
// nil if the site is not idle, was read, or failed for a fault of the service's own.
func (s *Service) Diagnose(ctx context.Context, site *Site) (*diagnosis.Diagnosis, error) {
	if site.State() != StateIdle {
		return nil, nil
	}
	crawls, err := s.store.Crawls(ctx, site.Key, math.MaxInt64, 1)
	if err != nil {
		return nil, err
	}
	var found *diagnosis.Diagnosis
	switch last := site.Last; {
	case last != nil && last.Crawl == 0 && (len(crawls) == 0 || !crawls[0].StartedAt.After(last.FinishedAt)):
		found = site.diagnoseRefusal()
	case len(crawls) > 0:
		found, err = diagnosis.Of(ctx, s.store, &crawls[0])
		if found != nil && site.hasMovedOnFrom(&crawls[0], found) {
			askForCrawl(found)
		}
	}
	return found, err
}

// diagnoseRefusal returns why the last job was refused before its crawl began, or nil if it was not.
func (s *Site) diagnoseRefusal() *diagnosis.Diagnosis {
	cause, refused := map[Reason]diagnosis.Cause{
		ReasonOptedOut: diagnosis.OptedOut, ReasonUnverified: diagnosis.Unverified, ReasonForbidden: diagnosis.NotAllowed,
	}[s.Last.Reason]
	if !refused {
		return nil
	}
	found := diagnosis.Refused(cause, s.URL, s.Last.Problem)
	needsProof := s.Settings.Options.Profile == sitewalk.ProfileSiteRead || s.Last.Kind == JobRead
	if cause == diagnosis.Unverified && (!needsProof || !s.NextReadAt.IsZero()) {
		askForCrawl(found)
	}
	return found
}

// hasMovedOnFrom reports whether the site's next crawl would differ from one that failed, in what it failed for.
func (s *Site) hasMovedOnFrom(crawl *storage.Crawl, found *diagnosis.Diagnosis) bool {
	if s.Settings.Options.IgnoreRobots && slices.Contains(found.Steps, diagnosis.StepIgnoreRobots) {
		return true
	}
	fellBack := s.GuessedHTTPS && crawl.StartURL == "http://"+urls.Host(s.URL)+urls.RequestURI(s.URL)
	return crawl.StartURL != s.URL && !fellBack
}

// askForCrawl replaces advice that no longer applies.
func askForCrawl(found *diagnosis.Diagnosis) {
	found.Advice = "The site has not been crawled as it is set up now."
	found.Steps = []diagnosis.Step{diagnosis.StepRetry}
	found.URL = ""
}
