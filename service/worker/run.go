package worker

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/service"
)

// Run works on a River client of its own until ctx ends. Then it interrupts its crawls, saves
// them for any worker to resume, and returns nil.
//
// It creates or upgrades River's tables in [Config.Schema], which several processes may do at once.
// It fails if the database is out of reach at the start, and waits out any later outage.
func Run(ctx context.Context, pool *pgxpool.Pool, svc *service.Service, config Config) error {
	return run(ctx, pool, svc, config)
}

func run(ctx context.Context, pool *pgxpool.Pool, svc schedule, config Config) error {
	config, err := config.resolve()
	if err != nil {
		return err
	}
	settings := &river.Config{
		Schema:       config.Schema,
		Logger:       slog.New(warningsOnly{config.Logger.Handler()}),
		ErrorHandler: failureLog{config.Logger},
	}
	if err := register(settings, svc, config); err != nil {
		return err
	}
	settings.PollOnly = behindPooler(ctx, pool)
	client, err := river.NewClient(riverpgxv5.New(pool), settings)
	if err != nil {
		return fmt.Errorf("%w worker: %w", sitewalk.ErrInvalid, err)
	}
	if err := migrate(ctx, pool, config.Schema, settings.Logger); err != nil {
		return unlessStopped(ctx, fmt.Errorf("setting up River's tables in the schema %s: %w", config.Schema, err))
	}
	if err := client.Start(ctx); err != nil {
		return unlessStopped(ctx, fmt.Errorf("starting River: %w", err))
	}
	config.Logger.InfoContext(ctx, "worker started", "id", client.ID(), "concurrency", config.Concurrency)
	<-client.Stopped()
	config.Logger.InfoContext(ctx, "worker stopped", "id", client.ID())
	return nil
}

// behindPooler reports whether the server's process is another than the connection was told. LISTEN would then stay
// on a connection that goes to other clients. A database that is out of reach is left for the next step to report.
func behindPooler(ctx context.Context, pool *pgxpool.Pool) bool {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return false
	}
	defer conn.Release()
	var process uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()").Scan(&process)
	return err == nil && process != conn.Conn().PgConn().PID()
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// migrate takes a lock, as River's migrator has none. Its steps cannot share a transaction, so
// the lock is on a connection of its own, taken out of the pool in case that holds just one.
func migrate(ctx context.Context, pool *pgxpool.Pool, schema string, logger *slog.Logger) error {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(ctx)
	return pgx.BeginFunc(ctx, conn, func(lock pgx.Tx) error {
		if _, err := lock.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", "sitewalk/river/"+schema); err != nil {
			return err
		}
		// IF NOT EXISTS would need the right to create schemas even where this one is there.
		var exists bool
		if err := pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", schema).Scan(&exists); err != nil {
			return err
		}
		if !exists {
			if _, err := pool.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{schema}.Sanitize()); err != nil {
				return err
			}
		}
		migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Schema: schema, Logger: logger})
		if err != nil {
			return err
		}
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}
