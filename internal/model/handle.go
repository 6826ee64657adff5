package model

import (
	"context"
	"errors"
	"reflect"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
)

// Handle lets an archive.Crawl carry its model without showing it to users, who cannot call what embedding promotes.
type Handle struct {
	contents storeio.Crawl
	// site is nil if the crawl may still change.
	site *pool.Lazy[Site]
}

// Crawl is an *archive.Crawl.
type Crawl interface{ handle() Handle }

func (h Handle) handle() Handle { return h }

// NewHandle returns the handle of a stored crawl.
func NewHandle(contents storeio.Crawl, ended bool) Handle {
	if !ended {
		return Handle{contents: contents}
	}
	return Handle{contents: contents, site: new(pool.Lazy[Site])}
}

// HasStore reports whether a crawl came from an archive, and was not made by hand or decoded from JSON.
func HasStore(crawl Crawl) bool { return crawl.handle().contents.Store != nil }

// Of returns a crawl's model. That of an ended crawl is loaded once, and lives as long as the value that was passed.
func Of(ctx context.Context, crawl Crawl) (*Site, error) {
	if !HasStore(crawl) {
		return nil, errors.New("the crawl has no contents: get it from a crawler or an archive")
	}
	h := crawl.handle()
	if h.site == nil {
		return Load(ctx, h.contents)
	}
	return h.site.Get(ctx, func() (*Site, error) { return Load(ctx, h.contents) })
}

// Attach gives an ended crawl a model of it that is already in memory, unless it has one.
func Attach(crawl Crawl, site *Site) {
	if h := crawl.handle(); h.site != nil && site != nil {
		_, _ = h.site.Get(context.Background(), func() (*Site, error) { return site, nil }) // Neither can fail.
	}
}

// Compared returns the models of a crawl and of an earlier one of its site, which share what they can.
func Compared(ctx context.Context, crawl, earlier Crawl) (now, before *Site, err error) {
	if now, err = Of(ctx, crawl); err != nil {
		return nil, nil, err
	}
	h := earlier.handle()
	// An adapter may be a struct on which == panics.
	if h.site == nil || h.contents.Site != now.contents.Site ||
		!reflect.ValueOf(h.contents.Store).Comparable() || h.contents.Store != now.contents.Store {
		before, err = Of(ctx, earlier)
		return now, before, err
	}
	before, err = h.site.Get(ctx, func() (*Site, error) { return now.Earlier(ctx, h.contents.ID) })
	return now, before, err
}
