package turns_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/turns"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const url = "https://example.test/"

func TestHowLongTheNextInLineWaits(t *testing.T) {
	for name, test := range map[string]struct {
		next string
		// hold has the first turn, and may kill its process.
		hold        func(turn *turns.Turn, kill func())
		least, most time.Duration
	}{
		"for a request that outlasts a ticket": {url, func(turn *turns.Turn, _ func()) {
			time.AfterFunc(time.Minute, func() { turn.End(context.Background(), time.Time{}) })
		}, 61 * time.Second, 61 * time.Second},
		"for a process that was killed":  {url, func(_ *turns.Turn, kill func()) { kill() }, 15 * time.Second, 17 * time.Second},
		"at the twin, on another port":   {"http://www.example.test.:8080/", endNow, time.Second, time.Second},
		"not at all at a different host": {"https://shop.example.test/", endNow, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, start := memory.New(), time.Now()
				alive, kill := context.WithCancel(t.Context())
				defer kill()
				first, err := turns.Take(alive, store, url, time.Second)
				if err != nil {
					t.Fatal(err)
				}
				test.hold(first, kill)
				second, err := turns.Take(t.Context(), store, test.next, time.Second)
				if err != nil {
					t.Fatal(err)
				}
				endNow(second, nil)
				if waited := time.Since(start); waited < test.least || waited > test.most {
					t.Errorf("it waited %v, want %v to %v", waited, test.least, test.most)
				}
			})
		})
	}
}

func endNow(turn *turns.Turn, _ func()) { turn.End(context.Background(), time.Time{}) }

func TestOneWhoGivesUpLeavesTheLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, start := memory.New(), time.Now()
		first, err := turns.Take(t.Context(), store, url, 0)
		if err != nil {
			t.Fatal(err)
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := turns.Take(impatient, store, url, 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got the error %v", err)
		}
		endNow(first, nil)
		third, err := turns.Take(t.Context(), store, url, 0)
		if err != nil || time.Since(start) != time.Second {
			t.Fatalf("the third had its turn after %v, with the error %v", time.Since(start), err)
		}
		endNow(third, nil)
	})
}
