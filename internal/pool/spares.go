package pool

import (
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"
)

// Spares keeps working memory from one job to the next. The zero value is ready to use, by many goroutines at once.
//
// A [sync.Pool] drops what has gone unused for two collections, and one large page can cause several. This drops it by the clock.
type Spares[T any] struct {
	mu   sync.Mutex
	free []*T
	// unused is how many at the start of free have not been taken since the time of trimmed.
	unused   int
	trimmed  time.Time
	watching bool
}

// keepFor is how long a spare is sure to be kept. It goes at some later collection.
const keepFor = time.Second / 2

// Get returns the value that was put last, or a zero one.
func (s *Spares[T]) Get() *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.free) - 1
	if last < 0 {
		return new(T)
	}
	spare := s.free[last]
	s.free = slices.Delete(s.free, last, last+1)
	s.unused = min(s.unused, last)
	return spare
}

// Put takes a value that its job has done with.
func (s *Spares[T]) Put(spare *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, spare)
	s.watch()
}

// watch has trim called after the next collection. A timer would belong to the caller's testing/synctest bubble, if it has one.
func (s *Spares[T]) watch() {
	if !s.watching && len(s.free) > 0 {
		s.watching = true
		runtime.AddCleanup(new(*int), func(s *Spares[T]) { s.trim(time.Now()) }, s)
	}
}

func (s *Spares[T]) trim(now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.trimmed) >= keepFor {
		s.free = slices.Delete(s.free, 0, s.unused)
		s.unused, s.trimmed = len(s.free), now
	}
	s.watching = false
	s.watch()
}

// SizedSpares is [Spares] for memory that grows with a page. What a large page needed would stay to the end of a crawl if
// small pages went on using it. So it is kept apart, for the next large page, and only until the collector comes.
type SizedSpares[T any] struct {
	small Spares[T]

	mu    sync.Mutex
	large weak.Pointer[T]
}

// Get returns a value that was put, or a zero one. A job that expects to be small is never given a large one.
func (s *SizedSpares[T]) Get(large bool) *T {
	if !large {
		return s.small.Get()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	spare := s.large.Value()
	if spare == nil {
		return new(T)
	}
	s.large = weak.Pointer[T]{}
	return spare
}

// Put takes a value that its job has done with, and is told whether it is now large.
func (s *SizedSpares[T]) Put(spare *T, large bool) {
	if !large {
		s.small.Put(spare)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.large = weak.Make(spare)
}
