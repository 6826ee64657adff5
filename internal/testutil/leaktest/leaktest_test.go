package leaktest

import (
	"strings"
	"testing"
)

func TestAGoroutineHasLeakedUntilItEnds(t *testing.T) {
	before := goroutines()
	release := make(chan struct{})
	go func() { <-release }()
	if stacks := leaked(before, 0); !strings.Contains(stacks, t.Name()) {
		t.Errorf("the blocked goroutine is not among %q", stacks)
	}
	close(release)
	if stacks := leaked(before, patience); stacks != "" {
		t.Errorf("these are left: %s", stacks)
	}
}
