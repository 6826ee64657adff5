package worker

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/service"
)

const (
	// patience ends a wait for something that will not happen. No test relies on its length.
	patience = 5 * time.Minute
	// often is an Interval that keeps tests short.
	often = 100 * time.Millisecond
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(often / 2) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// background runs a worker until the test ends or stop is called, which returns once the worker has.
func background(t *testing.T, work func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- work(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("the worker ended with %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}

// hostDatabase returns a database with River's tables where a host has them by default.
func hostDatabase(t *testing.T) *pgxpool.Pool {
	pool := pgtest.Pool(t)
	check(t, migrate(t.Context(), pool, "public", slog.New(slog.DiscardHandler)))
	return pool
}

func hostConfig() *river.Config {
	return &river.Config{Logger: slog.New(slog.DiscardHandler), TestOnly: true}
}

func newClient(t *testing.T, pool *pgxpool.Pool, config *river.Config) *river.Client[pgx.Tx] {
	return must(river.NewClient(riverpgxv5.New(pool), config))(t)
}

func startClient(t *testing.T, pool *pgxpool.Pool, config *river.Config) *river.Client[pgx.Tx] {
	client := newClient(t, pool, config)
	check(t, client.Start(t.Context()))
	t.Cleanup(func() { <-client.Stopped() })
	return client
}

// startOn starts a host's client that has nothing but our jobs, once adjust has seen its configuration.
func startOn(t *testing.T, pool *pgxpool.Pool, svc schedule, adjust func(*river.Config)) *river.Client[pgx.Tx] {
	config := hostConfig()
	check(t, register(config, svc, Config{Interval: often}))
	adjust(config)
	return startClient(t, pool, config)
}

func asItIs(*river.Config) {}

func withoutCrawling(config *river.Config) { delete(config.Queues, QueueCrawl) }

func query[T any](t *testing.T, pool *pgxpool.Pool, sql string) (value T) {
	t.Helper()
	check(t, pool.QueryRow(t.Context(), sql).Scan(&value))
	return value
}

// script is a schedule that a test writes. A ticket stays due until it has been worked.
type script struct {
	// work, if set, is what Work does, and recheck what RecheckProofs does on its nth call.
	work    func(context.Context, service.Ticket) (*service.Ticket, error)
	recheck func(n int) error

	mu  sync.Mutex
	due []service.Ticket
	calls
}

type calls struct {
	rounds, rechecks int
	worked           []service.Ticket
}

func (s *script) add(tickets ...service.Ticket) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.due = append(s.due, tickets...)
}

func (s *script) seen() calls {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls
}

func (s *script) awaitRounds(t *testing.T, more int) {
	t.Helper()
	before := s.seen().rounds
	await(t, "rounds", func() bool { return s.seen().rounds >= before+more })
}

func (s *script) awaitWork(t *testing.T, ticket service.Ticket) {
	t.Helper()
	await(t, "work on "+ticket.Site, func() bool { return slices.Contains(s.seen().worked, ticket) })
}

func (s *script) Due(context.Context) ([]service.Ticket, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rounds++
	return slices.Clone(s.due), nil
}

func (s *script) Work(ctx context.Context, ticket service.Ticket) (*service.Ticket, error) {
	s.mu.Lock()
	s.worked = append(s.worked, ticket)
	s.due = slices.DeleteFunc(s.due, func(due service.Ticket) bool { return due == ticket })
	s.mu.Unlock()
	if s.work == nil {
		return nil, nil
	}
	return s.work(ctx, ticket)
}

func (s *script) RecheckProofs(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rechecks++
	if s.recheck == nil {
		return nil
	}
	return s.recheck(s.rechecks)
}

// transcript is a log that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *transcript) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *transcript) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
