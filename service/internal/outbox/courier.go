package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// attemptTimeout is how long the receiver has, and storeTimeout how long each use of the store.
	attemptTimeout = 20 * time.Second
	storeTimeout   = 10 * time.Second
	// An attempt that fails is repeated after firstWait, and after twice as long each time, up to maxWait.
	firstWait = 5 * time.Second
	maxWait   = time.Hour
	// laneWidth is how many first attempts a courier makes at once, and how many retries.
	laneWidth       = 32
	maxProblemBytes = 300
)

var errNoAnswer = fmt.Errorf("the receiver did not return within %s", attemptTimeout)

// Courier delivers alerts. Any number of them may work on one store.
type Courier struct {
	store   storage.Storage
	send    func(context.Context, alert.Alert) error
	observe func(context.Context, alert.Delivery, error)
	// Retries have a lane of their own, so that no new alert waits for receivers that are known to be failing.
	firsts, retries *semaphore.Weighted
	// busy has the sites that a call of Deliver is working on.
	busy sync.Map
}

// NewCourier returns a courier that hands alerts to send, and tells observe how each attempt ended.
func NewCourier(
	store storage.Storage, send func(context.Context, alert.Alert) error, observe func(context.Context, alert.Delivery, error),
) *Courier {
	return &Courier{
		store: store, send: send, observe: observe,
		firsts: semaphore.NewWeighted(laneWidth), retries: semaphore.NewWeighted(laneWidth),
	}
}

// HasWork reports whether an attempt is due.
func (c *Courier) HasWork(ctx context.Context) (bool, error) {
	due, err := c.due(ctx)
	return len(due) > 0, err
}

// due returns the entries that are due, longest waiting first.
func (c *Courier) due(ctx context.Context) (due []*entry, _ error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	for entry, err := range entries().List(ctx, c.store, storeio.Everyone) {
		if err != nil {
			return nil, err
		}
		if !entry.At.After(time.Now()) {
			due = append(due, entry)
		}
	}
	slices.SortStableFunc(due, func(a, b *entry) int { return a.At.Compare(b.At) })
	return due, nil
}

// Deliver makes an attempt for each site that has one due, and waits for them. It leaves out the sites of calls that
// have yet to return. Its error is the store's, never a receiver's.
func (c *Courier) Deliver(ctx context.Context) error {
	due, err := c.due(ctx)
	if err != nil {
		return err
	}
	var group sync.WaitGroup
	failures := make([]error, len(due))
	for i, entry := range due {
		if _, busy := c.busy.LoadOrStore(entry.Site, true); !busy {
			group.Go(func() {
				defer c.busy.Delete(entry.Site)
				failures[i] = c.attempt(ctx, entry)
			})
		}
	}
	group.Wait()
	for _, err := range failures {
		if err != nil {
			return err // The rest are likely to be the same.
		}
	}
	return nil
}

func (c *Courier) attempt(ctx context.Context, entry *entry) error {
	lane := c.firsts
	if entry.Retry {
		lane = c.retries
	}
	if err := lane.Acquire(ctx, 1); err != nil {
		return err
	}
	defer lane.Release(1)
	claimed, err := c.claim(ctx, entry.Site)
	if err != nil || claimed == nil {
		return err
	}
	return c.settle(ctx, entry.Site, claimed, c.call(ctx, claimed.Alert))
}

// claim returns a delivery that is due, or nil. It stores the attempt as one that will time out, so that nobody else
// makes it meanwhile, and so that it is repeated if this process dies.
func (c *Courier) claim(ctx context.Context, site string) (claimed *alert.Delivery, err error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	err = update(ctx, c.store, site, func(box *box) error {
		claimed = nil
		if next, now := box.next(), journal.Now(); next != nil && !next.NextAttemptAt.After(now) {
			next.Attempts++
			next.NextAttemptAt = now.Add(attemptTimeout + backoff(next.Attempts))
			claimed = new(*next)
		}
		return nil
	})
	return claimed, err
}

func backoff(attempts int) time.Duration { return min(firstWait<<min(max(attempts-1, 0), 20), maxWait) }

// call hands an alert over. It does not wait for a receiver that ignores its context.
func (c *Courier) call(ctx context.Context, raised alert.Alert) error {
	ctx, cancel := context.WithTimeoutCause(ctx, attemptTimeout, errNoAnswer)
	defer cancel()
	result := make(chan error, 1)
	go func() {
		err := errors.New("the receiver ended its goroutine")
		defer func() { result <- err }()
		defer pool.Recover(&err)
		err = c.send(ctx, raised)
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// settle stores how an attempt ended, even if the process is stopping.
func (c *Courier) settle(ctx context.Context, site string, claimed *alert.Delivery, problem error) error {
	interrupted := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	var settled *alert.Delivery
	err := update(ctx, c.store, site, func(box *box) error {
		settled = nil
		delivery := box.find(claimed.Alert.ID)
		switch {
		case delivery == nil || delivery.State == alert.StateDelivered:
		case problem != nil && (delivery.Attempts != claimed.Attempts || delivery.State != alert.StatePending):
			// A later attempt has begun.
		case problem != nil && interrupted:
			delivery.NextAttemptAt = journal.Now()
		default:
			record(delivery, problem)
			settled = new(*delivery)
		}
		return nil
	})
	if err == nil && settled != nil {
		c.observe(ctx, *settled, problem)
	}
	return err
}

func record(delivery *alert.Delivery, problem error) {
	now := journal.Now()
	delivery.State = alert.StateDelivered
	delivery.Problem = ""
	if problem != nil {
		line, _, _ := strings.Cut(problem.Error(), "\n") // Only the log has a panic's stack.
		delivery.State = alert.StateFailed
		delivery.Problem = textutil.Truncate(textutil.Storable(secret.Redact(line)), maxProblemBytes)
	}
	if problem != nil && now.Before(delivery.GiveUpAt) {
		delivery.State = alert.StatePending
		delivery.NextAttemptAt = now.Add(backoff(delivery.Attempts))
		return
	}
	delivery.EndedAt = now
	delivery.NextAttemptAt = time.Time{}
	delivery.GiveUpAt = time.Time{}
}
