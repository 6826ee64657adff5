package pool

import (
	"runtime"
	"testing"
	"time"
)

func TestSparesKeepALargeValueForOneLargeJob(t *testing.T) {
	var spares SizedSpares[[]int]
	large := &[]int{1}
	spares.Put(large, true)
	if spares.Get(false) == large {
		t.Error("a small job was given the large value")
	}
	if spares.Get(true) != large {
		t.Error("a large job was not given the large value")
	}
	if spares.Get(true) == large {
		t.Error("two jobs were given one value")
	}
}

func TestSparesDoNotKeepALargeValueAlive(t *testing.T) {
	var spares SizedSpares[[]int]
	spares.Put(&[]int{1}, true)
	runtime.GC()
	if got := *spares.Get(true); got != nil {
		t.Errorf("after a collection, got %v", got)
	}
}

func TestSparesDropOnlyWhatGoesUnused(t *testing.T) {
	idle, busy := new(1), new(2)
	spares := Spares[int]{watching: true} // The test has the clock.
	spares.Put(idle)
	spares.Put(busy)
	now := time.Now().Add(time.Hour)
	spares.trim(now)
	spares.Put(spares.Get())
	spares.trim(now.Add(keepFor))
	if got := spares.Get(); got != busy {
		t.Errorf("got %d, and not the value in use", *got)
	}
	if spares.Get() == idle {
		t.Error("the unused value was kept")
	}
}
