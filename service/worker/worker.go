// Package worker runs a service's crawls on River, a job queue in PostgreSQL, so that any number
// of processes share them. [Run] is a worker by itself, and [Register] adds one to a River client
// of your own.
//
// The store says what is due and who has which site. Jobs only tell workers where to look, so one
// that is lost, repeated or stuck neither skips a crawl nor doubles it.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
)

// QueueCrawl is the name of the queue, and the kind, of the jobs that crawl. Pause it to begin no more
// slices. The jobs that schedule, deliver alerts and recheck proofs have queues of their own, so that they wait for no crawl.
const QueueCrawl = "sitewalk_crawl"

// schedule is what workers call of a [service.Service].
type schedule interface {
	Due(ctx context.Context) ([]service.Ticket, error)
	Work(ctx context.Context, ticket service.Ticket) (next *service.Ticket, err error)
	RecheckProofs(ctx context.Context) error
	AlertsDue(ctx context.Context) (bool, error)
	DeliverAlerts(ctx context.Context) error
}

// Config sets up a worker. Every field is optional.
type Config struct {
	// Concurrency is how many sites this process crawls at once. Default: 8.
	Concurrency int
	// Interval is how often to look for sites that are due, and so the longest that a new one
	// waits for an idle worker. Default: 5 s.
	Interval time.Duration
	// Timeout interrupts a job that hangs, and is the age at which River may clear away the job of
	// a killed worker. Keep it far above the service's Slice: the link graph and the passes
	// start over if they are interrupted. Default: 6 h.
	Timeout time.Duration

	// Schema is where [Run] keeps River's tables. Do not name that of another River application: the
	// leader runs no periodic jobs but its own, and discards stuck jobs of kinds that it does not know.
	// Default: "sitewalk_river".
	Schema string
	// Logger gets, under [Run], the jobs that failed and River's warnings. Default: no logging.
	Logger *slog.Logger
}

func (c Config) resolve() (Config, error) {
	c.Concurrency = cmp.Or(c.Concurrency, 8)
	c.Interval = cmp.Or(c.Interval, 5*time.Second)
	c.Timeout = cmp.Or(c.Timeout, 6*time.Hour)
	c.Schema = cmp.Or(c.Schema, "sitewalk_river")
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	switch {
	case c.Concurrency < 0 || c.Concurrency > river.QueueNumWorkersMax:
		return c, fmt.Errorf("%w concurrency: %d is not from 1 to %d", sitewalk.ErrInvalid, c.Concurrency, river.QueueNumWorkersMax)
	case c.Interval < 0:
		return c, fmt.Errorf("%w interval: %s is negative", sitewalk.ErrInvalid, c.Interval)
	case c.Timeout < 0:
		return c, fmt.Errorf("%w timeout: %s is negative", sitewalk.ErrInvalid, c.Timeout)
	}
	return c, nil
}

// Register adds the workers, queues and periodic jobs to the configuration of a River client on the
// pgx driver. They set their own timeouts and attempts, and change no other setting.
//
// Only River's leader runs periodic jobs, so nothing is crawled under a leader without these. Call Register
// for every client on the same River tables, or set LeaderElectionDisabled on the rest; where you can do
// neither, use [Run]. To keep a client from crawling, delete [QueueCrawl] from its Queues afterwards.
//
// The client's Stop waits for each running slice to end. StopAndCancel, SoftStopTimeout and the end of
// the context given to Start interrupt the crawls, which are saved.
func Register(client *river.Config, svc *service.Service, config Config) error {
	return register(client, svc, config)
}

func register(client *river.Config, svc schedule, config Config) error {
	config, err := config.resolve()
	if err != nil {
		return err
	}
	if client.Workers == nil {
		client.Workers = river.NewWorkers()
	}
	recheck := func(ctx context.Context, svc schedule, _ *river.Job[proofsArgs]) error { return svc.RecheckProofs(ctx) }
	if err := errors.Join(
		river.AddWorkerSafely(client.Workers, &jobWorker[crawlArgs]{svc: svc, work: crawl, timeout: config.Timeout}),
		river.AddWorkerSafely(client.Workers, &jobWorker[roundArgs]{svc: svc, work: round, timeout: roundTimeout}),
		river.AddWorkerSafely(client.Workers, &jobWorker[proofsArgs]{svc: svc, work: recheck, timeout: proofsPeriod}),
		river.AddWorkerSafely(client.Workers, &jobWorker[alertsArgs]{svc: svc, work: deliverAlerts, timeout: alertsTimeout}),
	); err != nil {
		return fmt.Errorf("adding sitewalk's workers: %w", err)
	}
	if client.Queues == nil {
		client.Queues = map[string]river.QueueConfig{}
	}
	client.Queues[QueueCrawl] = river.QueueConfig{MaxWorkers: config.Concurrency}
	poll := pollInterval(client, config)
	client.Queues[roundQueue] = river.QueueConfig{MaxWorkers: 1, FetchPollInterval: poll}
	client.Queues[proofsQueue] = river.QueueConfig{MaxWorkers: 1, FetchPollInterval: poll}
	client.Queues[alertsQueue] = river.QueueConfig{MaxWorkers: alertRounds, FetchPollInterval: poll}
	if !client.LeaderElectionDisabled {
		client.PeriodicJobs = append(client.PeriodicJobs, every(config.Interval, roundArgs{}), every(proofsOffered, proofsArgs{}))
	}
	return nil
}

// pollInterval returns that of a queue that gets at most a job a round, or 0 for the client's own. A client that listens is told
// of each such job, so its polls only make up for a lost connection, and are much of what an idle worker costs.
func pollInterval(client *river.Config, config Config) time.Duration {
	const rounds = 2
	if client.PollOnly {
		return 0
	}
	return max(rounds*config.Interval, client.FetchPollInterval, client.FetchCooldown, river.FetchPollIntervalDefault)
}

// every runs a job on each change of leader too, as River forgets then when it last ran.
func every(interval time.Duration, args river.JobArgs) *river.PeriodicJob {
	return river.NewPeriodicJob(
		river.PeriodicInterval(interval),
		func() (river.JobArgs, *river.InsertOpts) { return args, nil },
		&river.PeriodicJobOpts{ID: args.Kind(), RunOnStart: true},
	)
}
