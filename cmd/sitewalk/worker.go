package main

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/worker"
	"github.com/sitewalk-go/sitewalk/storage"
)

// queueConns is how many connections a worker has for the queue, beside one for each site that it works on.
const queueConns = 4

func (a *app) workerCommand() *cobra.Command {
	var f serviceFlags
	command := &cobra.Command{
		Use:   "worker",
		Short: "Crawl sites as they come due, sharing them with other workers on PostgreSQL",
		Long: "Crawl sites as they come due, sharing them with any other workers on the same PostgreSQL database.\n" +
			"Give them all the same flags, but for --concurrency and those for logs and metrics.\n" +
			"Ctrl-C or SIGTERM saves the crawls that are running, for any worker to resume.\n" +
			cloudflareHelp,
		Example: "  sitewalk site add example.com --cadence 7 --db postgres://localhost/sitewalk\n" +
			"  sitewalk worker --db postgres://localhost/sitewalk",
		Args: cobra.NoArgs,
	}
	command.RunE = func(command *cobra.Command, _ []string) error {
		if !isPostgres(f.db) {
			return usagef("worker needs --db postgres://...; with a SQLite file, \"sitewalk serve\" crawls in its own process")
		}
		var pool *pgxpool.Pool
		open := func(ctx context.Context, url string, use func(storage.Storage) error) error {
			return withPostgres(ctx, url, f.concurrency+queueConns, func(opened *pgxpool.Pool, store storage.Storage) error {
				pool = opened
				return use(store)
			})
		}
		return a.withService(command.Context(), &f, open, func(svc *service.Service, logger *slog.Logger) error {
			return worker.Run(command.Context(), pool, svc, worker.Config{Concurrency: f.concurrency, Logger: logger})
		})
	}
	f.add(command)
	db := command.Flag("db")
	db.Usage, db.DefValue = "the PostgreSQL database's `URL`", ""
	return command
}
