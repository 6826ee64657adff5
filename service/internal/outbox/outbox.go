// Package outbox stores alerts until they are delivered.
//
// A site has two documents, which go when it does: its deliveries, and its memory of what it has told. While a delivery
// is pending, the site also has an entry in one list that all sites share, so finding what is due reads no site. The three
// change in one write.
package outbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	deliveriesKey = "sitewalk/alert/deliveries"
	memoryKey     = "sitewalk/alert/memory"
	entryPrefix   = "sitewalk/alert/pending/"

	// retryFor is how long an alert is tried.
	retryFor = 72 * time.Hour
	// A site keeps the newest maxKept of its delivered alerts for keepDelivered, and as many failed ones for good.
	maxKept       = 50
	keepDelivered = 30 * 24 * time.Hour
	// maxConflicts is how often a write may lose to another before it gives up.
	maxConflicts = 20
)

// Memory is what a site's alerts have said that a later crawl could say again.
type Memory struct {
	// Troubles has the keys of those told since the last crawl that had none.
	Troubles []uint64 `json:"troubles,omitempty"`
	// Told has the keys of findings, pages and fixes, sorted.
	Told []uint64 `json:"told,omitempty"`
	// Doubted has the keys of errors that only may have been new, sorted. They are told once a later crawl confirms them.
	Doubted []uint64 `json:"doubted,omitempty"`
	// Examined is the last sound crawl whose news was told.
	Examined int64 `json:"examined,omitempty"`
}

// entry is a site's place in the shared list.
type entry struct {
	Site string `json:"site"`
	// At is when its next attempt is due, and Retry is true if that is not the alert's first.
	At    time.Time `json:"at"`
	Retry bool      `json:"retry,omitempty"`
}

// entries reads a damaged entry as one that is due, which has it written again.
func entries() storeio.Collection[entry] {
	return storeio.Collection[entry]{
		Prefix:      entryPrefix,
		Valid:       func(e *entry, _, site string) bool { return e.Site == site },
		Placeholder: func(_, site string, _ error) *entry { return &entry{Site: site} },
	}
}

// Raise stores the alert that compose returns, if any, together with what it makes of the site's memory. It does nothing
// if an alert with that ID is stored. Compose may be called more than once.
func Raise(ctx context.Context, store storage.Storage, site, id string, compose func(*Memory) *alert.Alert) error {
	return update(ctx, store, site, func(box *box) error {
		if box.find(id) != nil {
			return nil
		}
		memory, err := read[Memory](ctx, store, site, memoryKey)
		if err != nil {
			return err
		}
		if raised := compose(&memory.value); raised != nil {
			raised.ID = id
			box.deliveries = append(box.deliveries, pending(*raised))
		}
		box.memory = memory
		return nil
	})
}

// LastExamined returns the site's [Memory.Examined], or 0.
func LastExamined(ctx context.Context, store storage.Storage, site string) (int64, error) {
	memory, err := read[Memory](ctx, store, site, memoryKey)
	if err != nil {
		return 0, err
	}
	return memory.value.Examined, nil
}

func pending(raised alert.Alert) alert.Delivery {
	now := journal.Now()
	return alert.Delivery{Alert: raised, State: alert.StatePending, NextAttemptAt: now, GiveUpAt: now.Add(retryFor)}
}

// List returns a site's deliveries, newest first.
func List(ctx context.Context, store storage.Storage, site string) ([]alert.Delivery, error) {
	stored, err := readDeliveries(ctx, store, site)
	if err != nil {
		return nil, err
	}
	slices.Reverse(stored.value)
	return stored.value, nil
}

// Retry makes a site's failed deliveries new again, and its pending ones due. It returns how many there are of both.
func Retry(ctx context.Context, store storage.Storage, site string) (count int, err error) {
	err = update(ctx, store, site, func(box *box) error {
		count = 0
		for i, delivery := range box.deliveries {
			if delivery.State != alert.StateDelivered {
				box.deliveries[i] = pending(delivery.Alert)
				count++
			}
		}
		return nil
	})
	return count, err
}

// Tidy brings the shared list in line with a site's deliveries, as is needed once the site has been deleted.
func Tidy(ctx context.Context, store storage.Storage, site string) error {
	return update(ctx, store, site, func(*box) error { return nil })
}

// box is a site's documents during a change.
type box struct {
	// deliveries has the oldest first.
	deliveries []alert.Delivery
	// memory is nil unless it is to be written too.
	memory *document[Memory]
}

func (b *box) find(id string) *alert.Delivery {
	if i := slices.IndexFunc(b.deliveries, func(d alert.Delivery) bool { return d.Alert.ID == id }); i >= 0 {
		return &b.deliveries[i]
	}
	return nil
}

// next returns the pending delivery that is due soonest, or nil.
func (b *box) next() (next *alert.Delivery) {
	for i, delivery := range b.deliveries {
		if delivery.State == alert.StatePending && (next == nil || delivery.NextAttemptAt.Before(next.NextAttemptAt)) {
			next = &b.deliveries[i]
		}
	}
	return next
}

func (b *box) prune() {
	var kept []alert.Delivery
	counts := map[alert.State]int{}
	for _, delivery := range slices.Backward(b.deliveries) {
		counts[delivery.State]++
		aged := delivery.State == alert.StateDelivered && time.Since(delivery.EndedAt) > keepDelivered
		if delivery.State == alert.StatePending || counts[delivery.State] <= maxKept && !aged {
			kept = append(kept, delivery)
		}
	}
	slices.Reverse(kept)
	b.deliveries = kept
}

// update changes a site's documents, and starts again if another writer got in between.
func update(ctx context.Context, store storage.Storage, site string, change func(*box) error) error {
	for conflicts := 0; ; conflicts++ {
		if err := tryUpdate(ctx, store, site, change); !errors.Is(err, storage.ErrConflict) || conflicts == maxConflicts {
			return err
		}
	}
}

func tryUpdate(ctx context.Context, store storage.Storage, site string, change func(*box) error) error {
	deliveries, err := readDeliveries(ctx, store, site)
	if err != nil {
		return err
	}
	listed, err := read[entry](ctx, store, storeio.Everyone, entryPrefix+site)
	if err != nil {
		return err
	}
	box := &box{deliveries: deliveries.value}
	if err := change(box); err != nil {
		return err
	}
	box.prune()
	deliveries.value = box.deliveries
	listed.value = entry{}
	if next := box.next(); next != nil {
		listed.value = entry{Site: site, At: next.NextAttemptAt, Retry: next.Attempts > 0}
	}
	var write batch
	write.add(deliveries.encode())
	write.add(listed.encode())
	if box.memory != nil {
		write.add(box.memory.encode())
	}
	if write.err != nil || !write.changed {
		return write.err
	}
	return store.PutDocuments(ctx, write.documents)
}

// batch is documents to write together. Those that have not changed go too, so that their versions are checked.
type batch struct {
	documents []storage.Document
	changed   bool
	err       error
}

func (b *batch) add(document storage.Document, changed bool, err error) {
	b.documents = append(b.documents, document)
	b.changed = b.changed || changed
	b.err = errors.Join(b.err, err)
}

// document is a stored document, and the value that it is to have.
type document[T any] struct {
	stored  storage.Document
	value   T
	damaged bool
}

// readDeliveries puts an alert that says so in the place of those that cannot be read.
func readDeliveries(ctx context.Context, store storage.Storage, site string) (*document[[]alert.Delivery], error) {
	deliveries, err := read[[]alert.Delivery](ctx, store, site, deliveriesKey)
	if err != nil || !deliveries.damaged {
		return deliveries, err
	}
	reasons := []alert.Reason{{
		Kind: alert.Failed, Count: 1, Code: "alerts_lost", Summary: "its record of alerts was damaged, and some may not have been delivered",
	}}
	id := storeio.HashedKey("alert_", fmt.Sprintf("%s damaged %d", site, deliveries.stored.Version))
	deliveries.value = []alert.Delivery{pending(alert.Alert{
		ID: id, Type: alert.TypeCrawl, Timestamp: journal.Now(), Text: Text(site, reasons), Site: site, Reasons: reasons,
	})}
	return deliveries, nil
}

// read gives a document that is missing or damaged the zero value, since a damaged one must not stop all later alerts.
func read[T any](ctx context.Context, store storage.Storage, site, key string) (*document[T], error) {
	stored, err := storeio.Document(ctx, store, site, key)
	if err != nil {
		return nil, err
	}
	var value T
	if content, err := codec.Content(stored.Value); err != nil || json.Unmarshal(content, &value) != nil {
		return &document[T]{stored: stored, damaged: len(stored.Value) > 0}, nil
	}
	return &document[T]{stored: stored, value: value}, nil
}

// encode returns the document with its new value. The zero value removes it.
func (d *document[T]) encode() (_ storage.Document, changed bool, err error) {
	content, err := json.Marshal(d.value)
	zero, _ := json.Marshal(*new(T))
	encoded := d.stored
	encoded.Value = nil
	if !bytes.Equal(content, zero) {
		encoded.Value = codec.Data(content)
	}
	return encoded, !bytes.Equal(encoded.Value, d.stored.Value), err
}
