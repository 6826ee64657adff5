package storeio

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The library's own documents are JSON, compressed as a blob is.

// maxConflicts is how often a write may lose to another before it gives up.
const maxConflicts = 20

// Document returns one document. If it is not stored, its Version is 0.
func Document(ctx context.Context, store storage.Storage, site, key string) (storage.Document, error) {
	documents, err := store.Documents(ctx, storage.DocumentQuery{Site: site, Prefix: key, Limit: 1})
	if err != nil || len(documents) == 0 || documents[0].Key != key {
		return storage.Document{Site: site, Key: key}, err
	}
	return documents[0], nil
}

// Value returns a document's value, or nil if it is not stored.
func Value[T any](ctx context.Context, store storage.Storage, site, key string) (*T, error) {
	document, err := Document(ctx, store, site, key)
	if err != nil {
		return nil, err
	}
	return decode[T](document)
}

// documents yields what decode makes of each document that a query selects from its FromSite on, until the first error.
func documents[T any](
	ctx context.Context, store storage.Storage, query storage.DocumentQuery, decode func(storage.Document) (T, error),
) iter.Seq2[T, error] {
	list := func(span storage.Range) ([]storage.Document, error) {
		fromSite, fromKey, _ := strings.Cut(span.From, "\x00")
		page := query
		page.FromSite = cmp.Or(fromSite, query.FromSite, query.Site)
		page.FromKey = fromKey
		page.Limit = span.Limit
		return store.Documents(ctx, page)
	}
	return func(yield func(T, error) bool) {
		for document, err := range Each(batches(list, func(d *storage.Document) string { return d.Site + "\x00" + d.Key })) {
			var value T
			if err == nil {
				value, err = decode(document)
			}
			if !yield(value, err) || err != nil {
				return
			}
		}
	}
}

// Values yields the values of a site's documents whose keys have a prefix, in order of key.
// With the site "" it yields those of each site in turn.
func Values[T any](ctx context.Context, store storage.Storage, site, prefix string) iter.Seq2[*T, error] {
	return documents(ctx, store, storage.DocumentQuery{Site: site, Prefix: prefix}, decode[T])
}

// Put stores a value in place of whatever is there. Unless crawl is 0, it is deleted with that crawl.
func Put[T any](ctx context.Context, store storage.Storage, site, key string, crawl int64, value *T) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return swap(ctx, store, site, key, func(document *storage.Document) error {
		document.Crawl, document.Value = crawl, data
		return nil
	})
}

// ErrUnchanged is what a change returns to [Update] to have nothing written. Update then succeeds.
var ErrUnchanged = errors.New("unchanged")

// Update replaces a value with what change makes of it; nil stands for none, both ways.
// If another writer gets in between, change is called again.
func Update[T any](ctx context.Context, store storage.Storage, site, key string, change func(*T) (*T, error)) error {
	return swap(ctx, store, site, key, changeValue(decode[T], change))
}

func changeValue[T any](decode func(storage.Document) (*T, error), change func(*T) (*T, error)) func(*storage.Document) error {
	return func(document *storage.Document) error {
		value, err := decode(*document)
		if err == nil {
			value, err = change(value)
		}
		if err == nil {
			document.Value, err = encode(value)
		}
		return err
	}
}

// swap reads, changes and writes a document, and starts again if another writer got in between.
func swap(ctx context.Context, store storage.Storage, site, key string, change func(*storage.Document) error) error {
	for conflicts := 0; ; conflicts++ {
		document, err := Document(ctx, store, site, key)
		if err == nil {
			err = change(&document)
		}
		if errors.Is(err, ErrUnchanged) {
			return nil
		}
		if err != nil || document.Version == 0 && document.Value == nil {
			return err
		}
		if err := store.PutDocuments(ctx, []storage.Document{document}); !errors.Is(err, storage.ErrConflict) || conflicts == maxConflicts {
			return err
		}
	}
}

func encode[T any](value *T) ([]byte, error) {
	if value == nil {
		return nil, nil
	}
	content, err := json.Marshal(value)
	return codec.Data(content), err
}

// DecodeError is for a document that the store returned, but whose value cannot be read.
type DecodeError struct {
	key   string
	cause error
}

func (e *DecodeError) Error() string { return fmt.Sprintf("document %s: %v", e.key, e.cause) }

func (e *DecodeError) Unwrap() error { return e.cause }

func decode[T any](document storage.Document) (*T, error) {
	if document.Version == 0 {
		return nil, nil
	}
	value := new(T)
	content, err := codec.Content(document.Value)
	if err == nil {
		err = json.Unmarshal(content, value)
	}
	if err != nil {
		return nil, &DecodeError{key: document.Key, cause: err}
	}
	return value, nil
}

// Collection is the documents with one key prefix, for records that are listed across sites. A damaged one is read as
// a placeholder and not as an error, so that it can be named, replaced or removed, and holds up no other.
type Collection[T any] struct {
	// Prefix is what the keys start with. The rest of a key is the record's name.
	Prefix string
	// Valid reports whether a value is the record of that site and name. Damaged JSON may still decode.
	Valid func(value *T, site, name string) bool
	// Placeholder returns what stands for a damaged record.
	Placeholder func(site, name string, damage error) *T
	// Upgrade, unless nil, brings a record that an earlier release stored up to date as it is read.
	Upgrade func(*T)
}

// Get returns a record, or nil if it is not stored.
func (c Collection[T]) Get(ctx context.Context, store storage.Storage, site, name string) (*T, error) {
	document, err := Document(ctx, store, site, c.Prefix+name)
	if err != nil {
		return nil, err
	}
	return c.decode(document)
}

// List yields a site's records in order of name. With the site "" it yields those of each site in turn.
func (c Collection[T]) List(ctx context.Context, store storage.Storage, site string) iter.Seq2[*T, error] {
	return documents(ctx, store, storage.DocumentQuery{Site: site, Prefix: c.Prefix}, c.decode)
}

// ListFrom is List for each site from one on.
func (c Collection[T]) ListFrom(ctx context.Context, store storage.Storage, from string) iter.Seq2[*T, error] {
	return documents(ctx, store, storage.DocumentQuery{Prefix: c.Prefix, FromSite: from}, c.decode)
}

// Update is [Update] for one of the records.
func (c Collection[T]) Update(ctx context.Context, store storage.Storage, site, name string, change func(*T) (*T, error)) error {
	return swap(ctx, store, site, c.Prefix+name, changeValue(c.decode, change))
}

func (c Collection[T]) decode(document storage.Document) (*T, error) { //nolint:unparam // It has the signature of decode.
	name := strings.TrimPrefix(document.Key, c.Prefix)
	value, err := decode[T](document)
	switch {
	case err != nil:
		value = c.Placeholder(document.Site, name, errors.Unwrap(err))
	case value != nil && !c.Valid(value, document.Site, name):
		value = c.Placeholder(document.Site, name, errors.New("its content does not match its key"))
	case value != nil && c.Upgrade != nil:
		c.Upgrade(value)
	}
	return value, nil
}

// Everyone is the site key of the documents that hold for every site.
const Everyone = reserved + "everyone"

const reserved = "sitewalk/"

// CheckSite returns why a caller may not use a site key, or nil.
func CheckSite(site string) error {
	if site == "" || site != textutil.Storable(site) || len(site) > storage.MaxSiteBytes {
		return fmt.Errorf("site key %q: it must be text of 1 to %d bytes", site, storage.MaxSiteBytes)
	}
	if strings.HasPrefix(site, reserved) {
		return fmt.Errorf("site key %q: those that start with %q belong to the library", site, reserved)
	}
	return nil
}

// CrawlKey returns the key of the document of some kind that belongs to a crawl.
func CrawlKey(kind string, crawl int64) string { return fmt.Sprintf("sitewalk/%s/%012d", kind, crawl) }

// HashedKey returns the key for a name that is too long, or too revealing, to be in it.
func HashedKey(prefix, name string) string {
	sum := sha256.Sum256([]byte(name))
	return prefix + hex.EncodeToString(sum[:16])
}
