package archive_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func TestFindSite(t *testing.T) {
	onEachStore(t, func(f fixture) {
		crawler, err := sitewalk.New(f.store, sitewalk.Options{})
		f.must(err)
		crawl := func(site, url string, routes Routes) {
			_, err := crawler.With(sitewalk.Wiring{Transport: New(f.T, routes).Transport()}).CrawlAs(f.Context(), site, url)
			if !errors.Is(err, sitewalk.ErrStartFailed) {
				f.must(err)
			}
		}
		crawl(key, origin, Routes{"/": Links()})
		crawl("acme", "https://shop.test", Routes{"/": Links()})
		crawl("typo.test", "https://typo.test", nil)
		all := []string{"acme", key, "typo.test"}
		among := func(keys ...string) archive.SiteQuery { return archive.SiteQuery{Among: slices.Values(keys)} }
		pages := func(urls ...string) archive.SiteQuery { return archive.SiteQuery{Pages: urls} }
		several := &archive.SiteError{Sites: all, Usable: all[:2]}
		for name, test := range map[string]struct {
			query   archive.SiteQuery
			want    string
			failure *archive.SiteError
		}{
			"nothing": {failure: several},
			"a key":   {query: archive.SiteQuery{Name: "acme"}, want: "acme"},
			"a URL":   {query: archive.SiteQuery{Name: "https://www.example.test/a"}, want: key},
			"a home":  {query: archive.SiteQuery{Name: "shop.test", ByHome: true}, want: "acme"},
			"a home, unasked": {
				query: archive.SiteQuery{Name: "shop.test"}, failure: &archive.SiteError{Unmatched: "shop.test", Sites: all},
			},
			"a subdomain's page": {query: pages("/a", "https://blog.shop.test/b"), want: "acme"},
			"a host and a path":  {query: pages("example.test/a"), want: key},
			"paths":              {query: pages("", "/a", "b.html"), failure: several},
			"a page elsewhere":   {query: pages("https://x.test/"), failure: &archive.SiteError{Unmatched: "https://x.test/", Sites: all}},
			"one that works":     {query: among("typo.test", "acme", "acme", "uncrawled"), want: "acme"},
			"only a failure":     {query: among("typo.test"), want: "typo.test"},
			"an empty scope":     {query: among(), failure: &archive.SiteError{}},
		} {
			got, err := f.FindSite(f.Context(), test.query)
			failure, _ := errors.AsType[*archive.SiteError](err)
			if got != test.want || !cmp.Equal(failure, test.failure) || errors.Is(err, storage.ErrNotFound) != (got == "") {
				f.Errorf("%s: got %q and %#v", name, got, err)
			}
		}
	})
}

func TestChooseSaysWhatItPassesOver(t *testing.T) {
	onEachStore(t, func(f fixture) {
		want := func(query archive.CrawlQuery, id, newer int64, why string) {
			f.Helper()
			got, err := f.Choose(f.Context(), key, query)
			time.Sleep(2 * time.Millisecond) // So that the next crawl ends at a later time.
			f.must(err)
			if got.Crawl.ID != id || got.Newer != newer || got.Why != why {
				f.Errorf("got crawl %d, passing over %d as it %q", got.Crawl.ID, got.Newer, got.Why)
			}
		}
		routes := Routes{"/": Links("/a"), "/a": Links()}
		f.crawl(nil, sitewalk.Options{})
		_, err := f.Choose(f.Context(), key, archive.CrawlQuery{Newest: true})
		f.wantError(err, storage.ErrNotFound)
		want(archive.CrawlQuery{OrFailed: true}, 1, 0, "")

		f.crawl(routes, sitewalk.Options{})
		third := f.crawl(routes, sitewalk.Options{})
		want(archive.CrawlQuery{BaselineOf: third}, 2, 0, "")
		want(archive.CrawlQuery{BaselineOf: third, ID: 1}, 1, 0, "")

		f.crawl(routes, sitewalk.Options{URLs: []string{"/a"}})
		want(archive.CrawlQuery{}, 4, 0, "")
		want(archive.CrawlQuery{WithText: true, Unsound: true}, 3, 4, "read only a list of URLs")

		f.crawl(nil, sitewalk.Options{})
		want(archive.CrawlQuery{OrFailed: true}, 4, 5, "failed")
		want(archive.CrawlQuery{Newest: true}, 5, 0, "")
	})
}
