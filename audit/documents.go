package audit

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// canBeStored is false for a site and an ID that a store would refuse, or take for every site.
func canBeStored(site, id string) bool { return site != "" && id == textutil.Storable(id) }

func notFound(what, site, id string) error {
	return fmt.Errorf("%s %q of %s: %w", what, id, site, storage.ErrNotFound)
}

// change replaces a fix or a waiver, which must exist, with what edit makes of it. For nil it deletes it.
func change[T any](ctx context.Context, store storage.Storage, site, prefix, id, what string, edit func(*T) (*T, error)) error {
	if !canBeStored(site, id) {
		return notFound(what, site, id)
	}
	return storeio.Update(ctx, store, site, prefix+id, func(value *T) (*T, error) {
		if value == nil {
			return nil, notFound(what, site, id)
		}
		return edit(value)
	})
}

func values[T any](ctx context.Context, store storage.Storage, site, prefix string) ([]T, error) {
	list := []T{}
	if site == "" { // To the store that means every site.
		return list, nil
	}
	for value, err := range storeio.Values[T](ctx, store, site, prefix) {
		if err != nil {
			return nil, err
		}
		list = append(list, *value)
	}
	return list, nil
}
