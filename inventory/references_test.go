package inventory_test

import (
	"errors"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestAServersRequestsShareOneReadingOfACrawl(t *testing.T) {
	f := newFixture(t, memory.New())
	stored := f.crawl(listed{"/a": `<img src="/logo.png" alt="Logo">`}.routes())
	request := func() (*model.Site, *archive.Reference) {
		crawl, err := archive.New(f.store).Crawl(t.Context(), stored.Site, stored.ID)
		f.must(err)
		f.must(f.Share(t.Context(), crawl))
		site, err := model.Of(t.Context(), crawl)
		f.must(err)
		assets, err := f.References(t.Context(), crawl, storage.CheckAssets)
		f.must(err)
		if len(assets) != 1 || assets[0].URL != origin+"/logo.png" || assets[0].Pages[0] != origin+"/a" {
			t.Fatalf("the assets are %+v", assets)
		}
		return site, &assets[0]
	}
	site, asset := request()
	if again, assetAgain := request(); again != site || assetAgain != asset {
		t.Error("the second request read the crawl again")
	}
	if _, err := f.References(t.Context(), stored, "pictures"); !errors.Is(err, sitewalk.ErrInvalid) {
		t.Errorf("an unknown check gave %v", err)
	}
}

func TestACrawlWithOtherTemplatesIsReadAgain(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(listed{"/a": "bell"}.routes())
	earlier, err := archive.New(f.store).Crawl(t.Context(), crawl.Site, crawl.ID)
	f.must(err)
	earlier.Summary = &storage.Summary{} // As a release that found no templates stored it.
	f.must(f.Share(t.Context(), earlier))
	later, err := archive.New(f.store).Crawl(t.Context(), crawl.Site, crawl.ID)
	f.must(err)
	f.must(f.Share(t.Context(), later))
	before, err := model.Of(t.Context(), earlier)
	f.must(err)
	if after, err := model.Of(t.Context(), later); err != nil || after == before {
		t.Errorf("it kept the records without templates; the error is %v", err)
	}
}
