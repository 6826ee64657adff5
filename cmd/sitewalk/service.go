package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

const cloudflareHelp = "With an API token in $" + cloudflareTokenVariable +
	", it keeps that account's Cloudflare proofs in force."

type serviceFlags struct {
	visitFlags
	audit                auditFlags
	webhook              webhookFlags
	concurrency, pageCap int
	slice                time.Duration
	retention            archive.Policy
	logLevel             slog.Level
	metrics              string
	minConns             int
}

func (f *serviceFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	f.concurrency, f.retention.KeepHTML = 8, 2
	addDatabase(command, &f.db)
	flags.Func("concurrency", "work on `N` sites at once (default 8)", setCount(&f.concurrency))
	flags.DurationVar(&f.slice, "slice", 5*time.Minute, "have a crawl give its place to a waiting site after this `time`")
	flags.Func("page-cap", "read at most `N` pages of any site, whatever its settings say", setLimit(&f.pageCap))
	flags.Func("keep", "keep a site's latest `N` crawls made with the same URL and options (default: all)",
		setLimit(&f.retention.KeepCrawls))
	flags.Func("keep-html", "keep the HTML of the latest `N` of them, or \"unlimited\" (default 2)", setLimit(&f.retention.KeepHTML))
	f.addIdentity(command)
	f.addNetwork(command)
	command.Flag("allow-private").Usage = "allow private addresses even for a site whose own host is not one"
	f.audit.addRules(command)
	f.audit.embedder.add(command)
	f.webhook.add(command)
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo,
		"log from this `level` up: debug, info, warn or error; --json makes the lines JSON")
	flags.StringVar(&f.metrics, "metrics", "", "serve Prometheus metrics at /metrics on this `address`, such as 127.0.0.1:9464")
}

type runningService struct {
	*service.Service
	db     database.DB
	logger *slog.Logger
}

// openService opens the database that --db names, once the other flags have been validated.
func (a *app) openService(ctx context.Context, f *serviceFlags) (s runningService, err error) {
	if _, err := f.newService(memory.New(), nil, nil); err != nil {
		return s, err
	}
	options := &slog.HandlerOptions{Level: f.logLevel}
	s.logger = slog.New(slog.NewTextHandler(a.stderr, options))
	if a.json {
		s.logger = slog.New(slog.NewJSONHandler(textutil.EscapeJSON(a.stderr), options))
	}
	var meters metric.MeterProvider
	if f.metrics != "" {
		if meters, err = a.serveMetrics(ctx, f.metrics, s.logger); err != nil {
			return s, err
		}
	}
	if s.db, err = a.open(ctx, f.db, database.Options{MinConns: f.minConns}); err == nil {
		s.Service, err = f.newService(s.db.Store, s.logger, meters)
	}
	return s, err
}

func (f *serviceFlags) newService(store storage.Storage, logger *slog.Logger, meters metric.MeterProvider) (*service.Service, error) {
	visits, err := f.config()
	pipeline, pipelineErr := f.audit.pipelineConfig(store)
	onAlert, webhookErr := f.webhook.sender(visits.Wiring.Resolver)
	if err = cmp.Or(err, pipelineErr, webhookErr); err != nil {
		return nil, err
	}
	if f.slice <= 0 {
		return nil, usagef("--slice must be more than 0")
	}
	return service.New(store, service.Config{
		UserAgent: f.options.UserAgent, AllowPrivate: f.options.AllowPrivate, AllowPrivateSites: true, Proxy: f.options.Proxy,
		Wiring: visits.Wiring, Pipeline: pipeline, Slice: f.slice, Concurrency: f.concurrency, OnAlert: onAlert,
		Verify:    verify.Config{CloudflareURL: visits.CloudflareURL, SharedCloudflareToken: cloudflareToken()},
		PageCap:   func(context.Context, string) (int, error) { return f.pageCap, nil },
		Retention: &archive.Policy{KeepCrawls: max(0, f.retention.KeepCrawls), KeepHTML: max(0, f.retention.KeepHTML)},
		Logger:    logger, MeterProvider: meters,
	})
}

// serveMetrics publishes what the provider that it returns is given, and the process's own CPU and memory.
func (a *app) serveMetrics(ctx context.Context, address string, logger *slog.Logger) (metric.MeterProvider, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, usagef("--metrics takes an address with a port, such as 127.0.0.1:9464, not %q", address)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reader, err := otelprometheus.New(otelprometheus.WithRegisterer(registry),
		otelprometheus.WithoutScopeInfo(), otelprometheus.WithoutTargetInfo())
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	a.closers = append(a.closers, server)
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			logger.ErrorContext(ctx, "serving metrics failed", "error", err)
		}
	}()
	logger.InfoContext(ctx, "serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return sdk.NewMeterProvider(sdk.WithReader(reader)), nil
}
