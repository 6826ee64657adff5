package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// unreadable is a store whose reads first ask a function whether to fail.
type unreadable struct {
	storage.Storage
	fault func() error
}

func read[T any](u unreadable, value T, err error) (T, error) {
	if fault := u.fault(); fault != nil {
		return *new(T), fault
	}
	return value, err
}

func (u unreadable) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	crawls, err := u.Storage.Crawls(ctx, site, maxID, limit)
	return read(u, crawls, err)
}

func (u unreadable) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	pages, err := u.Storage.Pages(ctx, site, crawl, span)
	return read(u, pages, err)
}

func (u unreadable) Queue(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.QueuedURL, error) {
	queue, err := u.Storage.Queue(ctx, site, crawl, span)
	return read(u, queue, err)
}

func (u unreadable) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	blobs, err := u.Storage.Blobs(ctx, site, hashes)
	return read(u, blobs, err)
}

func (u unreadable) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	documents, err := u.Storage.Documents(ctx, query)
	return read(u, documents, err)
}

var errStore = errors.New("the store is down")

func TestAFailingStoreChangesNoResult(t *testing.T) {
	scenario(t, "whichever read fails, in a recrawl that resumes", func(w *world) {
		want := w.serve(untidy(12)).undisturbed()
		for failAt := int32(1); failAt < 200; failAt++ {
			sound, reads := memory.New(), new(atomic.Int32)
			w.store = sound
			w.crawl()
			w.interruptAt(4)
			w.store = unreadable{sound, func() error {
				if reads.Add(1) == failAt {
					return errStore
				}
				return nil
			}}
			crawl, err := w.try()
			if reads.Load() < failAt {
				equal(w.T, "more than 20 reads were tried", failAt > 20, true)
				return
			}
			w.store = sound
			if err != nil {
				equal(w.T, "the error is the store's", errors.Is(err, errStore), true)
				crawl = w.crawl()
			}
			equal(w.T, fmt.Sprint("pages after failing at read ", failAt), w.lasting(crawl), want)
		}
		w.Error("the crawl never finished")
	})
	scenario(t, "nor one that loses its answer to a commit that it made", func(w *world) {
		want := w.serve(untidy(300)).undisturbed()
		for failAt := int32(1); failAt < 50; failAt++ {
			sound, commits := memory.New(), new(atomic.Int32)
			w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error {
				if err := sound.Commit(ctx, batch); commits.Add(1) != failAt {
					return err
				}
				return errStore
			}}
			if _, err := w.try(); commits.Load() < failAt {
				equal(w.T, "more than five commits were tried", failAt > 5, true)
				return
			} else if !errors.Is(err, errStore) {
				w.Errorf("failing at commit %d gave the error %v", failAt, err)
			}
			crawl := w.crawl()
			equal(w.T, fmt.Sprint("pages after failing at commit ", failAt), w.lasting(crawl), want)
			equal(w.T, "the count of records", crawl.Counts.Total(), len(want))
		}
		w.Error("the crawl never finished")
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type writer func([]byte) (int, error)

func (f writer) Write(p []byte) (int, error) { return f(p) }

// callbacks each have some of a user's code call trip.
var callbacks = map[string]func(w *world, trip func()) sitewalk.Wiring{
	"a progress callback": func(_ *world, trip func()) sitewalk.Wiring {
		return sitewalk.Wiring{Progress: func(sitewalk.Progress) { trip() }}
	},
	"an extractor": func(_ *world, trip func()) sitewalk.Wiring {
		return sitewalk.Wiring{Extractors: []sitewalk.Extractor{sitewalk.NewExtractor("x",
			func(context.Context, *sitewalk.PageContent) (*int, error) {
				trip()
				return nil, nil
			})}}
	},
	"an authoriser": func(_ *world, trip func()) sitewalk.Wiring {
		return sitewalk.Wiring{Authorize: func(context.Context, string, string) error { trip(); return nil }}
	},
	"a logger": func(_ *world, trip func()) sitewalk.Wiring {
		out := writer(func(p []byte) (int, error) { trip(); return len(p), nil })
		return sitewalk.Wiring{Logger: slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: slog.LevelDebug}))}
	},
	"a transport": func(w *world, trip func()) sitewalk.Wiring {
		return sitewalk.Wiring{
			Transport: roundTripper(func(r *http.Request) (*http.Response, error) { trip(); return w.Transport().RoundTrip(r) }),
		}
	},
	"a store's read": func(w *world, trip func()) sitewalk.Wiring {
		w.store = unreadable{w.store, func() error { trip(); return nil }}
		return sitewalk.Wiring{}
	},
	"a store's commit": func(w *world, trip func()) sitewalk.Wiring {
		sound := w.store
		w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error { trip(); return sound.Commit(ctx, batch) }}
		return sitewalk.Wiring{}
	},
}

// A panic on Crawl's own goroutine goes on up it, and one on another comes back as an error.
func crawlOrPanic(w *world, crawler *sitewalk.Crawler) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	_, err = crawler.Crawl(w.Context(), origin)
	return err
}

func TestAPanicDoesNotLeaveTheSiteLocked(t *testing.T) {
	for name, wire := range callbacks {
		scenario(t, "at any call of "+name, func(w *world) {
			w.options.Gap = 200 * ms // So that the journal ticks.
			want := w.serve(untidy(8)).undisturbed()
			for panicAt := int32(1); panicAt < 100; panicAt++ {
				var calls atomic.Int32
				w.store = memory.New()
				wiring := wire(w, func() {
					if calls.Add(1) == panicAt {
						panic("oops")
					}
				})
				if wiring.Transport == nil {
					wiring.Transport = w.Transport()
				}
				err := crawlOrPanic(w, w.crawler().With(wiring))
				if calls.Load() < panicAt {
					equal(w.T, "more than three calls were tried", panicAt > 3, true)
					return
				}
				wantError(w.T, err, "panic: oops")
				w.wiring.Extractors, w.wiring.Progress = wiring.Extractors, func(p sitewalk.Progress) {
					if p.Phase == sitewalk.PhaseWaiting && name != "a store's commit" { // That may be the one to give up the lease.
						w.Errorf("after a panic at call %d the site is locked", panicAt)
					}
				}
				calls.Store(panicAt)
				equal(w.T, fmt.Sprint("pages after a panic at call ", panicAt), w.lasting(w.crawl()), want)
			}
			w.Error("the crawl never finished")
		})
	}
	scenario(t, "and a callback that ends its goroutine loses no page", func(w *world) {
		w.wiring = callbacks["an extractor"](w, runtime.Goexit)
		_, err := w.serve(Tree(5, 2)).try()
		wantError(w.T, err, "ended its goroutine")
	})
}

func TestLargePagesDoNotPileUp(t *testing.T) {
	noise := make([]byte, 1<<20) // It does not compress.
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for i := range noise {
		noise[i] |= 0x80
	}
	routes := Routes{
		"/": Links(Paths(100)...), "/robots.txt": Status(404), "/sitemap.xml": Status(404), "/p1": Slow(10*time.Second, HTML("")),
	}
	routes["*"] = Respond(200, "<meta charset=koi8-r><!--"+string(noise), "Content-Type: text/html")
	scenario(t, "while they are being read", func(w *world) {
		var reading, most atomic.Int32
		w.options.MaxPages = 30
		w.wiring = callbacks["an extractor"](w, func() {
			now := reading.Add(1)
			most.CompareAndSwap(now-1, now)
			time.Sleep(time.Second)
			reading.Add(-1)
		})
		w.serve(routes).crawl()
		equal(w.T, "pages of 1 MiB read at once", most.Load(), 3)
	})
	scenario(t, "behind a slow page, or before a commit", func(w *world) {
		sound, heaviest := w.store, 0
		w.store = faulty{sound, func(ctx context.Context, batch storage.Batch) error {
			heaviest = max(heaviest, codec.Weigh(batch.Blobs))
			return sound.Commit(ctx, batch)
		}}
		equal(w.T, "pages", w.serve(routes).crawl().Counts.OK, 101)
		early := slices.IndexFunc(w.Log(), func(r Request) bool { return r.At >= 10*time.Second })
		if early < 32 || early > 60 || heaviest > 34<<20 {
			w.Errorf("%d requests were made while the slow page was awaited, and one batch had %d bytes", early, heaviest)
		}
	})
}
