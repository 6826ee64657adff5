package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html/template"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/render/logo"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The limits of a [Brand].
const (
	MaxClientLength = 100
	MaxLogoBytes    = logo.MaxBytes
)

const brandKey = "sitewalk/brand"

// Brand says whom a report is for, at its top. Either field may be empty.
type Brand struct {
	// Client is a name: a line of up to [MaxClientLength] characters.
	Client string `json:"client,omitempty"`
	// Logo is the content of a PNG, JPEG, WebP, GIF or SVG file of up to [MaxLogoBytes]. It is embedded as an image, so an
	// SVG runs no script and loads nothing.
	Logo []byte `json:"logo,omitempty"`
}

// Check returns what is wrong with a brand, as an error that matches [sitewalk.ErrInvalid].
func (b Brand) Check() error {
	if utf8.RuneCountInString(b.Client) > MaxClientLength || b.Client != textutil.Printable(textutil.Storable(b.Client)) {
		return fmt.Errorf("%w client's name: it must be one line of up to %d characters", sitewalk.ErrInvalid, MaxClientLength)
	}
	if len(b.Logo) == 0 {
		return nil
	}
	if err := logo.Check(b.Logo); err != nil {
		return fmt.Errorf("%w logo: %w", sitewalk.ErrInvalid, err)
	}
	return nil
}

// SaveBrand keeps a brand for all of a site's reports, in place of any other. The zero value removes it.
func SaveBrand(ctx context.Context, store storage.Storage, site string, brand Brand) error {
	if err := storeio.CheckSite(site); err != nil {
		return fmt.Errorf("%w %w", sitewalk.ErrInvalid, err)
	}
	brand.Client = strings.TrimSpace(brand.Client)
	if err := brand.Check(); err != nil {
		return err
	}
	if brand.Client == "" && len(brand.Logo) == 0 {
		return storeio.Put[Brand](ctx, store, site, brandKey, 0, nil)
	}
	return storeio.Put(ctx, store, site, brandKey, 0, &brand)
}

// LoadBrand returns the brand that is kept for a site, or the zero value. One that is damaged counts as none, so that it
// holds up no report and can be replaced.
func LoadBrand(ctx context.Context, store storage.Storage, site string) (Brand, error) {
	brand, err := storeio.Value[Brand](ctx, store, site, brandKey)
	if _, isDamaged := errors.AsType[*storeio.DecodeError](err); isDamaged {
		return Brand{}, nil
	}
	if brand == nil {
		return Brand{}, err
	}
	return *brand, nil
}

// brandOf fills in what the options lack from the site's brand.
func brandOf(ctx context.Context, store storage.Storage, site string, options Options) (Brand, error) {
	given := Brand{strings.TrimSpace(options.Client), options.Logo}
	if err := given.Check(); err != nil {
		return Brand{}, err
	}
	brand, err := LoadBrand(ctx, store, site)
	brand.Client = cmp.Or(given.Client, brand.Client)
	if len(given.Logo) > 0 {
		brand.Logo = given.Logo
	}
	return brand, err
}

type shownBrand struct {
	Client string
	Logo   template.URL
}
