package service

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
)

const (
	// pollInterval is how soon Run notices a due time, or a change that another process made.
	pollInterval    = 2 * time.Second
	recheckInterval = time.Hour
)

// Run crawls sites as they come due, in this process, until ctx ends. It then saves the crawls that are running,
// which the next Run resumes, and returns nil. Failures are logged and tried again. Any number of processes may call
// it on one store, though each reads every site's record every two seconds; package worker does that in one.
func (s *Service) Run(ctx context.Context) error {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() {
		for ctx.Err() == nil {
			s.logFailure(ctx, "rechecking proofs failed", s.RecheckProofs(ctx))
			_ = fetch.Sleep(ctx, recheckInterval) // The loop's condition sees the context end.
		}
	})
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
