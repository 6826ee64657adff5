package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/sitewalk-go/sitewalk/service"
)

// leave inserts a job as a worker left it some time ago.
func leave(t *testing.T, pool *pgxpool.Pool, args river.JobArgs, state, ago string) int64 {
	t.Helper()
	id := must(newClient(t, pool, hostConfig()).Insert(t.Context(), args, nil))(t).Job.ID
	must(pool.Exec(t.Context(), `
		UPDATE river_job SET state = $2::text::river_job_state, attempt = 1, attempted_at = now() - $3::interval,
			finalized_at = CASE WHEN $2 IN ('completed', 'discarded') THEN now() - $3::interval END
		WHERE id = $1`, id, state, ago))(t)
	return id
}

func TestATicketIsNotKeptOutBy(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]func(*testing.T, *pgxpool.Pool){
		"a job that passed it over": func(t *testing.T, pool *pgxpool.Pool) {
			leave(t, pool, crawlArgs{Ticket: shop}, "completed", "1 second")
		},
		"a job that failed": func(t *testing.T, pool *pgxpool.Pool) {
			leave(t, pool, crawlArgs{Ticket: shop}, "discarded", "1 second")
		},
		"a worker killed in the slice before": func(t *testing.T, pool *pgxpool.Pool) {
			leave(t, pool, crawlArgs{Ticket: service.Ticket{Site: shop.Site, Turn: shop.Turn - 1}}, "running", "1 second")
		},
		"two workers killed before they took it": func(t *testing.T, pool *pgxpool.Pool) {
			first := leave(t, pool, crawlArgs{Ticket: shop}, "running", "2 minutes")
			leave(t, pool, crawlArgs{Ticket: shop, Replaces: first}, "running", "1 minute")
		},
		"a worker killed in a round": func(t *testing.T, pool *pgxpool.Pool) {
			leave(t, pool, roundArgs{}, "running", "1 second")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool, svc := hostDatabase(t), &script{due: []service.Ticket{shop}}
			before(t, pool)
			startOn(t, pool, svc, asItIs)
			svc.awaitWork(t, shop)
		})
	}
}

func TestAJobThatHasJustBegunIsNotReplaced(t *testing.T) {
	t.Parallel()
	pool, svc := hostDatabase(t), &script{due: []service.Ticket{shop}}
	leave(t, pool, crawlArgs{Ticket: shop}, "running", "-1 hour") // So it stays new, however slow the test.
	startOn(t, pool, svc, withoutCrawling)
	svc.awaitRounds(t, 3)
	if jobs := query[int](t, pool, "SELECT count(*) FROM river_job WHERE kind = 'sitewalk_crawl'"); jobs != 1 {
		t.Errorf("the ticket has %d jobs, want 1", jobs)
	}
}

func TestRoundsThatRaceQueueATicketOnce(t *testing.T) {
	t.Parallel()
	pool := hostDatabase(t)
	client := newClient(t, pool, hostConfig())
	insert := func() (duplicate bool) {
		return must(client.Insert(t.Context(), crawlArgs{Ticket: shop}, nil))(t).UniqueSkippedAsDuplicate
	}
	got := []bool{insert(), insert()}
	must(pool.Exec(t.Context(), "UPDATE river_job SET state = 'completed', finalized_at = now()"))(t)
	if diff := cmp.Diff([]bool{false, true, false}, append(got, insert())); diff != "" {
		t.Errorf("duplicates: the first, while that waits, and when it has completed (-want +got):\n%s", diff)
	}
}

func TestABacklogIsQueuedInOrderAndWrittenOnce(t *testing.T) {
	t.Parallel()
	pool, svc := hostDatabase(t), &script{}
	var sites []string
	for i := range 2*batchSize + 1 {
		sites = append(sites, fmt.Sprintf("%d.example", i))
		svc.add(service.Ticket{Site: sites[i]})
	}
	startOn(t, pool, svc, withoutCrawling)
	// xmin changes whenever a row is rewritten.
	const versions = "SELECT array_agg(xmin::text ORDER BY id) FROM river_job WHERE kind = 'sitewalk_crawl'"
	svc.awaitRounds(t, 2)
	before := query[[]string](t, pool, versions)
	svc.awaitRounds(t, 2)
	if !slices.Equal(before, query[[]string](t, pool, versions)) {
		t.Error("later rounds wrote to the backlog")
	}
	queued := query[[]string](t, pool,
		"SELECT array_agg(args->>'site' ORDER BY priority, scheduled_at, id) FROM river_job WHERE kind = 'sitewalk_crawl'")
	if diff := cmp.Diff(sites, queued); diff != "" {
		t.Errorf("the queue (-want +got):\n%s", diff)
	}
}

func TestTheTableKeepsOfOurJobsOnlyRecentFailures(t *testing.T) {
	t.Parallel()
	pool := hostDatabase(t)
	svc := &script{due: []service.Ticket{shop, {Site: "fails.example"}},
		work: func(_ context.Context, ticket service.Ticket) (*service.Ticket, error) {
			if ticket != shop {
				return nil, errors.New("the store is down")
			}
			return nil, nil
		}}
	leave(t, pool, mailArgs{}, "completed", "2 hours")
	leave(t, pool, crawlArgs{Ticket: service.Ticket{Site: "failed.example"}}, "discarded", "2 hours")
	must(pool.Exec(t.Context(), `
		INSERT INTO river_job (kind, args, max_attempts, state, finalized_at)
		SELECT 'sitewalk_crawl', '{}', 1, 'completed', now() FROM generate_series(1, $1::int)`, batchSize+1))(t)
	startOn(t, pool, svc, asItIs)

	svc.awaitRounds(t, 10)
	want := []string{"mail completed", "sitewalk_crawl discarded fails.example"}
	await(t, fmt.Sprint("the table to hold ", want, " and a few rounds"), func() bool {
		return query[int](t, pool, "SELECT count(*) FROM river_job WHERE kind = 'sitewalk_schedule'") <= 3 &&
			slices.Equal(want, query[[]string](t, pool, `
			SELECT array_agg(DISTINCT concat_ws(' ', kind, state, args->>'site')) FROM river_job WHERE kind IN ('mail', 'sitewalk_crawl')`))
	})
}
