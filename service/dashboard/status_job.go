package dashboard

import (
	"cmp"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/when"
)

// jobStatus tells of a job that is due or has begun.
func jobStatus(s *site, state service.State) status {
	job := cmp.Or(s.Added.Job, &service.Job{})
	label, detail := jobWords(job, state, s.Added.NotBefore)
	if pause := s.Added.Pause(); pause != nil {
		label, detail = pauseWords(*pause, s.Added.URL)
	}
	if job.Problem != "" {
		detail += " The last attempt failed. " + s.explain(job.Reason, job.Problem)
	}
	return status{Label: label, Tone: working, Detail: detail, Busy: true, Cancellable: job.Pass == "" && !job.Cancelled}
}

// pauseWords stay the same while a pause lasts, and from one gap to the next, as a screen reader speaks each change.
func pauseWords(pause sitewalk.Pause, siteURL string) (label, detail string) {
	cause := listing.PauseCause(pause)
	if strings.TrimPrefix(pause.Host, "www.") != urls.BareHost(siteURL) { // The site's other hosts may still be read.
		cause = "on " + pause.Host + ", " + cause
	}
	if pause.Gap > 0 {
		return "Crawling slowly", look.Sentence(cause)
	}
	return "Paused", look.Sentence(cause) + " The crawl goes on at " + when.Clock(pause.Until) + "."
}

// NextRequest returns how long the running crawl has yet to pause, or "".
func (s *site) NextRequest() string {
	if pause := s.Added.Pause(); pause != nil {
		return when.Duration(time.Until(pause.Until))
	}
	return ""
}

func jobWords(job *service.Job, state service.State, notBefore time.Time) (label, detail string) {
	switch {
	case job.Cancelled:
		return "Cancelling", "What it has read is kept and audited."
	case state == service.StateQueued && notBefore.After(time.Now()):
		return "Paused", "It goes on " + when.Relative(notBefore) + "."
	case state == service.StateQueued:
		return "Queued", "Waiting for a free worker."
	case job.Pass != "":
		return "Finishing", cmp.Or(map[service.Pass]string{
			service.PassVitals: "Reading Core Web Vitals.", service.PassFixes: "Checking the open fixes.",
			service.PassIndex: "Indexing the pages for search.", service.PassEmbed: "Embedding the pages.",
			service.PassFacts: "Gathering facts.",
		}[job.Pass], "Auditing the pages.")
	case job.Phase == sitewalk.PhaseAnalyzing:
		return "Finishing", "Working out the link graph."
	case job.Phase == sitewalk.PhaseChecking:
		return "Checking", "The pages are read. Checking " + listing.CheckNames(job.Options.Check) + "."
	case job.Phase == sitewalk.PhaseWaiting:
		return "Waiting", "Another crawl of the site has to end first."
	case job.Phase == sitewalk.PhaseSitemaps:
		return "Crawling", "Reading the sitemaps."
	case job.Kind == service.JobRead:
		return "Crawling", "This is the weekly site read."
	}
	return "Crawling", "Reading the pages."
}
