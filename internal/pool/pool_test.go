package pool

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestHeavyResultsHoldWorkersBackUntilTakenOrStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ran atomic.Int32
		p := Start[int](t.Context(), 1, 10)
		defer p.Stop() // It would wait for ever if it left the worker waiting for room.
		p.Limit(25, func(weight int) int { return weight })
		for range 10 {
			p.Add(func(context.Context) (int, error) {
				ran.Add(1)
				return 10, nil
			})
		}
		for want := int32(3); want <= 5; want++ {
			synctest.Wait()
			if ran.Load() != want {
				t.Errorf("%d tasks have run, want %d", ran.Load(), want)
			}
			if _, _, err := p.Next(nil); err != nil {
				t.Fatal(err)
			}
		}
		synctest.Wait()
	})
}
