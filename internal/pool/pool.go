// Package pool runs tasks side by side and returns their results in the order in
// which they were added.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Pool is a set of workers. One goroutine uses it.
type Pool[T any] struct {
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	queue   chan *task[T]
	tasks   []*task[T] // whose results have not been taken

	weigh       func(T) int
	budget      int
	held        int        // the weight of the results that have not been taken
	heldChanged *sync.Cond // guards held
}

// errExited is the result of a task that ended its goroutine, as t.Fatal does.
var errExited = errors.New("a callback ended its goroutine")

type task[T any] struct {
	run    func(context.Context) (T, error)
	done   chan struct{}
	result T
	weight int
	err    error
}

// Start starts workers for up to capacity tasks at a time. The caller must Stop them.
func Start[T any](ctx context.Context, workers, capacity int) *Pool[T] {
	p := &Pool[T]{queue: make(chan *task[T], capacity), heldChanged: sync.NewCond(new(sync.Mutex))}
	p.ctx, p.cancel = context.WithCancel(ctx)
	for range workers {
		p.workers.Go(func() {
			for task := range p.queue {
				p.run(task)
				p.awaitBudget()
			}
		})
	}
	return p
}

func (p *Pool[T]) run(t *task[T]) {
	defer close(t.done)
	defer Recover(&t.err)
	if p.ctx.Err() == nil {
		t.result, t.err = t.run(p.ctx)
	}
	if p.weigh != nil {
		t.weight = p.weigh(t.result)
		p.hold(t.weight)
	}
	// A task that was interrupted may return a partial result without an error.
	t.err = cmp.Or(context.Cause(p.ctx), t.err)
}

// Limit keeps a worker from taking another task while the results that wait to be taken
// weigh more than the budget. Call it before Add.
func (p *Pool[T]) Limit(budget int, weigh func(T) int) { p.budget, p.weigh = budget, weigh }

func (p *Pool[T]) hold(weight int) {
	p.heldChanged.L.Lock()
	defer p.heldChanged.L.Unlock()
	p.held += weight
	p.heldChanged.Broadcast()
}

// awaitBudget cannot block the oldest task: tasks start in order, so it has started
// if any result is waiting.
func (p *Pool[T]) awaitBudget() {
	p.heldChanged.L.Lock()
	defer p.heldChanged.L.Unlock()
	for p.held > p.budget && p.ctx.Err() == nil {
		p.heldChanged.Wait()
	}
}

// Add queues a task.
func (p *Pool[T]) Add(run func(context.Context) (T, error)) {
	t := &task[T]{run: run, done: make(chan struct{}), err: errExited}
	p.tasks = append(p.tasks, t)
	p.queue <- t
}

// Len returns the number of tasks whose results have not been taken.
func (p *Pool[T]) Len() int { return len(p.tasks) }

// Next waits for the oldest task's result. If wake comes first, ok is false.
func (p *Pool[T]) Next(wake <-chan struct{}) (result T, ok bool, err error) {
	var done chan struct{}
	if len(p.tasks) > 0 {
		done = p.tasks[0].done
	}
	select {
	case <-done:
		oldest := p.tasks[0]
		p.tasks[0], p.tasks = nil, p.tasks[1:]
		p.hold(-oldest.weight)
		return oldest.result, oldest.err == nil, oldest.err
	case <-wake:
		return result, false, nil
	case <-p.ctx.Done():
		return result, false, context.Cause(p.ctx)
	}
}

// Stop ends the tasks that are left, and waits for the workers.
func (p *Pool[T]) Stop() {
	p.cancel()
	p.hold(0) // To wake those that wait for the budget.
	close(p.queue)
	p.workers.Wait()
}

// Finished takes the results, in order, of the tasks that had succeeded before Stop.
func (p *Pool[T]) Finished() (results []T) {
	for _, t := range p.tasks {
		if t.err == nil {
			results = append(results, t.result)
		}
	}
	p.tasks = nil
	return results
}

// Recover turns a panic into an error when deferred. It is for goroutines that run
// a user's code, where a panic would end the user's whole program.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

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
