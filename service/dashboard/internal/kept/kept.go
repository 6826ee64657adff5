// Package kept keeps values that are slow to make from a store, for as long as the store would give the same.
//
// Nothing has to tell it of a change, so it sees those of other processes too: it notes what was read to make a value, and
// reads that again before each use.
package kept

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Value is something that never changes once it is made.
type Value interface {
	// Size is the memory that it holds, in bytes.
	Size() int
}

// Maker makes a value from its key and from what it reads through the store that it is given, and from nothing else. If
// the value depends on the time too, it says when that ends.
type Maker[V Value] func(storage.Storage) (_ V, expires time.Time, _ error)

// Shelf holds the values that were last used, up to a size. It is safe for concurrent use.
type Shelf[K comparable, V Value] struct {
	store    storage.Storage
	maxBytes int

	mu     sync.Mutex
	places map[K]*place[V]
	uses   int64
}

type place[V Value] struct {
	item pool.Lazy[item[V]]
	// The shelf's lock guards these. users counts the calls that have the place or wait for it.
	users, size int
	lastUse     int64
}

type item[V Value] struct {
	value   V
	source  *witness
	expires time.Time
}

// NewShelf returns an empty shelf for values that are made from a store.
func NewShelf[K comparable, V Value](store storage.Storage, maxBytes int) *Shelf[K, V] {
	return &Shelf[K, V]{store: store, maxBytes: maxBytes, places: map[K]*place[V]{}}
}

// Get returns the value for a key, and makes it if none is kept that is up to date. Calls with one key take turns, so that
// it is made once for them all.
func (s *Shelf[K, V]) Get(ctx context.Context, key K, maker Maker[V]) (value V, err error) {
	p := s.take(key)
	size := 0
	defer func() { s.release(key, p, size) }()
	got, err := p.item.Update(ctx, func(last *item[V]) (_ *item[V], err error) {
		if ok, err := last.isCurrent(ctx); ok || err != nil {
			return last, err
		}
		made := &item[V]{source: newWitness(s.store)}
		made.value, made.expires, err = maker(made.source)
		return made, err
	})
	if err != nil {
		return value, err
	}
	size = got.value.Size() + got.source.size()
	return got.value, nil
}

// Forget drops the values of some keys.
func (s *Shelf[K, V]) Forget(matches func(K) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.places, func(key K, _ *place[V]) bool { return matches(key) })
}

func (i *item[V]) isCurrent(ctx context.Context) (bool, error) {
	if i == nil || !i.expires.IsZero() && !time.Now().Before(i.expires) {
		return false, nil
	}
	return i.source.unchanged(ctx)
}

func (s *Shelf[K, V]) take(key K) *place[V] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.places[key] == nil {
		s.places[key] = new(place[V])
	}
	s.places[key].users++
	return s.places[key]
}

// release takes the size 0 from a call that failed, which leaves any earlier value where it was.
func (s *Shelf[K, V]) release(key K, p *place[V], size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.users--
	if size > 0 {
		s.uses++
		p.size = size
		p.lastUse = s.uses
	}
	if p.users == 0 && (p.size == 0 || p.size > s.maxBytes) {
		delete(s.places, key)
	}
	s.trim()
}

// trim drops the values that have gone unused for longest, until the rest fit. Those in use stay.
func (s *Shelf[K, V]) trim() {
	newestFirst := func(a, b K) int { return cmp.Compare(s.places[b].lastUse, s.places[a].lastUse) }
	total := 0
	for _, key := range slices.SortedFunc(maps.Keys(s.places), newestFirst) {
		p := s.places[key]
		total += p.size
		if total > s.maxBytes && p.users == 0 {
			delete(s.places, key)
		}
	}
}
