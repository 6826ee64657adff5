package service

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/verify"
)

// Ticket is the right to work on a site once. It is plain data, for a job queue. When a worker takes the site its
// Turn goes up, so a ticket that is delivered twice or late does nothing.
type Ticket struct {
	Site string `json:"site"`
	Turn int64  `json:"turn"`
}

// Due returns a ticket for each site that has work to do and nobody on it, longest waiting first. That includes
// sites whose worker has died. It also starts and stops the weekly site reads, as the proofs and the opt-out list
// now stand. The first call reads every site's record, as does one every ten minutes; the others read only those that
// are due, running or changed. Call it every few seconds. A record that is damaged is logged and passed over.
func (s *Service) Due(ctx context.Context) ([]Ticket, error) {
	type waiting struct {
		Ticket
		since time.Time
	}
	var queue []waiting
	damaged, err := s.agenda.review(ctx, func(site *Site) {
		if since := site.readyAt(); reached(since, time.Now()) {
			queue = append(queue, waiting{Ticket{Site: site.Key, Turn: site.Turn}, since})
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(queue, func(a, b waiting) int { return a.since.Compare(b.since) })
	tickets := make([]Ticket, len(queue))
	stats := queueStats{at: time.Now(), waiting: len(queue), damaged: len(damaged)}
	for i, entry := range queue {
		tickets[i] = entry.Ticket
		stats.age = max(stats.age, stats.at.Sub(entry.since))
	}
	s.logDamage(ctx, damaged)
	s.metrics.queueStats.Store(&stats)
	return tickets, nil
}

// readyAt returns since when, or from when, a worker may take the site. Zero is never.
func (s *Site) readyAt() time.Time {
	at := s.Next(s.firstDue())
	switch {
	case s.Removing:
		at = s.AddedAt
	case s.Job != nil:
		at = s.Job.StartedAt
	case at.IsZero():
		return at
	}
	return latest(at, s.HeldUntil, s.NotBefore)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// earliest returns the sooner of two due times, of which zero is never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || reached(b, a) {
		return b
	}
	return a
}

// firstDue returns the kind of the next job. A crawl that is due goes before a read, as someone may be waiting for it.
func (s *Site) firstDue() JobKind {
	crawl, read := s.Next(JobCrawl), s.Next(JobRead)
	if read.IsZero() || reached(crawl, time.Now()) || reached(crawl, read) {
		return JobCrawl
	}
	return JobRead
}

// Next returns when a job of a kind is next due, by the schedule or as a retry. Zero is never.
func (s *Site) Next(kind JobKind) time.Time {
	return earliest(*s.times(kind).next, s.times(kind).retry.At)
}

// timetable points at a site's times for one kind of job.
type timetable struct {
	next, last *time.Time
	retry      *Retry
}

func (s *Site) times(kind JobKind) timetable {
	if kind == JobRead {
		return timetable{&s.NextReadAt, &s.LastReadAt, &s.ReadRetry}
	}
	return timetable{&s.NextCrawlAt, &s.LastCrawlAt, &s.CrawlRetry}
}

// scheduleNext schedules the next job of a kind, counting from a time, so one makes up for any that were missed.
// A site without reads gets none.
func (s *Site) scheduleNext(kind JobKind, from time.Time) {
	if kind == JobCrawl {
		s.NextCrawlAt = s.Settings.after(from)
	} else if !s.NextReadAt.IsZero() {
		s.NextReadAt = from.Add(verify.ReadInterval)
	}
}

// begin gives the site a job, which takes the place of what was due. A retry leaves the schedule as it is.
func (s *Site) begin(job *Job) {
	s.Job = job
	if !reached(*s.times(job.Kind).next, job.StartedAt) {
		job.Retry = s.times(job.Kind).retry.Number
	}
	served := []JobKind{job.Kind}
	if job.Kind == JobCrawl {
		s.LastCrawlAt = job.StartedAt // LastReadAt waits for its crawl, as a read may be refused.
		if job.isRead() {
			served = append(served, JobRead)
		}
	}
	for _, kind := range served {
		*s.times(kind).retry = Retry{}
		if job.Retry == 0 || kind != job.Kind {
			s.scheduleNext(kind, job.StartedAt)
		}
	}
}

const (
	// pollInterval is how soon Run notices a due time, or a change that another process made.
	pollInterval    = 2 * time.Second
	recheckInterval = time.Hour
)

// Run crawls sites as they come due and delivers their alerts, in this process, until ctx ends. It then saves the crawls
// that are running, which the next Run resumes, and returns nil. Failures are logged and tried again. Any number of
// processes may call it on one store. As it returns, it calls StopEmbedding on [Service.Inventory].
func (s *Service) Run(ctx context.Context) error {
	defer s.inventory.StopEmbedding()
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() {
		for ctx.Err() == nil {
			s.logFailure(ctx, "rechecking proofs failed", s.RecheckProofs(ctx))
			_ = fetch.Sleep(ctx, recheckInterval) // The loop's condition sees the context end.
		}
	})
	group.Go(func() { s.runAlerts(ctx) })
	var queue []Ticket
	running, ended := map[string]bool{}, make(chan string, s.config.Concurrency)
	ticks := time.Tick(pollInterval)
	for s.wake(); ; {
		select {
		case <-ctx.Done():
			return nil
		case site := <-ended:
			delete(running, site)
		case <-ticks:
			s.wake()
		case <-s.changed:
			var err error
			queue, err = s.Due(ctx)
			s.logFailure(ctx, "finding the sites that are due failed", err)
		}
		for ; len(queue) > 0 && len(running) < s.config.Concurrency; queue = queue[1:] {
			if ticket := queue[0]; !running[ticket.Site] {
				running[ticket.Site] = true
				group.Go(func() {
					next, err := s.Work(ctx, ticket)
					s.logFailure(ctx, "working on a site failed", err, slog.String("site", ticket.Site))
					if ended <- ticket.Site; next != nil {
						s.wake() // It takes its place behind the sites that are waiting.
					}
				})
			}
		}
	}
}

func (s *Service) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Service) logFailure(ctx context.Context, message string, err error, attrs ...slog.Attr) {
	if err != nil && ctx.Err() == nil {
		s.config.Logger.LogAttrs(ctx, slog.LevelError, message, append(attrs, slog.Any("error", err))...)
	}
}
