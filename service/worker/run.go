package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"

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
		PollOnly:     behindPooler(ctx, pool),
	}
	if err := register(settings, svc, config); err != nil {
		return err
	}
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

// behindPooler reports whether the backend's PID differs from the one given at connection. LISTEN would then stay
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

// warningsOnly drops the statistics that River logs every few seconds.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}

func (h warningsOnly) WithGroup(name string) slog.Handler {
	return warningsOnly{h.Handler.WithGroup(name)}
}

// failureLog logs the jobs that fail, which River does only among its statistics.
type failureLog struct{ logger *slog.Logger }

func (l failureLog) HandleError(ctx context.Context, job *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	if !errors.Is(err, context.Canceled) {
		l.logger.WarnContext(ctx, "job failed", "kind", job.Kind, "args", string(job.EncodedArgs), "error", err)
	}
	return nil
}

func (l failureLog) HandlePanic(ctx context.Context, job *rivertype.JobRow, value any, trace string) *river.ErrorHandlerResult {
	l.logger.ErrorContext(ctx, "job panicked", "kind", job.Kind, "args", string(job.EncodedArgs), "panic", value, "trace", trace)
	return nil
}

func unlessStopped(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
