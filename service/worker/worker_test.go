package worker

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/riverqueue/river"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

var shop = service.Ticket{Site: "shop.example", Turn: 3}

// mailArgs is a job of the host's.
type mailArgs struct{}

func (mailArgs) Kind() string { return "mail" }

// mailingHost returns the configuration of a host with a periodic job, and a count of its runs.
func mailingHost() (*river.Config, *atomic.Int32) {
	config, sent := hostConfig(), new(atomic.Int32)
	config.Queues = map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}}
	config.PeriodicJobs = []*river.PeriodicJob{every(time.Hour, mailArgs{})}
	config.Workers = river.NewWorkers()
	river.AddWorker(config.Workers, river.WorkFunc(func(context.Context, *river.Job[mailArgs]) error {
		sent.Add(1)
		return nil
	}))
	return config, sent
}

func awaitResult(t *testing.T, svc *service.Service, key string) (last *service.JobResult) {
	t.Helper()
	await(t, "the crawl of "+key, func() bool {
		last = must(svc.Site(t.Context(), key))(t).Last
		return last != nil
	})
	return last
}

func TestAHostCrawlsInSlicesBesideItsOwnJobs(t *testing.T) {
	t.Parallel()
	pool, site := hostDatabase(t), testsite.New(t, testsite.Tree(6, 1))
	svc := must(service.New(memory.New(), service.Config{Slice: time.Nanosecond, Wiring: sitewalk.Wiring{Transport: site.Transport()}}))(t)
	must(svc.Add(t.Context(), "", shop.Site, service.Settings{}))(t)
	config, sent := mailingHost()
	// There is one round, so each slice has to queue the next.
	check(t, Register(config, svc, Config{Interval: time.Hour}))
	startClient(t, pool, config)

	if last := awaitResult(t, svc, shop.Site); last.Crawl != 1 || last.Counts.OK != 6 || last.Problem != "" {
		t.Errorf("the result is %+v, want crawl 1 with 6 pages", last)
	}
	if slices := must(svc.Site(t.Context(), shop.Site))(t).Turn; slices < 3 {
		t.Errorf("it took %d slices, want several", slices)
	}
	await(t, "the host's own job", func() bool { return sent.Load() > 0 })
}

func TestASliceHasItsOwnTimeoutAndNotTheHosts(t *testing.T) {
	t.Parallel()
	var left atomic.Int64
	svc := &script{due: []service.Ticket{shop}, work: func(ctx context.Context, _ service.Ticket) (*service.Ticket, error) {
		deadline, _ := ctx.Deadline()
		left.Store(int64(time.Until(deadline)))
		return nil, nil
	}}
	startOn(t, hostDatabase(t), svc, asItIs)
	await(t, "the slice", func() bool { return left.Load() != 0 })
	if got := time.Duration(left.Load()).Round(time.Hour); got != 6*time.Hour {
		t.Errorf("the slice has %v, want 6 h", got)
	}
}

func TestALeaderThatDoesNotCrawlSchedulesForWorkersThatCannotLead(t *testing.T) {
	t.Parallel()
	pool, leader, follower := hostDatabase(t), &script{due: []service.Ticket{shop}}, &script{}
	startOn(t, pool, leader, withoutCrawling)
	config := hostConfig()
	config.LeaderElectionDisabled = true
	check(t, register(config, follower, Config{}))
	startClient(t, pool, config)

	follower.awaitWork(t, shop)
	if worked := leader.seen().worked; worked != nil {
		t.Errorf("the leader worked on %v", worked)
	}
}

func TestRunNeedsNothingOfAHostsLeader(t *testing.T) {
	t.Parallel()
	pool, svc := hostDatabase(t), &script{due: []service.Ticket{shop}}
	config, sent := mailingHost()
	host := startClient(t, pool, config)
	await(t, "the host to lead", func() bool { return sent.Load() > 0 })

	background(t, func(ctx context.Context) error { return run(ctx, pool, svc, Config{}) })
	svc.awaitWork(t, shop)
	if leader := query[string](t, pool, "SELECT leader_id FROM river_leader"); leader != host.ID() {
		t.Errorf("the host's leader is %s, want its own client", leader)
	}
	if diff := cmp.Diff([]string{"mail"}, query[[]string](t, pool, "SELECT array_agg(DISTINCT kind) FROM river_job")); diff != "" {
		t.Errorf("the kinds in the host's table (-want +got):\n%s", diff)
	}
}

// clock is River's, some hours behind, so that PostgreSQL finds every job due.
type clock struct {
	start time.Time
	ahead atomic.Int64
}

func (c *clock) Now() time.Time     { return time.Now().Add(time.Duration(c.ahead.Load())) }
func (*clock) NowOrNil() *time.Time { return nil }

// set puts the clock at some time after its start.
func (c *clock) set(after time.Duration) { c.ahead.Store(int64(time.Until(c.start.Add(after)))) }

func TestProofsAreRecheckedOnceAnHourWhoeverLeads(t *testing.T) {
	t.Parallel()
	pool, now := hostDatabase(t), &clock{start: time.Now().Add(-5 * time.Hour).Truncate(time.Hour)}
	svc := &script{recheck: func(n int) error {
		if n == 1 {
			return errors.New("the store is down")
		}
		return nil
	}}
	lead := func() (resign func()) {
		client := startOn(t, pool, svc, func(config *river.Config) { config.Test.Time = now })
		return func() { check(t, client.Stop(t.Context())) }
	}
	want := func(when string, rechecks int) {
		t.Helper()
		svc.awaitRounds(t, 3)
		await(t, "the check "+when, func() bool {
			return svc.seen().rechecks >= rechecks &&
				query[int](t, pool, "SELECT count(*) FROM river_job WHERE kind = 'sitewalk_proofs' AND finalized_at IS NULL") == 0
		})
		if got := svc.seen().rechecks; got != rechecks {
			t.Fatalf("%s there have been %d checks, want %d", when, got, rechecks)
		}
	}
	now.set(0)
	resign := lead()
	want("at the start", 1)
	now.set(10 * time.Minute)
	want("after one that failed", 2)
	resign()
	now.set(30 * time.Minute)
	lead()
	want("under a new leader", 2)
	now.set(70 * time.Minute)
	want("in the next hour", 3)
}

func TestRegisterRefuses(t *testing.T) {
	for name, config := range map[string]Config{
		"a negative concurrency":       {Concurrency: -1},
		"more workers than River runs": {Concurrency: river.QueueNumWorkersMax + 1},
		"a negative interval":          {Interval: -time.Second},
		"a negative timeout":           {Timeout: -1},
	} {
		t.Run(name, func(t *testing.T) {
			if err := Register(new(river.Config), nil, config); !errors.Is(err, sitewalk.ErrInvalid) {
				t.Errorf("got %v, want ErrInvalid", err)
			}
		})
	}
	t.Run("a second call", func(t *testing.T) {
		var config river.Config
		check(t, Register(&config, nil, Config{}))
		if err := Register(&config, nil, Config{}); err == nil || len(config.PeriodicJobs) != 2 {
			t.Errorf("got %v and %d periodic jobs, want an error and 2", err, len(config.PeriodicJobs))
		}
	})
}
