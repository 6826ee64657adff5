package extract

import (
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	documentKey = "sitewalk/fields"
	// Each comparison of two crawls runs every kept field on every page that changed.
	maxKept = 30
)

type document struct {
	Fields []Field `json:"fields"`
}

// Keep stores fields for a site, each in place of any that has its name. They apply to all of its crawls, and are deleted
// with it. A site can keep 30. If any is wrong none is stored, and the error matches [sitewalk.ErrInvalid].
func Keep(ctx context.Context, store storage.Storage, site string, fields ...Field) error {
	if err := storeio.CheckSite(site); err != nil {
		return fmt.Errorf("%w %w", sitewalk.ErrInvalid, err)
	}
	if err := Check(fields...); err != nil {
		return err
	}
	return update(ctx, store, site, func(kept []Field) ([]Field, error) {
		for _, field := range fields {
			if i := indexOf(kept, field.Name); i >= 0 {
				kept[i] = field
			} else {
				kept = append(kept, field)
			}
		}
		return kept, checkCount(kept)
	})
}

func checkCount(kept []Field) error {
	if len(kept) > maxKept {
		return fmt.Errorf("%w fields: a site can keep %d, not %d", sitewalk.ErrInvalid, maxKept, len(kept))
	}
	return nil
}

// Replace stores a field in the place of one that [Kept] gave, which may have another name, or adds it if old is the zero
// Field. It overwrites nothing else: if old has changed or gone, or another field has the name, the error matches
// [storage.ErrConflict]. Otherwise it is as [Keep].
func Replace(ctx context.Context, store storage.Storage, site string, old, field Field) error {
	if err := storeio.CheckSite(site); err != nil {
		return fmt.Errorf("%w %w", sitewalk.ErrInvalid, err)
	}
	if err := Check(field); err != nil {
		return err
	}
	return update(ctx, store, site, func(kept []Field) ([]Field, error) {
		place := slices.Index(kept, old)
		named := indexOf(kept, field.Name)
		switch {
		case place < 0 && slices.Contains(kept, field): // It has been done already.
		case named >= 0 && named != place, place < 0 && old != Field{}:
			return nil, fmt.Errorf("the field %q of %s: %w", field.Name, site, storage.ErrConflict)
		case place < 0:
			kept = append(kept, field)
		default:
			kept[place] = field
		}
		return kept, checkCount(kept)
	})
}

// Kept returns a site's fields, in the order in which they were first stored.
func Kept(ctx context.Context, store storage.Storage, site string) ([]Field, error) {
	d, err := storeio.Value[document](ctx, store, site, documentKey)
	if d == nil {
		return []Field{}, err
	}
	return d.Fields, nil
}

// Remove removes one of a site's fields. If it has none of that name, the error matches [storage.ErrNotFound].
func Remove(ctx context.Context, store storage.Storage, site, name string) error {
	return update(ctx, store, site, func(kept []Field) ([]Field, error) {
		i := indexOf(kept, name)
		if i < 0 {
			return nil, fmt.Errorf("the field %q of %s: %w", name, site, storage.ErrNotFound)
		}
		return slices.Delete(kept, i, i+1), nil
	})
}

func update(ctx context.Context, store storage.Storage, site string, change func([]Field) ([]Field, error)) error {
	return storeio.Update(ctx, store, site, documentKey, func(d *document) (*document, error) {
		if d == nil {
			d = new(document)
		}
		fields, err := change(d.Fields)
		if len(fields) == 0 {
			return nil, err
		}
		return &document{fields}, err
	})
}
