package inventory_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestACrawlsRecordIsEnoughToOpenIt(t *testing.T) {
	store := memory.New()
	f := newFixture(t, store)
	crawl := f.crawl(testsite.Routes{"/": testsite.HTML("We sell tea.")})
	embedding, err := inventory.New(store, inventory.Config{}).Embed(t.Context(), &archive.Crawl{Crawl: crawl.Crawl})
	f.must(err)
	if embedding.Pages != 1 {
		t.Errorf("got %+v, want one page", embedding)
	}
}
