package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/sitewalk-go/sitewalk/service"
)

// jobWorker works on one kind of job. Its timeout is finite because River never rescues a job that has none.
type jobWorker[Args river.JobArgs] struct {
	river.WorkerDefaults[Args]
	svc     schedule
	work    func(context.Context, schedule, *river.Job[Args]) error
	timeout time.Duration
}

func (w *jobWorker[Args]) Timeout(*river.Job[Args]) time.Duration { return w.timeout }

func (w *jobWorker[Args]) Work(ctx context.Context, job *river.Job[Args]) error {
	return w.work(ctx, w.svc, job)
}

// unfinished are the states in which a job keeps out its duplicates. River's default adds
// "completed", which would keep out for a day a ticket that a worker had to pass over.
func unfinished() []rivertype.JobState {
	return []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
		rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}
}

// crawlArgs is one slice of a site's crawl.
type crawlArgs struct {
	service.Ticket
	// Replaces is the ID of a job that is stuck with the same ticket. It makes this one no duplicate.
	Replaces int64 `json:"replaces,omitempty"`
}

func (crawlArgs) Kind() string { return QueueCrawl }

// InsertOpts allows one attempt, since the service offers a site again after its own backoff.
func (crawlArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{
		Queue: QueueCrawl, MaxAttempts: 1,
		UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unfinished()},
	}
}

func crawl(ctx context.Context, svc schedule, job *river.Job[crawlArgs]) error {
	client, err := clientOf(ctx)
	if err != nil {
		return err
	}
	next, err := svc.Work(ctx, job.Args.Ticket)
	switch {
	case errors.Is(ctx.Err(), context.Canceled) && (errors.Is(err, context.Canceled) || errors.Is(err, context.Cause(ctx))):
		return nil // The crawl is saved, and its site is due again.
	case next == nil || ctx.Err() != nil:
		return err
	}
	// The next round would queue it too, but an idle worker need not wait for that.
	if _, err := client.Insert(ctx, crawlArgs{Ticket: *next}, nil); err != nil {
		return fmt.Errorf("queueing the next slice: %w", err)
	}
	return nil
}

func clientOf(ctx context.Context) (*river.Client[pgx.Tx], error) {
	client, err := river.ClientFromContextSafely[pgx.Tx](ctx)
	if err != nil {
		return nil, fmt.Errorf("sitewalk's jobs need a River client on the pgx driver: %w", err)
	}
	return client, nil
}

const (
	proofsQueue  = "sitewalk_proofs"
	proofsPeriod = time.Hour
	// proofsOffered is how often a check is offered to the queue, which takes one in each period. A timer of a whole
	// period would start over with each leader, and would not make up for a check that failed.
	proofsOffered = 5 * time.Minute
)

// proofsArgs is one check of the proofs of ownership.
type proofsArgs struct{}

func (proofsArgs) Kind() string { return proofsQueue }

// InsertOpts counts a completed job as a duplicate, unlike the other kinds, and a failed one as none.
func (proofsArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: proofsQueue, MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByPeriod: proofsPeriod}}
}
