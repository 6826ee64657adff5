// Package reader has what the manual's code takes to be its reader's own.
package reader

import (
	"context"
	"log/slog"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

var (
	ctx        context.Context
	logger     *slog.Logger
	mux        *http.ServeMux
	pool       *pgxpool.Pool
	workers    *river.Workers
	store      storage.Storage
	crawler    *sitewalk.Crawler
	wiring     sitewalk.Wiring
	crawl      *archive.Crawl
	auditor    *audit.Auditor
	result     *audit.Result
	liveCrawl  *archive.Crawl
	stagingURL string
	inv        *inventory.Inventory
	svc        *service.Service
	site       *service.Site
	verifier   *verify.Verifier

	user, password string
	otelhttp       interface {
		NewTransport(http.RoundTripper) http.RoundTripper
	}

	customer     string
	customerOf   func(context.Context) string
	customerID   func(*http.Request) (int, error)
	requireLogin func(http.Handler) http.Handler
	accounts     interface {
		SiteKeys(ctx context.Context, customer string) ([]string, error)
	}
	plans interface {
		Pages(ctx context.Context, site string) (int, error)
	}
	findPrice        func(text string) *Price
	newEmptyDatabase func(*testing.T) string
	connect          func(t *testing.T, database string) storage.Storage
)

type Price struct{ Cents int }
