// Package collector sets the pace of Go's garbage collector for a command. By default the heap doubles between collections,
// which collects a small one needlessly often and lets a large one take twice its size.
package collector

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

const (
	// smallHeap is the size up to which a heap may grow between collections, however little of it is live. Past it, by a quarter.
	smallHeap = 80 << 20
	// bytesPerPage adds to that for each page of a crawl. Its model will take more, so this does not raise the peak.
	bytesPerPage = 800
	// minPercent keeps the collector's work in proportion to the job. maxPercent bounds a heap whose live part has just leapt.
	minPercent = 8
	maxPercent = 400
)

// Room is the most bytes by which a large heap should grow between collections.
type Room int64

// Tight is for the commands that must fit a million pages in memory. It can double the CPU time of others.
const (
	Tight Room = 128 << 20
	Ample Room = math.MaxInt64
)

var (
	started sync.Once
	// extra is how many bytes the heap may have beyond smallHeap.
	extra atomic.Int64
)

// Pace adjusts the collector after each collection, for the rest of the process. It does nothing if GOGC or GOMEMLIMIT is set.
func Pace(most Room) {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		started.Do(func() { adjust(most) })
	}
}

// Expect tells how many pages a crawl has read so far.
func Expect(read int) { Allow(int64(read) * bytesPerPage) }

// Allow lets the heap grow by so many more bytes between collections, for work whose speed matters more than its peak.
func Allow(bytes int64) { extra.Store(bytes) }

func adjust(most Room) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetGCPercent(percent(live, extra.Load(), most))
	limitMemory(heapLimit(live, extra.Load(), most))
	runtime.AddCleanup(new(*int), adjust, most) // The next collection frees it.
}

// percent returns by how much a heap may grow before its next collection.
func percent(live, extra int64, most Room) int {
	room := max(smallHeap+extra-live, min(live/4, int64(most)))
	return int(min(max(100*room/max(live, 1), minPercent), maxPercent))
}
