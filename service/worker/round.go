package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/sitewalk-go/sitewalk/service"
)

const (
	roundQueue = "sitewalk_schedule"
	// roundPeriod is the longest that an unfinished round, whose worker may be dead, holds up the next.
	roundPeriod  = 10 * time.Second
	roundTimeout = 2 * time.Minute
	// batchSize is how many jobs one statement reads, inserts or deletes.
	batchSize = 2000
)

// roundArgs is one round of queueing the sites and the alerts that are due.
type roundArgs struct{}

func (roundArgs) Kind() string { return roundQueue }

func (roundArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{
		Queue: roundQueue, MaxAttempts: 1,
		UniqueOpts: river.UniqueOpts{ByPeriod: roundPeriod, ByState: unfinished()},
	}
}

func round(ctx context.Context, svc schedule, job *river.Job[roundArgs]) error {
	client, err := clientOf(ctx)
	if err != nil {
		return err
	}
	// AttemptedAt is on the same clock as the other jobs' start times, and precedes the call of Due.
	return errors.Join(enqueue(ctx, svc, client, *job.AttemptedAt), enqueueAlerts(ctx, svc, client), sweep(ctx, client))
}

func enqueue(ctx context.Context, svc schedule, client *river.Client[pgx.Tx], now time.Time) error {
	due, err := svc.Due(ctx)
	if err != nil {
		return fmt.Errorf("finding the sites that are due: %w", err)
	}
	if len(due) == 0 {
		return nil
	}
	queued, err := readQueue(ctx, client)
	if err != nil {
		return fmt.Errorf("reading the queue: %w", err)
	}
	for batch := range slices.Chunk(queued.missing(due, now), batchSize) {
		if _, err := client.InsertMany(ctx, batch); err != nil {
			return fmt.Errorf("queueing %d sites: %w", len(batch), err)
		}
	}
	return nil
}

// sweep deletes the rounds and slices that have completed, those that failed an hour ago, and the rounds that
// have gathered behind this one. River would keep the first for a day and the second for a week, and its
// settings for that are the host's.
func sweep(ctx context.Context, client *river.Client[pgx.Tx]) error {
	spent := river.NewJobDeleteManyParams().Kinds(roundQueue, QueueCrawl, alertsQueue).First(batchSize).
		Where("(state = 'completed' OR finalized_at < now() - interval '1 hour' OR state = 'available' AND kind = '" + roundQueue + "')")
	for {
		deleted, err := client.JobDeleteMany(ctx, spent)
		if err != nil {
			return fmt.Errorf("deleting finished jobs: %w", err)
		}
		if len(deleted.Jobs) < batchSize {
			return nil
		}
	}
}

// abandonedAfter is how long a running job may leave its ticket untaken before it is given up
// for dead. Being wrong costs one job that does nothing.
const abandonedAfter = 15 * time.Second

// queue has, for each ticket, the newest crawl job that is unfinished.
type queue map[service.Ticket]queuedJob

type queuedJob struct {
	id int64
	// started is zero unless the job is running.
	started time.Time
}

func readQueue(ctx context.Context, client *river.Client[pgx.Tx]) (queue, error) {
	jobs := queue{}
	params := river.NewJobListParams().Queues(QueueCrawl).Kinds(QueueCrawl).States(unfinished()...).
		OrderBy(river.JobListOrderByID, river.SortOrderAsc).First(batchSize)
	for {
		page, err := client.JobList(ctx, params)
		if err != nil {
			return nil, err
		}
		for _, row := range page.Jobs {
			var args crawlArgs
			if json.Unmarshal(row.EncodedArgs, &args) != nil {
				continue // It stands for no ticket, and River fails it when its turn comes.
			}
			job := queuedJob{id: row.ID}
			if row.State == rivertype.JobStateRunning && row.AttemptedAt != nil {
				job.started = *row.AttemptedAt
			}
			jobs[args.Ticket] = job
		}
		if len(page.Jobs) < batchSize {
			return jobs, nil
		}
		params = params.After(page.LastCursor)
	}
}

// missing returns a job for each ticket that has no live one. Uniqueness alone would keep out
// duplicates, but River rewrites a row for each that it turns away: the whole backlog, every round.
func (q queue) missing(due []service.Ticket, now time.Time) []river.InsertManyParams {
	var jobs []river.InsertManyParams
	for _, ticket := range due {
		job, queued := q[ticket]
		if abandoned := !job.started.IsZero() && now.Sub(job.started) >= abandonedAfter; !queued || abandoned {
			jobs = append(jobs, river.InsertManyParams{Args: crawlArgs{Ticket: ticket, Replaces: job.id}})
		}
	}
	return jobs
}
