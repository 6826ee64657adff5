package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel/metric"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

const cloudflareHelp = "With an API token in $" + cloudflareTokenVariable +
	", it keeps that account's Cloudflare proofs in force."

// serviceFlags are the flags of the commands that run the service.
type serviceFlags struct {
	visitFlags
	audit                auditFlags
	concurrency, pageCap int
	slice                time.Duration
	retention            archive.Policy
	logLevel             slog.Level
	metrics              string
}

func (f *serviceFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	f.concurrency, f.retention.KeepHTML = 8, 2
	f.addDatabase(command)
	flags.Var(countFlag{&f.concurrency}, "concurrency", "work on `N` sites at once (default 8)")
	flags.DurationVar(&f.slice, "slice", 5*time.Minute, "have a crawl give its place to a waiting site after this `time`")
	flags.Var(limitFlag{&f.pageCap}, "page-cap", "read at most `N` pages of any site, whatever its settings say")
	flags.Var(limitFlag{&f.retention.KeepCrawls}, "keep", "keep a site's latest `N` crawls made with the same URL and options (default: all)")
	flags.Var(limitFlag{&f.retention.KeepHTML}, "keep-html", "keep the HTML of the latest `N` of them, or \"unlimited\" (default 2)")
	f.addIdentity(command)
	f.addNetwork(command)
	command.Flag("allow-private").Usage = "allow private addresses even for a site whose own host is not one"
	f.audit.addRules(command)
	f.audit.embedder.add(command)
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "log from this `level` up: debug, info, warn or error; --json makes the lines JSON")
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at /metrics on this `address`, such as 127.0.0.1:9464")
}

// check finds mistakes before a database is made for nothing.
func (f *serviceFlags) check() error {
	store := memory.New()
	config, err := f.serviceConfig(store)
	if err == nil {
		_, err = service.New(store, config)
	}
	return err
}

// withService opens the database that --db names, once the other flags have been found right.
func (a *app) withService(ctx context.Context, f *serviceFlags, open storeOpener, use func(*service.Service, *slog.Logger) error) (err error) {
	if err := f.check(); err != nil {
		return err
	}
	options := &slog.HandlerOptions{Level: f.logLevel}
	logger := slog.New(slog.NewTextHandler(a.stderr, options))
	if a.json {
		logger = slog.New(slog.NewJSONHandler(textutil.EscapeJSON(a.stderr), options))
	}
	var meters metric.MeterProvider
	if f.metrics != "" {
		exporter, listenErr := serveMetrics(ctx, f.metrics, logger)
		if listenErr != nil {
			return listenErr
		}
		defer func() { err = errors.Join(err, exporter.Close()) }()
		meters = exporter.provider
	}
	return open(ctx, f.db, func(store storage.Storage) error {
		config, err := f.serviceConfig(store)
		if err != nil {
			return err
		}
		config.Logger, config.MeterProvider = logger, meters
		svc, err := service.New(store, config)
		if err != nil {
			return err
		}
		return use(svc, logger)
	})
}

func (f *serviceFlags) serviceConfig(store storage.Storage) (service.Config, error) {
	visits, err := f.config()
	pipeline, pipelineErr := f.audit.pipelineConfig(store)
	if err = cmp.Or(err, pipelineErr); err != nil {
		return service.Config{}, err
	}
	if f.slice <= 0 {
		return service.Config{}, usagef("--slice must be more than 0")
	}
	return service.Config{
		UserAgent: f.options.UserAgent, AllowPrivate: f.options.AllowPrivate, AllowPrivateSites: true,
		Wiring: visits.Wiring, Pipeline: pipeline, Slice: f.slice, Concurrency: f.concurrency,
		Verify:    verify.Config{CloudflareURL: visits.CloudflareURL, SharedCloudflareToken: cloudflareToken()},
		PageCap:   func(context.Context, string) (int, error) { return f.pageCap, nil },
		Retention: &archive.Policy{KeepCrawls: max(0, f.retention.KeepCrawls), KeepHTML: max(0, f.retention.KeepHTML)},
	}, nil
}
