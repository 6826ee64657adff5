package archive_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/dictionary"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// templatedPages is a few more than it takes for a site to get dictionaries, and for its last pages to be read after that.
const templatedPages = 260

func noise(seed any, words int) (text string) {
	for i := range words {
		text += fmt.Sprintf("%.6x ", sha256.Sum256(fmt.Append(nil, seed, "/", i)))
	}
	return text
}

var footer = "<footer>" + noise("footer", 60) + "</footer>"

// templated is a chain of pages with one footer and a nonce. They have validators only if that starts with "cached".
func templated(nonce string) Routes {
	routes, paths := Routes{}, append([]string{"/"}, Paths(templatedPages-1)...)
	for i, path := range paths {
		body := fmt.Sprintf(`<title>%s</title><script nonce="%s"></script><p>%s<a href="%s">Next</a>%s`,
			path, nonce, noise(path, 40), paths[(i+1)%len(paths)], footer)
		routes[path] = Respond(http.StatusOK, body, "Content-Type: text/html")
		if strings.HasPrefix(nonce, "cached") {
			routes[path] = HTML(body)
		}
	}
	return routes
}

var deep = sitewalk.Options{MaxDepth: templatedPages}

func (f fixture) lastPage(crawl *archive.Crawl) storage.Page {
	f.Helper()
	page, err := crawl.Page(f.Context(), fmt.Sprint(origin, "/p", templatedPages-1))
	f.must(err)
	return page
}

func (f fixture) storedBase(hash storage.Hash) storage.Hash {
	f.Helper()
	blobs, err := f.store.Blobs(f.Context(), key, []storage.Hash{hash})
	f.must(err)
	return codec.BaseOf(blobs[hash])
}

// wantReadable reads the last page of every crawl, since that is packed with dictionaries.
func (f fixture) wantReadable() {
	f.Helper()
	for crawl, err := range f.Crawls(f.Context(), key) {
		f.must(err)
		page := f.lastPage(crawl)
		_, textErr := crawl.Text(f.Context(), page)
		_, linksErr := crawl.Links(f.Context(), page)
		_, detailsErr := crawl.Details(f.Context(), page)
		f.must(errors.Join(textErr, linksErr, detailsErr))
		if page.Blobs.HTML != "" && !crawl.HTMLDropped {
			html, err := crawl.HTML(f.Context(), page)
			f.must(err)
			if hash := fmt.Sprintf("%.16x", sha256.Sum256(html)); hash != page.ContentHash {
				f.Errorf("crawl %d has other HTML than was served: %s", crawl.ID, html)
			}
		}
	}
}

func (f fixture) dictionaryKinds() (kinds []storage.BlobKind) {
	f.Helper()
	set, err := dictionary.Load(f.Context(), f.store, key)
	f.must(err)
	for _, blob := range set.References(true) {
		kinds = append(kinds, blob.Kind)
	}
	return kinds
}

func TestDeletingInAnyOrderStrandsNoBlob(t *testing.T) {
	// Each crawl is the last one left once, when nothing else keeps what it needs.
	for _, order := range [][]int64{{1, 2, 3, 4}, {4, 1, 2, 3}, {3, 4, 1, 2}, {2, 4, 3, 1}} {
		t.Run(fmt.Sprint(order), func(t *testing.T) {
			onEachStore(t, func(f fixture) {
				first := f.lastPage(f.crawl(templated("one"), deep))
				second := f.lastPage(f.crawl(templated("cached"), deep))
				third := f.lastPage(f.crawl(templated("cached"), deep))
				other := deep
				other.MaxPages = 1234 // It reuses no record, but names the others' blobs.
				f.crawl(templated("cached"), other)
				if f.storedBase(first.Blobs.HTML) == "" || f.storedBase(first.Blobs.Text) == "" {
					f.Fatal("the first crawl used no dictionaries")
				}
				if f.storedBase(second.Blobs.HTML) != first.Blobs.HTML || third.Blobs.HTML != second.Blobs.HTML {
					f.Fatalf("the HTML is %s, then %s, then %s", first.Blobs.HTML, second.Blobs.HTML, third.Blobs.HTML)
				}
				for i, id := range order {
					f.must(f.DropHTML(f.Context(), key, id))
					f.wantReadable()
					if isLast := i == len(order)-1; slices.Contains(f.dictionaryKinds(), storage.BlobHTML) == isLast {
						f.Errorf("without the HTML of %v, there are dictionaries of %v", order[:i+1], f.dictionaryKinds())
					}
					f.must(f.DeleteCrawl(f.Context(), key, id))
					f.wantReadable()
				}
				if kinds := f.dictionaryKinds(); kinds != nil {
					f.Errorf("dictionaries of %v outlived every crawl", kinds)
				}
			})
		})
	}
}

func TestAResumedCrawlKeepsTheDictionariesMadeMeanwhile(t *testing.T) {
	onEachStore(t, func(f fixture) {
		ctx, interrupt := context.WithCancel(f.Context())
		defer interrupt()
		crawler, err := sitewalk.New(f.store, deep)
		f.must(err)
		progress := func(progress sitewalk.Progress) {
			if progress.Counts.OK > 2 {
				interrupt()
			}
		}
		_, err = crawler.With(sitewalk.Wiring{Transport: New(f.T, templated("one")).Transport(), Progress: progress}).Crawl(ctx, origin)
		f.wantError(err, context.Canceled)
		other := deep
		other.MaxPages = 1234
		meanwhile := f.crawl(templated("one"), other)
		if resumed := f.crawl(templated("one"), deep); resumed.ID != 1 {
			f.Fatalf("crawl %d was started", resumed.ID)
		}
		f.must(f.DeleteCrawl(f.Context(), key, meanwhile.ID))
		f.wantReadable()
	})
}

func TestEveryDeltaRestsOnTheWholeCopy(t *testing.T) {
	onEachStore(t, func(f fixture) {
		whole := f.lastPage(f.crawl(templated("one"), deep)).Blobs.HTML
		for _, nonce := range []string{"two", "three", "three"} {
			crawl := f.crawl(templated(nonce), deep)
			f.must(f.DeleteCrawl(f.Context(), key, crawl.ID-1))
			if base := f.storedBase(f.lastPage(crawl).Blobs.HTML); base != whole {
				f.Errorf("crawl %d rests on %q, not %s", crawl.ID, base, whole)
			}
			f.wantReadable()
		}
	})
}

func TestWhatOnlyMembersSeeGoesIntoNoDictionary(t *testing.T) {
	onEachStore(t, func(f fixture) {
		crawler, err := sitewalk.New(f.store, deep)
		f.must(err)
		wiring := sitewalk.Wiring{Transport: New(f.T, templated("one")).Transport()}
		crawl, err := crawler.With(wiring).Crawl(f.Context(), "https://user:hunter2@"+key)
		f.must(err)
		if kinds := f.dictionaryKinds(); kinds != nil || crawl.Counts.OK != templatedPages {
			f.Errorf("%d pages gave dictionaries of %v", crawl.Counts.OK, kinds)
		}
	})
}
