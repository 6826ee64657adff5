package postgres

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/sitewalk-go/sitewalk/internal/testutil/pgtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestLeasesRunOutByTheDatabasesClock(t *testing.T) {
	pool := pgtest.Pool(t)
	// acquire takes the lease for ten minutes on a machine whose clock is wrong, some time from now.
	acquire := func(site string, wrongBy, after time.Duration) error {
		store := open(t, pool)
		store.clock = func() time.Time { return time.Now().Add(wrongBy) }
		now := store.clock().Add(after)
		return store.Acquire(t.Context(), storage.Lease{Site: site, Token: rand.Text(), Expires: now.Add(10 * time.Minute)}, now)
	}
	for _, wrongBy := range [][2]time.Duration{{0, time.Hour}, {0, -time.Hour}, {time.Hour, 0}, {-time.Hour, time.Hour}} {
		site := fmt.Sprint(wrongBy)
		check(t, acquire(site, wrongBy[0], 0))
		if err := acquire(site, wrongBy[1], 5*time.Minute); !errors.Is(err, storage.ErrLeased) {
			t.Errorf("with clocks wrong by %s, a running lease gave error %v", site, err)
		}
		if err := acquire(site, wrongBy[1], 15*time.Minute); err != nil {
			t.Errorf("with clocks wrong by %s, a lease that ran out gave error %v", site, err)
		}
	}
}

func TestALiveLeaseIsRefusedWithoutWaitingForItsBatch(t *testing.T) {
	store, now := open(t, pgtest.Pool(t)), time.Now()
	lease := storage.Lease{Site: site, Token: "holder", Expires: now.Add(time.Hour)}
	check(t, store.Acquire(t.Context(), lease, now))
	check(t, store.write(t.Context(), func(batch transaction) error {
		_, err := batch.renew(t.Context(), lease)
		if refusal := store.Acquire(t.Context(), storage.Lease{Site: site, Token: "other"}, now); !errors.Is(refusal, storage.ErrLeased) {
			t.Errorf("got error %v", refusal)
		}
		return err
	}))
}

func TestAStoreWorksAgainAfterARestart(t *testing.T) {
	server := pgtest.Start(t)
	store := open(t, connect(t, server.URL(), asItIs))
	commit(t, store, storage.Batch{Pages: []storage.Page{{URL: "before"}}})
	server.Stop(t)
	if _, err := store.Sites(t.Context(), everything); err == nil {
		t.Error("a read worked while the server was down")
	}
	err := store.Commit(t.Context(), storage.Batch{Lease: storage.Lease{Site: site, Token: "token"}})
	if err == nil || errors.Is(err, storage.ErrLeaseLost) {
		t.Errorf("a write gave error %v while the server was down", err)
	}
	server.Restart(t)
	commit(t, store, storage.Batch{Pages: []storage.Page{{URL: "after"}}})
	pages, err := store.Pages(t.Context(), site, 1, everything)
	check(t, err)
	equal(t, "pages", pages, []storage.Page{{URL: "after"}, {URL: "before"}})
}

// deafConn breaks once the server has answered the COMMIT of some pages, if lose says so, and the client never learns the answer.
type deafConn struct {
	net.Conn
	lose       func() bool
	hasPages   bool
	committing atomic.Bool
}

func (c *deafConn) Write(message []byte) (int, error) {
	if bytes.Contains(message, []byte(`copy "sitewalk"."page_records"`)) {
		c.hasPages = true
	}
	if c.hasPages && bytes.HasSuffix(message, []byte("commit\x00")) {
		c.hasPages = false
		c.committing.Store(c.lose())
	}
	return c.Conn.Write(message)
}

func (c *deafConn) Read(answer []byte) (int, error) {
	n, err := c.Conn.Read(answer)
	if c.committing.Load() {
		return 0, errors.Join(io.ErrUnexpectedEOF, c.Close())
	}
	return n, err
}

func TestACrawlResumesAfterACommitWhoseAnswerIsLost(t *testing.T) {
	var untilLoss atomic.Int32
	pool := connect(t, pgtest.URL(t), func(config *pgxpool.Config) {
		config.ConnConfig.AfterNetConnect = func(_ context.Context, _ *pgconn.Config, conn net.Conn) (net.Conn, error) {
			return &deafConn{Conn: conn, lose: func() bool { return untilLoss.Add(-1) == 0 }}, nil
		}
	})
	store, served := open(t, pool), testsite.New(t, testsite.Tree(600, 5))
	for range 2 {
		untilLoss.Store(2)
		if _, err := tryCrawl(t, store, served); err == nil || !strings.Contains(err.Error(), "saving the crawl") {
			t.Fatalf("got error %v", err)
		}
	}
	crawled := crawl(t, store, served)
	equal(t, "ID and pages", []int{int(crawled.ID), crawled.Counts.OK}, []int{1, 600})
	equal(t, "pages with a place in the graph, and links", query(t, pool, `
		SELECT count(*) FROM sitewalk.pages WHERE depth IS NOT NULL UNION ALL SELECT count(*) FROM sitewalk.links`),
		[]string{"600", "1199"})
}

func TestWritesWithoutTheLeaseLeaveNothingOfADeletedCrawl(t *testing.T) {
	pool := pgtest.Pool(t)
	store := open(t, pool)
	for range 20 {
		commit(t, store, storage.Batch{})
		var group sync.WaitGroup
		for _, write := range []func() error{
			func() error {
				return store.PutDocuments(t.Context(), []storage.Document{{Site: site, Key: "k", Crawl: 1, Value: []byte("v")}})
			},
			func() error {
				return store.PutVectors(t.Context(), site, 1, "m", []storage.Vector{{Hash: "a", Values: []float32{1}}})
			},
			func() error {
				return store.Delete(t.Context(),
					storage.Deletion{Lease: storage.Lease{Site: site, Token: "token"}, Scope: storage.DeleteCrawl, Crawl: 1})
			},
		} {
			group.Go(func() {
				if err := write(); err != nil && !errors.Is(err, storage.ErrNotFound) {
					t.Error(err)
				}
			})
		}
		group.Wait()
		equal(t, "what is left",
			query(t, pool, `SELECT key FROM sitewalk.documents UNION ALL SELECT hash FROM sitewalk.page_embeddings`), nil)
	}
}
