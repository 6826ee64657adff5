package worker

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage/postgres"
)

const (
	databaseVariable = "SITEWALK_TEST_AS_WORKER"
	// slots is how many sites each process crawls at once.
	slots = 6
)

// TestMain lets a test run a worker as a process of its own.
func TestMain(m *testing.M) {
	url := os.Getenv(databaseVariable)
	if url == "" {
		os.Exit(m.Run())
	}
	if err := workUntilInputEnds(url); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// workUntilInputEnds cannot outlive the test, however that ends.
func workUntilInputEnds(url string) error {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	pool, err := pgxpool.New(ctx, url+"&pool_max_conns=10")
	if err != nil {
		return err
	}
	defer pool.Close()
	store, err := postgres.Open(ctx, pool, postgres.Config{})
	if err != nil {
		return err
	}
	config := signingConfig()
	config.Logger = slog.New(slog.NewTextHandler(os.Stderr, nil))
	svc, err := service.New(store, config)
	if err != nil {
		return err
	}
	return run(ctx, pool, &naming{Service: svc}, Config{Concurrency: slots, Interval: time.Second, Logger: config.Logger})
}

// naming makes each slice a visitor.
type naming struct {
	*service.Service
	slices atomic.Int64
}

func (n *naming) Work(ctx context.Context, ticket service.Ticket) (*service.Ticket, error) {
	name := visitor{Client: river.ClientFromContext[pgx.Tx](ctx).ID(), Slice: n.slices.Add(1)}
	return n.Service.Work(context.WithValue(ctx, visitorKey{}, name), ticket)
}

// process is a worker in a process of its own.
type process struct {
	*exec.Cmd
	input io.Closer
	log   transcript
}

func startProcess(t *testing.T, url string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), must(os.Executable())(t))}
	p.Env = append(os.Environ(), databaseVariable+"="+url)
	p.Stdout = &p.log
	p.Stderr = &p.log
	p.input = must(p.StdinPipe())(t)
	check(t, p.Start())
	t.Cleanup(func() {
		_ = p.Wait() // The end of the test has killed it, if nothing did before.
		if strings.Contains(p.log.String(), "DATA RACE") {
			t.Error("a worker had a data race")
		}
		if t.Failed() {
			t.Logf("the log of process %d:\n%s", p.Process.Pid, &p.log)
		}
	})
	return p
}

var startedLine = regexp.MustCompile(`msg="worker started" id=(\S+)`)

// client waits for the process to start, and returns the ID of its River client.
func (p *process) client(t *testing.T) string {
	await(t, "a worker to start", func() bool { return startedLine.MatchString(p.log.String()) })
	return startedLine.FindStringSubmatch(p.log.String())[1]
}

// kill ends the process with SIGKILL.
func (p *process) kill(t *testing.T) {
	check(t, p.Process.Kill())
	if p.Wait() == nil {
		t.Error("the worker that was killed ended in good order")
	}
}

func (p *process) stop(t *testing.T) {
	check(t, p.input.Close())
	check(t, p.Wait())
}
