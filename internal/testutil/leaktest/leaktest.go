// Package leaktest fails tests that leave goroutines running.
package leaktest

import (
	"log"
	"maps"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"
)

// Main is a TestMain that fails if the tests together leave a goroutine running.
func Main(m *testing.M) {
	before := goroutines()
	if m.Run() == 0 {
		if stacks := leaked(before, patience); stacks != "" {
			log.Fatal("goroutines are still running:\n", stacks)
		}
	}
}

// Watch returns a function that fails the test if a goroutine which has started since is still running.
func Watch(t *testing.T) (check func()) {
	before := goroutines()
	return func() {
		if stacks := leaked(before, patience); stacks != "" {
			t.Error("goroutines are still running:\n", stacks)
		}
	}
}

// patience is how long a goroutine may take to end.
const patience = time.Second

// leaked returns the stacks of the goroutines that are new and do not end in time.
func leaked(before map[string]string, wait time.Duration) string {
	for deadline := time.Now().Add(wait); ; time.Sleep(time.Millisecond) {
		running := goroutines()
		maps.DeleteFunc(running, func(id, _ string) bool { return before[id] != "" })
		if len(running) == 0 || time.Now().After(deadline) {
			return strings.Join(slices.Sorted(maps.Values(running)), "\n\n")
		}
	}
}

// goroutines returns the stacks by goroutine ID, but for the one that delivers signals: fuzzing starts it for good.
func goroutines() map[string]string {
	var dump strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&dump, 2) // A Builder takes every write.
	stacks := map[string]string{}
	for stack := range strings.SplitSeq(dump.String(), "\n\n") {
		if !strings.Contains(stack, "os/signal.loop") {
			stacks[strings.Fields(stack)[1]] = stack
		}
	}
	return stacks
}
