package hostqueue_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const url = "https://example.test/"

var errDown = errors.New("the store is down")

// link is one process's way to a store. Cutting it is what the others see of a killed process.
type link struct {
	storage.Storage
	cut   atomic.Bool
	delay atomic.Int64
}

func (l *link) PutDocuments(ctx context.Context, documents []storage.Document) error {
	if l.cut.Load() {
		return errDown
	}
	time.Sleep(time.Duration(l.delay.Load()))
	return l.Storage.PutDocuments(ctx, documents)
}

func newMember(t *testing.T, store storage.Storage, url string) *hostqueue.Member {
	member := hostqueue.NewMember(url, hostqueue.Config{Store: store, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { leave(t, member) })
	return member
}

func leave(t *testing.T, member *hostqueue.Member) {
	if err := member.Close(); err != nil {
		t.Error(err)
	}
}

func await(ctx context.Context, member *hostqueue.Member) (hostqueue.Turn, error) {
	for {
		turn, wait, err := member.Start(ctx)
		if wait == nil {
			return turn, err
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return turn, ctx.Err()
		}
	}
}

func start(t *testing.T, member *hostqueue.Member) hostqueue.Turn {
	t.Helper()
	turn, err := await(t.Context(), member)
	if err != nil {
		t.Fatal(err)
	}
	return turn
}

func documents(t *testing.T, store storage.Storage) []storage.Document {
	t.Helper()
	documents, err := store.Documents(t.Context(), storage.DocumentQuery{Site: storeio.Everyone, Limit: 10_000})
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func TestHowLongTheNextInLineWaits(t *testing.T) {
	finish := func(pause time.Duration) func(*hostqueue.Member, *link) {
		return func(first *hostqueue.Member, _ *link) {
			first.SetPace(hostqueue.Pace{QuietUntil: time.Now().Add(pause)})
			first.End()
			_ = first.Close() // The cleanup checks it.
		}
	}
	for name, test := range map[string]struct {
		next string
		// then is what the first does, with a request in flight.
		then        func(first *hostqueue.Member, store *link)
		least, most time.Duration
	}{
		"for a request that outlasts a ticket": {url, func(first *hostqueue.Member, _ *link) {
			time.AfterFunc(time.Minute, first.End)
		}, time.Minute, 61 * time.Second},
		"for one that has a turn and does not use it": {url, func(first *hostqueue.Member, _ *link) {
			first.End()
		}, time.Second, 2 * time.Second},
		"for a process that was killed": {url, func(_ *hostqueue.Member, store *link) {
			store.cut.Store(true)
		}, 10 * time.Second, 11 * time.Second},
		"for the pause of a process that was killed in it": {url, func(first *hostqueue.Member, store *link) {
			first.SetPace(hostqueue.Pace{QuietUntil: time.Now().Add(time.Minute)})
			first.End()
			synctest.Wait()
			store.cut.Store(true)
		}, time.Minute, time.Minute},
		"for the pause of one that has left": {url, finish(time.Minute), time.Minute, time.Minute},
		"an hour at most":                    {url, finish(1000 * time.Hour), time.Hour, time.Hour},
		"at the twin, on another port":       {"http://www.example.test.:8080/", finish(time.Second), time.Second, time.Second},
		"not at all at a different host":     {"https://shop.example.test/", finish(time.Minute), 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, began := memory.New(), time.Now()
				firstLink := &link{Storage: store}
				first := newMember(t, firstLink, url)
				start(t, first)
				test.then(first, firstLink)
				start(t, newMember(t, store, test.next))
				if waited := time.Since(began); waited < test.least || waited > test.most {
					t.Errorf("it waited %v, want %v to %v", waited, test.least, test.most)
				}
			})
		})
	}
}

func TestEachLoopbackPortIsAHostOfItsOwn(t *testing.T) {
	for _, host := range []string{"localhost", "127.0.0.1", "[::1]"} {
		synctest.Test(t, func(t *testing.T) {
			store := memory.New()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			start(t, newMember(t, store, "http://"+host+":3000/"))
			if _, err := await(ctx, newMember(t, store, "http://"+host+":4000/")); err != nil {
				t.Errorf("another port of %s: %v", host, err)
			}
			if _, err := await(ctx, newMember(t, store, "http://"+host+":3000/")); err == nil {
				t.Errorf("one port of %s gave two turns at once", host)
			}
		})
	}
}

func TestOneWhoGivesUpLeavesTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, began := memory.New(), time.Now()
		first, second := newMember(t, store, url), newMember(t, store, url)
		start(t, first)
		impatient, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		if _, err := await(impatient, second); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got the error %v", err)
		}
		leave(t, second)
		start(t, first) // Its turn goes on, though its first request has not ended.
		if waited := time.Since(began); waited > 6*time.Second {
			t.Errorf("the first went on after %v", waited)
		}
	})
}

func TestAStoreThatFails(t *testing.T) {
	t.Run("for a moment costs no turn, and for long ends it until the store is back", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			store := &link{Storage: memory.New()}
			member := newMember(t, store, url)
			turn := start(t, member)
			store.cut.Store(true)
			time.Sleep(8 * time.Second)
			store.cut.Store(false)
			time.Sleep(time.Minute)
			if turn.Context.Err() != nil {
				t.Fatal("the turn was lost")
			}
			store.cut.Store(true)
			<-turn.Context.Done()
			member.End()
			if _, err := await(t.Context(), member); !errors.Is(err, errDown) {
				t.Errorf("got the error %v", err)
			}
			store.cut.Store(false)
			start(t, member)
		})
	})
	t.Run("by being slow gives a turn that lasts, and a short ticket again once it is fast", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			store := &link{Storage: memory.New()}
			store.delay.Store(int64(11 * time.Second))
			turn := start(t, newMember(t, store, url))
			time.Sleep(5 * time.Minute)
			store.delay.Store(0)
			time.Sleep(time.Minute)
			if turn.Context.Err() != nil {
				t.Fatal("the turn was lost")
			}
			store.cut.Store(true)
			killed := time.Now()
			start(t, newMember(t, store.Storage, url))
			if waited := time.Since(killed); waited > 11*time.Second {
				t.Errorf("the next waited %s", waited)
			}
		})
	})
	t.Run("by being slower than any ticket lasts gives an error", func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			store := &link{Storage: memory.New()}
			store.delay.Store(int64(6 * time.Minute))
			_, err := await(t.Context(), newMember(t, store, url))
			if err == nil || !strings.Contains(err.Error(), "takes longer") {
				t.Errorf("got the error %v", err)
			}
		})
	})
}

func TestADamagedDocumentDoesNotBlockItsHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memory.New()
		first := newMember(t, store, url)
		start(t, first)
		first.End()
		leave(t, first)
		damaged := documents(t, store)
		damaged[0].Value = []byte("\x01damaged")
		if err := store.PutDocuments(t.Context(), damaged); err != nil {
			t.Fatal(err)
		}
		start(t, newMember(t, store, url))
	})
}

func TestDocumentsDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := memory.New()
		visit := func(url string, pause time.Duration) {
			member := newMember(t, store, url)
			start(t, member)
			member.SetPace(hostqueue.Pace{QuietUntil: time.Now().Add(pause)})
			member.End()
			leave(t, member)
		}
		began := time.Now()
		visit(url, time.Hour)
		for i := range 600 { // One a second, of which 60 are recent.
			visit(fmt.Sprintf("https://host%d.test/", i), 0)
			time.Sleep(time.Second)
		}
		if n := len(documents(t, store)); n > 80 {
			t.Errorf("%d documents are left", n)
		}
		visit(url, 0)
		if waited := time.Since(began); waited != time.Hour {
			t.Errorf("a pause of an hour ended after %v", waited)
		}
	})
}
