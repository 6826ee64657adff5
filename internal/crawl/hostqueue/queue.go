package hostqueue

import (
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	keyPrefix = "sitewalk/turns/"
	// keepFor is how long a document is kept once it holds nobody back. A key that is removed starts again at
	// version 1, so one that was removed at once could be mistaken for its successor by a writer who had just read it.
	keepFor = time.Minute
	// sweepSize is how many documents a sweep looks at in each of two places.
	sweepSize = 32
)

// queue is one host's document. The first ticket has the turn, or is about to.
type queue struct {
	Tickets []ticket `json:"tickets,omitempty"`
	// LastEnd is when the last request ended, and QuietUntil how long the host is to be left alone.
	LastEnd    time.Time `json:"last_end,omitzero"`
	QuietUntil time.Time `json:"quiet_until,omitzero"`
	// Limit is [Pace.Limit].
	Limit int `json:"limit,omitempty"`
	// Overrun is how long the last turn's requests went on after it should have ended.
	Overrun time.Duration `json:"overrun,omitempty"`
}

type ticket struct {
	ID      string    `json:"id"`
	Expires time.Time `json:"expires"`
}

// hostOf returns the name that a URL's host, on any port, has in common with its www twin.
// The ports of this machine are different programs, and each is a host of its own.
func hostOf(url string) string {
	name := strings.TrimPrefix(strings.TrimRight(urls.Hostname(url), "."), "www.")
	address, _ := netip.ParseAddr(name)
	if name == "localhost" || address.IsLoopback() {
		return urls.BareHost(url)
	}
	return name
}

// decode reads a damaged document as an empty one, which the next write replaces.
func decode(document storage.Document) queue {
	var q queue
	content, err := codec.Content(document.Value)
	if err != nil || json.Unmarshal(content, &q) != nil {
		return queue{}
	}
	return q
}

func (q *queue) place(id string) int {
	return slices.IndexFunc(q.Tickets, func(t ticket) bool { return t.ID == id })
}

// dropExpired removes the tickets of others whose processes are gone. One may have been in mid-request.
func (q *queue) dropExpired(own string, now time.Time) (dropped bool) {
	q.Tickets = slices.DeleteFunc(q.Tickets, func(t ticket) bool {
		if t.ID == own || t.Expires.After(now) {
			return false
		}
		q.LastEnd = Latest(q.LastEnd, t.Expires)
		dropped = true
		return true
	})
	return dropped
}

func (q *queue) busyUntil() time.Time {
	until := Latest(q.LastEnd, q.QuietUntil)
	for _, t := range q.Tickets {
		until = Latest(until, t.Expires)
	}
	return until
}

// sweep removes some documents that are no longer needed: those that follow a key, and the first of all.
// It runs whenever one is added, so they cannot pile up, and what it fails to remove is left to the next.
func sweep(ctx context.Context, store storage.Storage, key string) {
	for _, from := range []string{key, keyPrefix} {
		documents, err := store.Documents(ctx, storage.DocumentQuery{
			Site: storeio.Everyone, Prefix: keyPrefix, FromSite: storeio.Everyone, FromKey: from, Limit: sweepSize,
		})
		if err != nil {
			return
		}
		var stale []storage.Document
		for _, document := range documents {
			if q := decode(document); time.Since(q.busyUntil()) > keepFor {
				document.Value = nil
				stale = append(stale, document)
			}
		}
		if len(stale) > 0 {
			_ = store.PutDocuments(ctx, stale)
		}
	}
}

// Latest returns the later of two times.
func Latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Scratch is a store for a crawl that is not to be kept, but has to take its turns with those that are.
type Scratch struct {
	storage.Storage
	// Kept is the store that has the queues.
	Kept storage.Storage
	// Only, unless nil, has the URLs that a check of the crawl requests. Their history is in Kept.
	Only map[string]bool
}

func (s Scratch) storeOf(site string) storage.Storage {
	if site == storeio.Everyone {
		return s.Kept
	}
	return s.Storage
}

// Documents implements [storage.Storage].
func (s Scratch) Documents(ctx context.Context, query storage.DocumentQuery) ([]storage.Document, error) {
	return s.storeOf(query.Site).Documents(ctx, query)
}

// PutDocuments implements [storage.Storage], for documents of one site.
func (s Scratch) PutDocuments(ctx context.Context, documents []storage.Document) error {
	if len(documents) == 0 {
		return ctx.Err()
	}
	return s.storeOf(documents[0].Site).PutDocuments(ctx, documents)
}
