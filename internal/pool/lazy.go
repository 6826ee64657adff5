package pool

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Lazy is a value that is computed when first needed. A failure is not remembered. The zero value is ready to use.
type Lazy[T any] struct {
	once  sync.Once
	lock  *semaphore.Weighted
	value *T
}

// Get returns the value, waiting for whoever is computing it.
func (l *Lazy[T]) Get(ctx context.Context, compute func() (*T, error)) (*T, error) {
	return l.Update(ctx, func(current *T) (*T, error) {
		if current != nil {
			return current, nil
		}
		return compute()
	})
}

// Update replaces the value by what compute makes of it. If there is none yet, compute is given nil.
func (l *Lazy[T]) Update(ctx context.Context, compute func(current *T) (*T, error)) (*T, error) {
	l.once.Do(func() { l.lock = semaphore.NewWeighted(1) })
	if err := l.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer l.lock.Release(1)
	value, err := compute(l.value)
	if err != nil {
		return nil, err
	}
	l.value = value
	return value, nil
}
