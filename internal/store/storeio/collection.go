package storeio

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Collection is the documents with one key prefix, for records that are listed across sites. A damaged one is read as
// a placeholder and not as an error, so that it can be named, replaced or removed, and holds up no other.
type Collection[T any] struct {
	// Prefix is what the keys start with. The rest of a key is the record's name.
	Prefix string
	// Valid reports whether a value is the record of that site and name. Damaged JSON may still decode.
	Valid func(value *T, site, name string) bool
	// Placeholder returns what stands for a damaged record.
	Placeholder func(site, name string, damage error) *T
}

var errWrongContent = errors.New("its content does not match its key")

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
		value = c.Placeholder(document.Site, name, errWrongContent)
	}
	return value, nil
}
