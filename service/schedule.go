package service

import (
	"context"
	"slices"
	"time"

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
// now stand. It reads every site's record, so call it every few seconds and no more often.
func (s *Service) Due(ctx context.Context) ([]Ticket, error) {
	reads, err := s.planReads(ctx)
	if err != nil {
		return nil, err
	}
	type waiting struct {
		Ticket
		since time.Time
	}
	var queue []waiting
	enqueue := func(site *Site) {
		if since := site.readyAt(); reached(since, time.Now()) {
			queue = append(queue, waiting{Ticket{Site: site.Key, Turn: site.Turn}, since})
		}
	}
	for site, err := range s.Sites(ctx, "") {
		if err != nil {
			return nil, err
		}
		enqueue(reads.apply(ctx, site))
	}
	for _, site := range reads.adopt(ctx) {
		enqueue(site)
	}
	slices.SortStableFunc(queue, func(a, b waiting) int { return a.since.Compare(b.since) })
	tickets, oldest := make([]Ticket, len(queue)), time.Now()
	for i, entry := range slices.Backward(queue) {
		tickets[i], oldest = entry.Ticket, entry.since
	}
	s.metrics.surveyed(len(tickets), oldest)
	return tickets, nil
}

// readyAt returns since when, or from when, a worker may take the site. Zero is never.
func (s *Site) readyAt() time.Time {
	at := s.next(s.firstDue())
	switch {
	case s.Removing:
		at = s.AddedAt
	case s.Job != nil:
		at = s.Job.StartedAt
	case at.IsZero():
		return at
	}
	return slices.MaxFunc([]time.Time{at, s.HeldUntil, s.NotBefore}, time.Time.Compare)
}

// firstDue returns the kind of the next job. A crawl that is due goes before a read, as someone may be waiting for it.
func (s *Site) firstDue() JobKind {
	if s.NextReadAt.IsZero() || reached(s.NextCrawlAt, time.Now()) || reached(s.NextCrawlAt, s.NextReadAt) {
		return JobCrawl
	}
	return JobRead
}

func (s *Site) next(kind JobKind) time.Time {
	if kind == JobRead {
		return s.NextReadAt
	}
	return s.NextCrawlAt
}

// advance moves a due time on, for a job that starts now. However many were missed, one makes up for them.
func (s *Site) advance(kind JobKind, now time.Time) {
	if kind == JobCrawl {
		s.LastCrawlAt, s.NextCrawlAt = now, s.Settings.after(now)
		return
	}
	s.LastReadAt = now
	s.putOffRead(now)
}

// putOffRead moves the next site read on, if the site has any.
func (s *Site) putOffRead(from time.Time) {
	if !s.NextReadAt.IsZero() {
		s.NextReadAt = from.Add(verify.ReadInterval)
	}
}
