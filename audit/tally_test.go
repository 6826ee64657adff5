package audit

import (
	"errors"
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAnAuditThatWasStoredWithoutATallyGetsTheSameOne(t *testing.T) {
	ctx, store := t.Context(), memory.New()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	crawler, err := sitewalk.New(store, sitewalk.Options{})
	check(err)
	site := testsite.New(t, testsite.Routes{"/": testsite.Links("/gone"), "*": http.NotFound})
	crawl, err := crawler.With(sitewalk.Wiring{Transport: site.Transport()}).Crawl(ctx, "http://example.test/")
	check(err)
	if _, err := LoadTally(ctx, store, crawl.Site, crawl.ID); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("before the audit, got %v", err)
	}
	result, err := LoadOrRun(ctx, store, crawl)
	check(err)
	stored, err := LoadTally(ctx, store, crawl.Site, crawl.ID)
	check(err)
	if stored.Errors == 0 || stored.Errors+stored.Warnings+stored.Notices != CountFindings(result.Causes) {
		t.Errorf("got %+v for %d findings", stored, CountFindings(result.Causes))
	}

	check(storeio.Put[Tally](ctx, store, crawl.Site, tallyKey(crawl.ID), 0, nil))
	made, err := LoadTally(ctx, store, crawl.Site, crawl.ID)
	check(err)
	kept, err := storeio.Value[Tally](ctx, store, crawl.Site, tallyKey(crawl.ID))
	check(err)
	if *made != *stored || kept == nil {
		t.Errorf("made %+v and kept %v, want %+v", made, kept, stored)
	}
}
