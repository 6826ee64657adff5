package dashboard

import (
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// checkProgress sums up a job's checks.
type checkProgress struct{ Alive, Dead, Unknown, Unasked int }

func (p *checkProgress) Done() int { return p.Alive + p.Dead + p.Unknown }

func (p *checkProgress) Total() int { return p.Done() + p.Unasked }

// Checking returns how far the job's checks have got, or nil unless it is at them.
func (s *site) Checking() *checkProgress {
	job := s.Added.Job
	if job.Phase != sitewalk.PhaseChecking {
		return nil
	}
	sum := &checkProgress{}
	for _, check := range job.Checks {
		sum.Alive += check.Alive
		sum.Dead += check.Dead
		sum.Unknown += check.Unknown
		sum.Unasked += check.Unasked
	}
	return sum
}

// describeChecks gives the counts of a crawl's checks, and says what went unchecked.
func describeChecks(crawl *storage.Crawl) string {
	var sentences []string
	for _, check := range crawl.Checks {
		sentences = append(sentences, look.Sentence(listing.CheckName(check.Check)+": "+listing.CheckCounts(check)))
		if shortfall := checkShortfall(check); shortfall != "" {
			sentences = append(sentences, look.Sentence(shortfall))
		}
	}
	if unchecked := listing.Unchecked(crawl); len(unchecked) > 0 {
		advice := "the settings say what the next crawl checks"
		if storeio.IsMinimal(crawl) {
			advice = "a site read never requests them"
		}
		sentences = append(sentences, look.Sentence(listing.CheckNames(unchecked)+" were not checked; "+advice))
	}
	return strings.Join(sentences, " ")
}

// checkShortfall is [listing.CheckShortfall] without the command's flags.
func checkShortfall(check storage.CheckSummary) string {
	shortfall, _, _ := strings.Cut(listing.CheckShortfall(check), " (--")
	return shortfall
}
