package collector

import (
	"runtime/debug"
	"runtime/metrics"
)

// limitMemory gives the heap a soft limit. The runtime applies a percentage to the next collection's live bytes until it is
// adjusted again, which may be late: if a large page has doubled them, the heap would double once more. The limit also
// has the gaps that large pages leave given back to the system.
func limitMemory(limit int64) {
	classes := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
	}
	metrics.Read(classes)
	overhead := classes[0].Value.Uint64()
	for _, class := range classes[1:] {
		overhead -= class.Value.Uint64()
	}
	debug.SetMemoryLimit(limit + int64(overhead))
}

// heapLimit is an eighth more than the heap is meant to reach.
func heapLimit(live, extra int64, most Room) int64 {
	goal := max(smallHeap+extra, live+live*int64(percent(live, extra, most))/100)
	return goal + goal/8
}
