// Package pool runs tasks side by side and returns their results in the order in
// which they were added.
package pool

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync"
)

// Pool is a set of workers. One goroutine uses it.
type Pool[T any] struct {
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	queue   chan *task[T]
	tasks   []*task[T] // whose results have not been taken
}

type task[T any] struct {
	run    func(context.Context) (T, error)
	done   chan struct{}
	result T
	err    error
}

// Start starts workers for up to capacity tasks at a time. The caller must Stop them.
func Start[T any](ctx context.Context, workers, capacity int) *Pool[T] {
	p := &Pool[T]{queue: make(chan *task[T], capacity)}
	p.ctx, p.cancel = context.WithCancel(ctx)
	for range workers {
		p.workers.Go(func() {
			for task := range p.queue {
				p.run(task)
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
	// A task that was cut short may have half a result, and not know.
	t.err = cmp.Or(context.Cause(p.ctx), t.err)
}

// Add queues a task.
func (p *Pool[T]) Add(run func(context.Context) (T, error)) {
	t := &task[T]{run: run, done: make(chan struct{})}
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
