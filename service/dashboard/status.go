package dashboard

import (
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// working is the tone of whatever is under way.
const working look.Tone = "working"

// status is the state of a site or a crawl, in words.
type status struct {
	Label  string
	Tone   look.Tone
	Detail string
	// Busy is true while it will change by itself.
	Busy, Cancellable bool
	// RetryAt is when a job that failed is tried again, if it will be.
	RetryAt time.Time
}

func newStatus(label string, tone look.Tone, detail string) status {
	return status{Label: label, Tone: tone, Detail: detail}
}

// Live reports whether a page that shows the status should look for news often.
func (s status) Live() bool {
	return s.Busy || !s.RetryAt.IsZero() && time.Until(s.RetryAt) < 5*time.Minute
}

func statusOf(s *site) status {
	if s.Added == nil {
		return newStatus("Not added", look.Off, "It was crawled outside this service. Add it to crawl it from here and on a schedule.")
	}
	switch state := s.Added.State(); state {
	case service.StateRemoving:
		return status{Label: "Removing", Tone: working, Busy: true, Detail: "It will be gone as soon as its crawl has stopped."}
	case service.StateIdle:
		idle := idleStatus(s)
		idle.RetryAt = s.Added.NextTry()
		return idle
	default:
		return jobStatus(s, state)
	}
}

// idleStatus tells of the last job or the newest crawl, whichever says more.
func idleStatus(s *site) status {
	last, newest := s.Added.Last, s.Newest
	if last == nil || newest != nil && newest.StartedAt.After(last.FinishedAt) {
		last = &service.JobResult{}
	}
	switch {
	case last.Crawl == 0 && last.Cancelled:
		return newStatus("Cancelled", look.Off, "The last crawl was cancelled before it began.")
	case last.Crawl == 0 && last.Problem != "":
		return newStatus("Failed", look.Error, s.explain(last.Reason, last.Problem))
	case newest == nil:
		return status{Label: "Not crawled", Tone: look.Off}
	case last.Problem != "" && newest.State != storage.CrawlFailed:
		return newStatus("Problem", look.Warning, s.explain(last.Reason, last.Problem))
	}
	return crawlStatus(newest)
}

func crawlStatus(crawl *storage.Crawl) status {
	switch {
	case crawl.State == storage.CrawlFailed:
		return newStatus("Failed", look.Error, "The start page did not load.")
	case !crawl.State.Ended():
		return newStatus("Unfinished", look.Unknown, "It is running elsewhere, or was interrupted.")
	case slices.Contains(crawl.Incomplete, storage.ReasonCancelled):
		return newStatus("Cancelled", look.Off, "It stopped after "+listing.PagesRead(crawl)+", and kept what it had read.")
	case assess.IsSuspect(crawl):
		return newStatus("Suspect", look.Error, "It is not taken for the site, as "+look.Quote(crawl.Assessment.Reason)+".")
	case !crawl.Complete:
		return newStatus("Incomplete", look.Warning, look.Sentence(textutil.List(assess.ShortfallsOf(crawl))))
	case crawl.Assessment.Missed != "":
		return newStatus("Incomplete", look.Warning, quotedSentence(crawl.Assessment.Missed))
	}
	return status{Label: "Complete", Tone: look.Good}
}

// markUnreadable notes any error in reading a site's crawls, so that it can still be listed, set up and removed.
func (v *visit) markUnreadable(s *site, err error) {
	if err == nil {
		return
	}
	if v.ctx.Err() == nil {
		v.config.Logger.ErrorContext(v.ctx, "reading a site's crawls failed", "site", s.Key, "error", err)
	}
	s.Unreadable = true
	if s.Damaged {
		return
	}
	s.Status.Label = "Unreadable"
	s.Status.Tone = look.Error
	s.Status.Detail = "What is stored of its crawls could not be read" + s.cause(err.Error()) + "."
}

// outcomeOf puts in words what became of a URL.
func (s *site) outcomeOf(page *storage.Page) status {
	described := map[storage.Outcome]status{
		storage.OutcomeOK:         {Label: "Read", Tone: look.Good},
		storage.OutcomeRedirect:   {Label: "Redirects", Tone: look.Notice},
		storage.OutcomeNotHTML:    {Label: "Not HTML", Tone: look.Off},
		storage.OutcomeBroken:     {Label: "Broken", Tone: look.Error},
		storage.OutcomeDisallowed: {Label: "Disallowed", Tone: look.Off},
		storage.OutcomeRefused:    {Label: "Refused", Tone: look.Warning},
		storage.OutcomeTooLarge:   {Label: "Too large", Tone: look.Warning},
		storage.OutcomeSkipped:    {Label: "Not requested", Tone: look.Off},
	}[page.Outcome]
	if page.NeedsLogin() {
		described = status{Label: "Needs a login", Tone: look.Off}
	}
	described.Detail = s.describeFailure(page.Reason, page.Detail)
	if answer := statusInWords(page.Status); !strings.Contains(described.Detail, answer) {
		described.Detail = strings.TrimSpace(answer + ". " + described.Detail)
	}
	return described
}

// statusInWords writes a status as "HTTP 404 Not Found", and 0 as nothing.
func statusInWords(status int) string {
	if status == 0 {
		return ""
	}
	return fetch.StatusLine(status)
}
