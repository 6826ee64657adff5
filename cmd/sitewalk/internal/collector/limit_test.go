package collector

import "testing"

func TestTheLimitLiesAnEighthAboveThePace(t *testing.T) {
	for _, c := range []struct{ live, extra, goal int64 }{
		{0, 0, smallHeap},
		{smallHeap / 2, smallHeap, 2 * smallHeap},
		{4 * smallHeap, 0, 5 * smallHeap},
	} {
		if got, want := heapLimit(c.live, c.extra, Tight), c.goal*9/8; got != want {
			t.Errorf("%d bytes and %d extra: a limit of %d, want %d", c.live, c.extra, got, want)
		}
	}
}
