package sitewalk

import (
	"container/heap"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// readyURL is a [storage.QueuedURL] without a hold, in under half the bytes.
type readyURL struct {
	url             string
	order, turn     int64
	priority, depth int
	lead            *storage.Lead // nil for most
}

// place has the fields by which URLs are put in order.
func (u *readyURL) place() storage.QueuedURL {
	return storage.QueuedURL{Order: u.order, Priority: u.priority, Turn: u.turn}
}

// readyQueue is a heap of the URLs that may be visited.
type readyQueue []readyURL

func (q *readyQueue) Len() int { return len(*q) }
func (q *readyQueue) Less(i, j int) bool {
	return storeio.CompareQueued((*q)[i].place(), (*q)[j].place()) < 0
}
func (q *readyQueue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }

func (q *readyQueue) Push(item any) {
	ready, _ := item.(readyURL)
	*q = append(*q, ready)
}

// Pop returns nothing, as the caller has read the first URL already.
func (q *readyQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

// add queues a URL, given a copy of its lead that never changes, or nil if it has none.
func (q *readyQueue) add(queued storage.QueuedURL, lead *storage.Lead) {
	heap.Push(q, readyURL{
		url: queued.URL, order: queued.Order, turn: queued.Turn, priority: queued.Priority, depth: queued.Depth, lead: lead,
	})
}

// takeFirst needs a queue that is not empty.
func (q *readyQueue) takeFirst() storage.QueuedURL {
	first := (*q)[0]
	heap.Pop(q)
	queued := first.place()
	queued.URL, queued.Depth = first.url, first.depth
	if first.lead != nil {
		queued.Lead = *first.lead
	}
	return queued
}

// next takes the URL to visit. A steered crawl stores its turn, so that what could not overtake it cannot after a resume either.
func (f *frontier) next() (storage.QueuedURL, bool) {
	for len(f.ready) > 0 {
		queued := f.ready.takeFirst()
		if f.known[queued.URL].recorded {
			continue
		}
		if f.decide != nil && queued.Turn == 0 {
			f.lastOrder++
			queued.Turn = f.lastOrder
			f.queued = append(f.queued, queued)
		}
		return queued, true
	}
	return storage.QueuedURL{}, false
}
