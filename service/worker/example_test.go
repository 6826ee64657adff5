package worker_test

import (
	"context"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/worker"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

// open returns a service on the database that DATABASE_URL names.
func open(ctx context.Context) (*pgxpool.Pool, *service.Service) {
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	store, err := postgres.Open(ctx, pool, postgres.Config{})
	if err != nil {
		log.Fatal(err)
	}
	svc, err := service.New(store, service.Config{Logger: slog.Default()})
	if err != nil {
		log.Fatal(err)
	}
	return pool, svc
}

// A whole worker. Start as many as the sites need.
func ExampleRun() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	pool, svc := open(ctx)
	defer pool.Close()

	if err := worker.Run(ctx, pool, svc, worker.Config{Concurrency: 16, Logger: slog.Default()}); err != nil {
		log.Print(err)
	}
}

// A host that has River already, and has run its migrations, adds the crawls to its own client.
func ExampleRegister() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	pool, svc := open(ctx)
	defer pool.Close()

	config := &river.Config{
		Queues:          map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 50}},
		Workers:         river.NewWorkers(), // with the host's own
		SoftStopTimeout: 10 * time.Second,   // after which crawls are saved for another worker
	}
	if err := worker.Register(config, svc, worker.Config{Concurrency: 4}); err != nil {
		log.Print(err)
		return
	}
	client, err := river.NewClient(riverpgxv5.New(pool), config)
	if err == nil {
		err = client.Start(ctx)
	}
	if err != nil {
		log.Print(err)
		return
	}
	<-client.Stopped()
}
