// Package service keeps many sites fresh. It stores each site's settings and due times, crawls the site when
// it is due, and runs the passes that follow a crawl.
//
// All that a [Service] knows is in its store, so any number of them, in any number of processes, work on the
// same sites together. [Service.Run] does the work in this process, and package worker spreads it over many.
// Package dashboard is the web interface.
package service

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/service/internal/outbox"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

// Config sets up a [Service]. Every field is optional. Give all the processes that work on one store the
// same: a crawl is resumed only under the crawler's name, extractors and AllowPrivate that it began with.
type Config struct {
	// UserAgent is who every crawl and site read says it is. Default: SitewalkBot.
	UserAgent sitewalk.UserAgent
	// AllowPrivate lets every crawl reach loopback, private and link-local addresses. AllowPrivateSites lets
	// only the sites do so whose own host is such an address when they are given to [Service.Add], whichever process
	// crawls them later. Default: both off. Leave them so where others choose the URL, or they can read your
	// internal network.
	AllowPrivate      bool
	AllowPrivateSites bool
	// Proxy is [sitewalk.Options.Proxy] for every crawl and site read. A site's settings cannot name one. Default: none.
	Proxy string
	// Wiring is as for a crawl, and its functions are called for many sites at once. The service adds
	// [verify.BusinessExtractor] and the opt-out list, and sets HideErrors. Default: nothing but those.
	Wiring sitewalk.Wiring
	// Verify sets up the proofs of ownership, and its Options shape the weekly site read. Its Wiring,
	// UserAgent, AllowPrivate and Proxy are replaced by those above. Default: the site-read profile as it is.
	Verify verify.Config
	// Pipeline sets up the passes that follow each crawl. Default: the built-in rules and embedder.
	Pipeline PipelineConfig

	// PageCap returns the most pages that a site's plan allows, or 0 for no cap. It is asked as each crawl
	// or site read begins, and the site's own setting is kept. Default: no cap.
	PageCap func(ctx context.Context, site string) (int, error)
	// Retention is applied to a site after each crawl. Default: every crawl is kept with its pages and link
	// graph, and the newest two with their HTML. A zero policy keeps everything.
	Retention *archive.Policy

	// OnAlert is told when a crawl fails, cannot be believed, or brings new errors, lost pages or a regressed fix. It gets
	// each alert at least once: until it returns nil within 20 seconds, it is called again, for three days. It is called for
	// many sites at once, and its error's first line is stored. [alert.Webhook.Send] is one. Default: no alerts are raised.
	OnAlert func(ctx context.Context, alert alert.Alert) error

	// Slice is how long a crawl runs before it is saved and gives its place to a site that is waiting.
	// Default: 5 minutes.
	Slice time.Duration
	// Concurrency is how many sites [Service.Run] works on at once. Package worker has a setting of its own.
	// Default: 8.
	Concurrency int

	// Logger gets a line for each site added or removed, and each slice, job and failure. It is also the
	// default for Wiring and Pipeline. Default: no logging.
	Logger *slog.Logger
	// MeterProvider gets the metrics. Default: none are kept.
	MeterProvider metric.MeterProvider
}

// Service keeps the sites in a store fresh. It is safe for concurrent use.
type Service struct {
	store     storage.Storage
	config    Config
	pipeline  *Pipeline
	inventory *inventory.Inventory
	verifier  *verify.Verifier
	metrics   *metrics
	agenda    *agenda
	// courier is nil without an OnAlert.
	courier *outbox.Courier
	damaged atomic.Pointer[map[damagedRecord]bool]
	// changed tells Run that a site may have become due.
	changed chan struct{}
}

// New returns a service, which crawls nothing until [Service.Run] or [Service.Work] is called. For a wrong
// config, the error matches [sitewalk.ErrInvalid].
func New(store storage.Storage, config Config) (*Service, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.Wiring.Logger = cmp.Or(config.Wiring.Logger, config.Logger)
	config.Wiring.HideErrors = true
	config.Pipeline.Logger = cmp.Or(config.Pipeline.Logger, config.Logger)
	config.Retention = new(*cmp.Or(config.Retention, &archive.Policy{KeepHTML: 2}))
	config.Slice = cmp.Or(config.Slice, 5*time.Minute)
	config.Concurrency = cmp.Or(config.Concurrency, 8)
	config.Verify.Wiring = config.Wiring
	config.Verify.Options.Profile = cmp.Or(config.Verify.Options.Profile, sitewalk.ProfileSiteRead)
	config.Verify.Options.UserAgent, config.Verify.Options.AllowPrivate = config.UserAgent, config.AllowPrivate
	config.Verify.Options.Proxy = config.Proxy
	switch {
	case config.Wiring.Jar != nil:
		return nil, invalid("option Wiring: all customers would share its Jar; use SecretHeaders, which is asked for each site")
	case config.Slice < 0:
		return nil, invalid("option Slice: %v is negative", config.Slice)
	case config.Concurrency < 0:
		return nil, invalid("option Concurrency: %d is negative", config.Concurrency)
	case config.Retention.KeepCrawls < 0 || config.Retention.KeepHTML < 0:
		return nil, invalid("option Retention: a number of crawls is negative")
	}
	s := &Service{store: store, config: config, changed: make(chan struct{}, 1)}
	s.agenda = newAgenda(s)
	s.inventory = cmp.Or(config.Pipeline.Inventory, inventory.New(store, inventory.Config{Logger: config.Logger}))
	var err error
	if s.verifier, err = verify.New(store, config.Verify); err != nil {
		return nil, err
	}
	if s.pipeline, err = NewPipeline(store, config.Pipeline); err != nil {
		return nil, err
	}
	if s.metrics, err = newMetrics(config.MeterProvider); err != nil {
		return nil, fmt.Errorf("setting up the metrics: %w", err)
	}
	if config.OnAlert != nil {
		s.courier = outbox.NewCourier(store, config.OnAlert, s.observeAttempt)
	}
	return s, nil
}

// Store returns the store that the service was given.
func (s *Service) Store() storage.Storage { return s.store }

// Inventory returns the inventory to search the service's crawls with: [PipelineConfig.Inventory], or else one with the
// defaults. That one is apart from the pipeline's, so it holds only the crawls that have been asked about.
func (s *Service) Inventory() *inventory.Inventory { return s.inventory }

// Verifier returns a verifier with the service's identity. A site that it verifies is read every
// [verify.ReadInterval] from then on, as is one that any other verifier on the store does.
func (s *Service) Verifier() *verify.Verifier { return s.verifier }

// PageCap returns the most pages that a site's plan allows, or [sitewalk.NoLimit].
func (s *Service) PageCap(ctx context.Context, site string) (int, error) {
	if s.config.PageCap == nil {
		return sitewalk.NoLimit, nil
	}
	pages, err := s.config.PageCap(ctx, site)
	if err != nil {
		return 0, fmt.Errorf("the page cap of %s: %w", site, err)
	}
	if pages <= 0 {
		return sitewalk.NoLimit, nil
	}
	return pages, nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %s", sitewalk.ErrInvalid, fmt.Sprintf(format, args...))
}
