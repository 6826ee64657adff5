package dashboard

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestStatusSaysWhatIsHappening(t *testing.T) {
	now, soon := time.Now(), time.Now().Add(time.Hour)
	running := func(job service.Job) service.Site { return service.Site{Job: &job, HeldUntil: soon} }
	for want, test := range map[string]struct {
		site        service.Site
		newest      *storage.Crawl
		cancellable bool
	}{
		"Crawling: Reading the sitemaps.": {site: running(service.Job{Phase: sitewalk.PhaseSitemaps}), cancellable: true},
		"Crawling: This is the weekly":    {site: running(service.Job{Kind: service.JobRead}), cancellable: true},
		"Waiting: Another crawl":          {site: running(service.Job{Phase: sitewalk.PhaseWaiting}), cancellable: true},
		"Finishing: Auditing":             {site: running(service.Job{Pass: service.PassAudit})},
		"Cancelling: What it has read":    {site: running(service.Job{Cancelled: true})},
		"Removing: It will be gone":       {site: service.Site{Removing: true}},
		"Unfinished: It is running":       {newest: &storage.Crawl{State: storage.CrawlInterrupted}},
		"Paused: It goes on in 1 hour. The last attempt failed. Disk full.": {
			site: service.Site{Job: &service.Job{Problem: "disk full"}, NotBefore: soon}, cancellable: true,
		},
		"Problem: The embed pass failed.": {
			site:   service.Site{Last: &service.JobResult{Crawl: 1, FinishedAt: soon, Problem: "the embed pass failed"}},
			newest: &storage.Crawl{StartedAt: now, State: storage.CrawlFinished, Complete: true},
		},
		"Complete:": {
			site:   service.Site{Last: &service.JobResult{FinishedAt: now, Problem: "a failure before the command crawled it"}},
			newest: &storage.Crawl{StartedAt: soon, State: storage.CrawlFinished, Complete: true},
		},
	} {
		got := statusOf(&site{Added: &test.site, Newest: test.newest})
		if !strings.HasPrefix(got.Label+": "+got.Detail, want) || got.Cancellable != test.cancellable {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestACustomerIsToldTheReasonAndNeverTheText(t *testing.T) {
	for reason, want := range map[service.Reason]string{
		service.ReasonOptedOut:   "has opted out",
		service.ReasonUnverified: "verified first",
		service.ReasonForbidden:  "has logged why",
		service.ReasonError:      "has logged why",
	} {
		last := &service.JobResult{Reason: reason, Problem: "the certificate of db.internal is not verified"}
		got := statusOf(&site{Added: &service.Site{Last: last}, scoped: true})
		if !strings.Contains(got.Detail, want) || strings.Contains(got.Detail, "db.internal") {
			t.Errorf("%s: got %q, want %q", reason, got.Detail, want)
		}
	}
}

func TestTheNextTryIsShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, testsite.Routes{"/": testsite.Status(502)}, Config{}).add(shop, service.Settings{CadenceDays: 7}).work()
		for range 2 {
			time.Sleep(time.Until(f.site(shop).NextTry()))
			f.work()
		}
		f.page("").says("Failed", "in 4 minutes").lacks("in 7 days")
		f.page(address("site", shop)).says("Failed", "the next try is in 4 minutes", "on its schedule is in 7 days", "Crawl now")
	})
}
