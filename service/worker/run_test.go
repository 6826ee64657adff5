package worker

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func connect(t *testing.T, url string) *pgxpool.Pool {
	pool := must(pgxpool.New(t.Context(), url))(t)
	t.Cleanup(pool.Close)
	return pool
}

func TestWorkersThatStartTogetherMigrateInTurn(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	var group sync.WaitGroup
	for range 5 {
		config := must(pgxpool.ParseConfig(url))(t)
		config.MaxConns = 1
		pool := must(pgxpool.NewWithConfig(t.Context(), config))(t)
		group.Go(func() {
			defer pool.Close()
			if err := migrate(t.Context(), pool, "Queue", slog.New(slog.DiscardHandler)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	pool, svc := connect(t, url), &script{due: []service.Ticket{shop}}
	background(t, func(ctx context.Context) error { return run(ctx, pool, svc, Config{Schema: "Queue"}) })
	svc.awaitWork(t, shop)
}

func TestStoppingSavesACrawlForTheNextWorker(t *testing.T) {
	t.Parallel()
	routes, last := testsite.Tree(4, 1), "/p3"
	routes[last] = testsite.InTurn(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, routes[last])
	pool, store, site, log := pgtest.Pool(t), memory.New(), testsite.New(t, routes), new(transcript)
	svc := must(service.New(store, service.Config{Wiring: sitewalk.Wiring{Transport: site.Transport()}}))(t)
	must(svc.Add(t.Context(), "", shop.Site, service.Settings{}))(t)
	work := func(ctx context.Context) error {
		return Run(ctx, pool, svc, Config{Interval: often, Logger: slog.New(slog.NewTextHandler(log, nil))})
	}
	stop := background(t, work)
	await(t, "the last page", func() bool { return len(site.Requests(last)) > 0 })
	stop()

	if crawl := must(archive.New(store).Crawl(t.Context(), shop.Site, 1))(t); crawl.State != storage.CrawlInterrupted ||
		crawl.Counts.OK != 3 {
		t.Errorf("the crawl is %s with %d pages, want it interrupted with 3", crawl.State, crawl.Counts.OK)
	}
	if left := must(svc.Site(t.Context(), shop.Site))(t); left.State() != service.StateQueued || left.Job.Failures > 0 {
		t.Errorf("the site is %s with the job %+v, want it queued with no failure", left.State(), left.Job)
	}
	if state := query[string](t, pool,
		"SELECT state FROM sitewalk_river.river_job WHERE kind = 'sitewalk_crawl' ORDER BY id LIMIT 1"); state != "completed" {
		t.Errorf("the job is %s, want it completed", state)
	}
	background(t, work)
	if result := awaitResult(t, svc, shop.Site); result.Crawl != 1 || result.Counts.OK != 4 || len(site.Requests(".example/")) != 1 {
		t.Errorf("the result is %+v after %d requests for the homepage, want crawl 1 resumed", result, len(site.Requests(".example/")))
	}
	if strings.Contains(log.String(), "job failed") {
		t.Errorf("stopping was logged as a failure:\n%s", log)
	}
}

// It is not parallel, as it replaces the standard streams.
func TestRunOutlivesARestartOfPostgreSQLInSilence(t *testing.T) {
	server := pgtest.Start(t)
	streams := must(os.Create(t.TempDir() + "/streams"))(t)
	defer streams.Close()
	stdout, stderr := os.Stdout, os.Stderr
	defer func() { os.Stdout, os.Stderr = stdout, stderr }()
	os.Stdout, os.Stderr = streams, streams

	pool, svc := connect(t, server.URL()), &script{due: []service.Ticket{shop}}
	stop := background(t, func(ctx context.Context) error { return run(ctx, pool, svc, Config{Interval: often}) })
	svc.awaitWork(t, shop)
	server.Restart(t)
	later := service.Ticket{Site: "later.example"}
	svc.add(later)
	svc.awaitWork(t, later)
	stop()
	if written := must(os.ReadFile(streams.Name()))(t); len(written) > 0 {
		t.Errorf("it wrote:\n%s", written)
	}
}

func TestRunLogsFailuresAndNoStatistics(t *testing.T) {
	t.Parallel()
	pool, log := pgtest.Pool(t), new(transcript)
	svc := &script{due: []service.Ticket{shop, {Site: "panics.example"}},
		work: func(_ context.Context, ticket service.Ticket) (*service.Ticket, error) {
			if ticket != shop {
				panic("out of range")
			}
			return nil, errors.New("the store is down")
		}}
	stop := background(t, func(ctx context.Context) error {
		return run(ctx, pool, svc, Config{Logger: slog.New(slog.NewTextHandler(log, nil))})
	})
	for _, want := range []string{
		"worker started", `msg="job failed" kind=sitewalk_crawl`, shop.Site, "the store is down", "job panicked", "run_test.go",
	} {
		await(t, "the log to say "+want, func() bool { return strings.Contains(log.String(), want) })
	}
	stop()
	if infos := strings.Count(log.String(), "level=INFO"); infos != 2 {
		t.Errorf("there are %d lines of information, want the start and the stop:\n%s", infos, log)
	}
}

func TestRunAtTheStart(t *testing.T) {
	t.Parallel()
	closed := connect(t, pgtest.URL(t))
	closed.Close()
	if err := run(t.Context(), closed, &script{}, Config{}); err == nil || !strings.Contains(err.Error(), "sitewalk_river") {
		t.Errorf("without a database: got %v, want an error that names the schema", err)
	}
	if err := run(t.Context(), closed, &script{}, Config{Schema: "no; good"}); !errors.Is(err, sitewalk.ErrInvalid) {
		t.Errorf("with a wrong schema: got %v, want ErrInvalid", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := run(ctx, closed, &script{}, Config{}); err != nil {
		t.Errorf("stopped at once: got %v, want nil", err)
	}
}
