package kept

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const site = "site.example"

type text string

func (t text) Size() int { return len(t) }

// fixture counts how often a value is made.
type fixture struct {
	*testing.T
	store storage.Storage
	shelf *Shelf[string, text]
	made  int
}

func newFixture(t *testing.T, maxBytes int) *fixture {
	store := memory.New()
	return &fixture{T: t, store: store, shelf: NewShelf[string, text](store, maxBytes)}
}

func (f *fixture) put(store storage.Storage, key string, value *text) {
	f.Helper()
	if err := storeio.Put(f.Context(), store, site, key, 0, value); err != nil {
		f.Fatal(err)
	}
}

// get returns a key with the documents that start with it. meanwhile runs once those have been read.
func (f *fixture) get(key string, meanwhile func(storage.Storage)) text {
	f.Helper()
	got, err := f.shelf.Get(f.Context(), key, func(store storage.Storage) (text, time.Time, error) {
		f.made++
		all := text(key)
		for value, err := range storeio.Values[text](f.Context(), store, site, key) {
			if err != nil {
				return "", time.Time{}, err
			}
			all += *value
		}
		if meanwhile != nil {
			meanwhile(store)
		}
		return all, time.Time{}, nil
	})
	if err != nil {
		f.Error(err)
	}
	return got
}

func (f *fixture) want(key string, want text, made int) {
	f.Helper()
	if got := f.get(key, nil); got != want || f.made != made {
		f.Errorf("got %.20q after making %d values, want %.20q after %d", got, f.made, want, made)
	}
}

func TestAValueLastsUntilWhatItReadChanges(t *testing.T) {
	f := newFixture(t, 1<<20)
	f.want("a", "a", 1)
	f.put(f.store, "b1", new(text("unread")))
	f.want("a", "a", 1)
	f.put(f.store, "a1", new(text("x")))
	f.want("a", "ax", 2)
	f.put(f.store, "a1", nil)
	f.put(f.store, "a1", new(text("y"))) // It has the version that it had.
	f.want("a", "ay", 3)
	f.put(f.store, "a1", nil)
	f.want("a", "a", 4)
}

func TestAChangeWhileItIsMadeIsSeen(t *testing.T) {
	f := newFixture(t, 1<<20)
	f.get("a", func(store storage.Storage) {
		f.put(f.store, "a1", new(text("x")))
		// Reading it again must not hide that it has changed.
		for _, err := range storeio.Values[text](t.Context(), store, site, "a") {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
	f.want("a", "ax", 2)
}

func TestItsOwnWritesAreNoChangeUntilTheyAreReplaced(t *testing.T) {
	f := newFixture(t, 1<<20)
	f.get("a", func(store storage.Storage) { f.put(store, "a1", new(text("x"))) })
	f.want("a", "a", 1)
	f.put(f.store, "a1", new(text("y")))
	f.want("a", "ay", 2)
}

func TestSharedValuesAreNotReadAgain(t *testing.T) {
	w := newWitness(memory.New())
	if _, err := storeio.SharedValue(t.Context(), w, site, "model"); err != nil || w.size() > 0 {
		t.Errorf("it noted %v; %v", w.documents, err)
	}
}

func TestTheValueUnusedForLongestGoesFirst(t *testing.T) {
	f := newFixture(t, 5000)
	a, b, c, huge := strings.Repeat("a", 2000), strings.Repeat("b", 2000), strings.Repeat("c", 2000), "d"
	for _, key := range []string{a, b, a, c} {
		f.get(key, nil)
	}
	f.put(f.store, huge, new(text(strings.Repeat("d", 5000))))
	f.get(huge, nil)
	f.want(a, text(a), 4)
	f.want(c, text(c), 4)
	f.want(b, text(b), 5)
}

func TestCallsAtOnceMakeItOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, 1<<20)
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() { f.get("a", func(storage.Storage) { time.Sleep(time.Second) }) })
		}
		calls.Wait()
		f.want("a", "a", 1)
	})
}

func TestAFailureKeepsNothingAndLosesNothing(t *testing.T) {
	f := newFixture(t, 1<<20)
	f.get("a", nil)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, key := range []string{"a", "b"} {
		_, err := f.shelf.Get(cancelled, key, func(storage.Storage) (text, time.Time, error) { return "", time.Time{}, cancelled.Err() })
		if !errors.Is(err, context.Canceled) || len(f.shelf.places) != 1 {
			t.Errorf("%s gave %v, and the shelf has %d places", key, err, len(f.shelf.places))
		}
	}
	f.want("a", "a", 1)
}

func TestAForgottenValueIsMadeAgain(t *testing.T) {
	f := newFixture(t, 1<<20)
	f.get("a", nil)
	f.get("b", nil)
	f.shelf.Forget(func(key string) bool { return key == "a" })
	f.get("a", nil)
	f.get("b", nil)
	if f.made != 3 {
		t.Errorf("%d values were made, want 3", f.made)
	}
}
