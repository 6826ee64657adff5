package service

import (
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Settings are what a site's owner chooses. The zero value is an audit on demand.
type Settings struct {
	// Options shape its crawls: the profile, the most pages, the checks of assets and outside links, and so on.
	// UserAgent and AllowPrivate are the service's to set, and must be zero, as must Hosts. Default: the audit profile.
	Options sitewalk.Options `json:"options,omitzero"`
	// CadenceDays is the time from the start of one crawl to the next, up to 3,650. Default: 0, with
	// which the site is crawled when it is added and then only on request.
	CadenceDays int `json:"cadence_days"`
	// Alerts are the kinds that [Config.OnAlert] is told of; an empty list that is not nil is none. Default: all.
	Alerts []alert.Kind `json:"alerts,omitzero"`
}

const maxCadenceDays = 3650

// after returns when the crawl after one that started at some time is due, or zero for never.
func (s *Settings) after(started time.Time) time.Time {
	if s.CadenceDays == 0 {
		return time.Time{}
	}
	return started.Add(time.Duration(s.CadenceDays) * 24 * time.Hour)
}

// Site is a site that the service keeps fresh.
type Site struct {
	// Key is what its crawls, proofs and fixes are stored under.
	Key string `json:"site"`
	// URL is where its crawls start. GuessedHTTPS is true if it was given without a scheme, and so
	// stands for http too if nothing listens for https.
	URL          string `json:"url"`
	GuessedHTTPS bool   `json:"guessed_https,omitempty"`
	// FirstURL is the address that it had before [Service.SetURL] first took it to another host, if that has happened.
	FirstURL string `json:"first_url,omitempty"`
	// Private is true if it may be on a private address; see [Config.AllowPrivateSites].
	Private  bool      `json:"private,omitempty"`
	Settings Settings  `json:"settings"`
	AddedAt  time.Time `json:"added_at"`
	// Adopted is true if it is here only because its key was verified, until [Service.Add] or
	// [Service.Configure] gives it settings.
	Adopted bool `json:"adopted,omitempty"`

	// NextCrawlAt is when its next crawl is due, and NextReadAt its next site read. Zero is never. A site has a
	// NextReadAt while it is verified and has not opted out.
	NextCrawlAt time.Time `json:"next_crawl_at,omitzero"`
	NextReadAt  time.Time `json:"next_read_at,omitzero"`
	// CrawlRetry and ReadRetry come before those times, after an outage. [Site.Next] gives the sooner.
	CrawlRetry Retry `json:"crawl_retry,omitzero"`
	ReadRetry  Retry `json:"read_retry,omitzero"`
	// LastCrawlAt and LastReadAt are when the latest of each began, or was cancelled before it could. A read that
	// was refused before its first request does not count.
	LastCrawlAt time.Time `json:"last_crawl_at,omitzero"`
	LastReadAt  time.Time `json:"last_read_at,omitzero"`

	// Job is the work that has begun and not ended, and Last the result of the work before.
	Job  *Job       `json:"job,omitempty"`
	Last *JobResult `json:"last,omitempty"`
	// Turn counts the times that a worker has taken the site; see [Ticket].
	Turn int64 `json:"turn"`
	// HeldUntil is when the worker that has the site is taken for dead, unless it is heard from again.
	HeldUntil time.Time `json:"held_until,omitzero"`
	// NotBefore puts the next slice off: after a failure, a refusal, or while another site has its host.
	NotBefore time.Time `json:"not_before,omitzero"`
	// Removing is true once [Service.Remove] has begun.
	Removing bool `json:"removing,omitempty"`
	// Damage is why the site's record cannot be read, if so. Only its Key is then known, not even its URL, and it is not crawled.
	// [Service.Add] gives it a new record and keeps its crawls, and [Service.Remove] removes it.
	Damage string `json:"damage,omitempty"`
	// Revision tells by which release's defaults its Settings were stored.
	Revision int `json:"revision,omitempty"`
}

// siteRevision is the present [Site.Revision].
const siteRevision = 1

// upgrade gives whole text to a site whose settings are a profile's options from when those had a limit.
func (s *Site) upgrade() {
	if s.Revision < 1 && s.Settings.Options.MaxTextBytes == storeio.FormerTextLimit {
		s.Settings.Options.MaxTextBytes = 0
	}
	s.Revision = max(s.Revision, siteRevision)
}

// State is what is happening to a site.
type State string

// The states.
const (
	StateIdle     State = "idle"
	StateQueued   State = "queued" // it is due, or between two slices, and waits for a worker
	StateRunning  State = "running"
	StateRemoving State = "removing" // [Service.Remove] has begun
	StateDamaged  State = "damaged"  // see [Site.Damage]
)

// State returns the site's state at this moment.
func (s *Site) State() State {
	now := time.Now()
	switch {
	case s.Removing:
		return StateRemoving
	case s.Damage != "":
		return StateDamaged
	case s.HeldUntil.After(now):
		return StateRunning
	case s.Job != nil || reached(s.Next(JobCrawl), now) || reached(s.Next(JobRead), now):
		return StateQueued
	default:
		return StateIdle
	}
}

// Pause returns why the site's crawl is making no requests at this moment, or nil.
func (s *Site) Pause() *sitewalk.Pause {
	job := s.Job
	if job == nil || job.Cancelled || job.Pass != "" || job.Phase == sitewalk.PhaseAnalyzing {
		return nil
	}
	// One gap follows another, and word of the next takes a heartbeat or two.
	if time.Since(job.Pause.Until) >= min(job.Pause.Gap, 2*heartbeat) {
		return nil
	}
	return &job.Pause
}

func reached(due, now time.Time) bool { return !due.IsZero() && !due.After(now) }

// JobKind is why a site is crawled.
type JobKind string

// The kinds of job.
const (
	JobCrawl JobKind = "crawl" // with the site's settings
	JobRead  JobKind = "read"  // the weekly read of a verified site
)

// Job is one crawl and the passes that follow it. Its progress is stored about once a second.
type Job struct {
	Kind      JobKind   `json:"kind"`
	StartedAt time.Time `json:"started_at"`
	// Retry is the [Retry.Number] of a job that repeats one which an outage ended, and otherwise 0.
	Retry int `json:"retry,omitempty"`
	// Options are those that it began with, under the page cap. Later settings are for the next job.
	Options sitewalk.Options `json:"options,omitzero"`
	// Crawl is the crawl's ID, once it has one.
	Crawl int64 `json:"crawl,omitempty"`

	// Phase is what the crawl is doing, until Pass says what follows it. The rest is as in [sitewalk.Progress].
	Phase     sitewalk.Phase `json:"phase,omitempty"`
	Pass      Pass           `json:"pass,omitempty"`
	Counts    storage.Counts `json:"counts"`
	Remaining int            `json:"remaining"`
	// Pause is the latest in its requests, and may be over; see [Site.Pause].
	Pause sitewalk.Pause `json:"pause,omitzero"`
	// Checks is how far the checks of assets and outside links have got, once they have begun.
	Checks []storage.CheckSummary `json:"checks,omitempty"`
	// UtilityPages is how many of the OK pages are utility pages. That is known once there is a Pass.
	UtilityPages int `json:"utility_pages,omitempty"`

	Cancelled bool `json:"cancelled,omitempty"`
	// Failures counts the slices that have failed or died since it last read a page or checked a URL. Reason is why the
	// latest did, and Problem says it in words, which may change.
	Failures int    `json:"failures,omitempty"`
	Reason   Reason `json:"reason,omitempty"`
	Problem  string `json:"problem,omitempty"`
}

func (j *Job) isRead() bool { return j.Options.Profile == sitewalk.ProfileSiteRead }

// JobResult is how a job ended.
type JobResult struct {
	Kind JobKind `json:"kind"`
	// Crawl is the crawl's ID, or 0 if none began.
	Crawl      int64          `json:"crawl,omitempty"`
	StartedAt  time.Time      `json:"started_at"`
	FinishedAt time.Time      `json:"finished_at"`
	Counts     storage.Counts `json:"counts"`
	// UtilityPages is how many of the OK pages are utility pages.
	UtilityPages int  `json:"utility_pages,omitempty"`
	Cancelled    bool `json:"cancelled,omitempty"`
	// Reason is why the site could not be crawled or a pass failed, and Problem says it in words, which may
	// change. Both are empty if all went well.
	Reason  Reason `json:"reason,omitempty"`
	Problem string `json:"problem,omitempty"`
}
