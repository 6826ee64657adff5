package sitewalk

import (
	"container/heap"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// readyQueue is a heap of the URLs that may be visited.
type readyQueue []storage.QueuedURL

func (q *readyQueue) Len() int           { return len(*q) }
func (q *readyQueue) Less(i, j int) bool { return storeio.CompareQueued((*q)[i], (*q)[j]) < 0 }
func (q *readyQueue) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }

func (q *readyQueue) Push(item any) {
	queued, _ := item.(storage.QueuedURL)
	*q = append(*q, queued)
}

// Pop returns nothing, as the caller has read the first URL already.
func (q *readyQueue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

// next takes the URL to visit. A steered crawl stores its turn, so that what could not overtake it cannot after a resume either.
func (f *frontier) next() (storage.QueuedURL, bool) {
	for len(f.ready) > 0 {
		queued := f.ready[0]
		heap.Pop(&f.ready)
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
