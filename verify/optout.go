package verify

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// OptOut is an entry of the operator's opt-out list, which holds for every site key and outranks every proof.
type OptOut struct {
	// Domain is a domain with all that lies under it, or an IP address.
	Domain string `json:"domain"`
	// Note is the operator's own. No error repeats it.
	Note    string    `json:"note,omitempty"`
	AddedAt time.Time `json:"added_at"`
	// Damage is why its record cannot be read, if so. It holds all the same, and only its note and date are lost.
	Damage string `json:"damage,omitempty"`
}

func optOutRecords() storeio.Collection[OptOut] {
	return storeio.Collection[OptOut]{
		Prefix: "sitewalk/opt-out/",
		Valid:  func(entry *OptOut, _, domain string) bool { return entry.Domain == domain },
		Placeholder: func(_, domain string, damage error) *OptOut {
			return &OptOut{Domain: domain, Damage: textutil.Storable(damage.Error())}
		},
	}
}

// OptOut puts a domain on the list, or changes its note. A read that is running makes no further request.
func (v *Verifier) OptOut(ctx context.Context, domain, note string) (entry OptOut, err error) {
	h, err := parseDomain(domain)
	if err != nil {
		return entry, err
	}
	err = optOutRecords().Update(ctx, v.logged(), storeio.Everyone, string(h), func(old *OptOut) (*OptOut, error) {
		entry = OptOut{Domain: string(h), AddedAt: journal.Now()}
		if old != nil && old.Damage == "" {
			entry = *old
		}
		entry.Note = cmp.Or(textutil.Storable(note), entry.Note)
		return &entry, nil
	})
	return entry, err
}

// RemoveOptOut takes a domain off the list. If it is not there itself, the error matches [storage.ErrNotFound].
func (v *Verifier) RemoveOptOut(ctx context.Context, domain string) (entry OptOut, err error) {
	h, err := parseDomain(domain)
	if err != nil {
		return entry, err
	}
	err = optOutRecords().Update(ctx, v.logged(), storeio.Everyone, string(h), func(old *OptOut) (*OptOut, error) {
		if old == nil {
			return nil, fmt.Errorf("the opt-out of %s: %w", h, storage.ErrNotFound)
		}
		entry = *old
		return nil, nil
	})
	return entry, err
}

// OptOuts yields the list in order of domain.
func (v *Verifier) OptOuts(ctx context.Context) iter.Seq2[*OptOut, error] {
	return optOutRecords().List(ctx, v.store, storeio.Everyone)
}

// HonorOptOuts returns a [sitewalk.Wiring.Authorize] for one crawl that needs no proof, such as an audit. It refuses
// the domains on a store's opt-out list. It reads the list at most once a second, however many hosts the crawl checks.
func HonorOptOuts(store storage.Storage) func(ctx context.Context, site, url string) error {
	list := &optOutList{store: store}
	return func(ctx context.Context, _, url string) error {
		h, err := parseHost(url)
		if err != nil {
			return err
		}
		listed, err := list.current(ctx)
		if err != nil {
			return unreadableList(err)
		}
		for _, domain := range h.withParents() {
			if listed[domain] {
				return optedOut(domain)
			}
		}
		return nil
	}
}

// optOutList is a copy of the opt-out list that is at most a second old.
type optOutList struct {
	store storage.Storage

	mu      sync.Mutex
	domains map[host]bool
	readAt  time.Time
}

func (l *optOutList) current(ctx context.Context) (map[host]bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.readAt) < time.Second {
		return l.domains, nil
	}
	domains := map[host]bool{}
	for entry, err := range optOutRecords().List(ctx, l.store, storeio.Everyone) {
		if err != nil {
			return nil, err
		}
		domains[host(entry.Domain)] = true
	}
	l.domains, l.readAt = domains, time.Now()
	return domains, nil
}

func unlessOptedOut(ctx context.Context, store storage.Storage, url string) error {
	h, err := parseHost(url)
	if err != nil {
		return err
	}
	return refuseOptedOut(ctx, store, h)
}

func refuseOptedOut(ctx context.Context, store storage.Storage, h host) error {
	for _, domain := range h.withParents() {
		entry, err := optOutRecords().Get(ctx, store, storeio.Everyone, string(domain))
		if err != nil {
			return unreadableList(err)
		}
		if entry != nil {
			return optedOut(domain)
		}
	}
	return nil
}

func optedOut(domain host) error { return fmt.Errorf("%s has %w", domain, ErrOptedOut) }

func unreadableList(err error) error { return halt(fmt.Errorf("reading the opt-out list: %w", err)) }
