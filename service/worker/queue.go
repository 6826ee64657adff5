package worker

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/sitewalk-go/sitewalk/service"
)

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
