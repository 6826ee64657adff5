package collector

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
)

func TestTheHeapGrowsLessAsItGetsLarger(t *testing.T) {
	for _, c := range []struct {
		live, extra int64
		want        int
	}{
		{0, 0, maxPercent},
		{smallHeap / 2, 0, 100},
		{smallHeap, 0, 25},
		{smallHeap, 2 * smallHeap, 200},
		{8 * int64(Tight), 0, 12},
		{1 << 40, 1 << 30, minPercent},
	} {
		if got := percent(c.live, c.extra, Tight); got != c.want {
			t.Errorf("%d bytes and %d extra: %d%%, want %d%%", c.live, c.extra, got, c.want)
		}
	}
	if got := percent(1<<40, 0, Ample); got != 25 {
		t.Errorf("with ample room: %d%%, want 25%%", got)
	}
}

func currentPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestThePaceFollowsTheHeapUnlessTheUserSetOne(t *testing.T) {
	debug.SetGCPercent(77)
	for _, user := range [][2]string{{"77", ""}, {"", "1GiB"}} {
		t.Setenv("GOGC", user[0])
		t.Setenv("GOMEMLIMIT", user[1])
		if Pace(Tight); currentPercent() != 77 {
			t.Fatalf("with GOGC and GOMEMLIMIT %q, the pace became %d%%", user, currentPercent())
		}
	}
	t.Setenv("GOMEMLIMIT", "")
	if Pace(Tight); currentPercent() != maxPercent {
		t.Fatalf("a small heap has a pace of %d%%", currentPercent())
	}
	large := make([]byte, smallHeap)
	for currentPercent() > 25 {
		runtime.GC()
	}
	runtime.KeepAlive(large)
}
