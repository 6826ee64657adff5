package inventory_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

func bakeryWithPhone(number string) Routes {
	return Routes{
		"/":        HTML(hrefs("/contact") + "<p>Bread since 1990.</p><footer>1 High St, London N1 1AA</footer>"),
		"/contact": HTML("<p>1 High Street<br>London<br>N1 1AA</p><p>Tel. " + number + "</p><p>Open Monday to Friday, 9am to 5pm</p>"),
	}
}

func (f *fixture) crawlWithExtractor(options sitewalk.Options, routes Routes) *archive.Crawl {
	f.Helper()
	crawler, err := sitewalk.New(f.store, options)
	f.must(err)
	wiring := sitewalk.Wiring{Transport: New(f.T, routes).Transport(), Extractors: []sitewalk.Extractor{verify.BusinessExtractor()}}
	crawl, err := crawler.With(wiring).Crawl(f.Context(), origin)
	f.must(err)
	return crawl
}

func TestFactsHaveTheDetailsInRunningText(t *testing.T) {
	f, routes := newFixture(t, memory.New()), bakeryWithPhone("020 7946 0000")
	kinds := []inventory.FactKind{inventory.FactPhone, inventory.FactAddress, inventory.FactHours}
	minimal := sitewalk.Options{Keep: sitewalk.KeepMinimal}
	for _, crawl := range []*archive.Crawl{f.crawl(routes), f.crawlWithExtractor(minimal, routes)} {
		wantLines(t, f.factLines(crawl, kinds...), "020 7946 0000 1", "1 High St, London N1 1AA 2", "Monday to Friday, 9am to 5pm 1")
	}
	wantLines(t, f.factLines(f.crawlWith(minimal, routes), kinds...))
}

func TestTheExtractorAddsNothingToChangesOrToAPagesDetail(t *testing.T) {
	f := newFixture(t, memory.New())
	before := f.crawlWithExtractor(sitewalk.Options{}, bakeryWithPhone("020 7946 0000"))
	crawl := f.crawlWithExtractor(sitewalk.Options{}, bakeryWithPhone("020 7946 0999"))
	changes, err := f.Changes(t.Context(), before, crawl)
	f.must(err)
	detail, err := f.Detail(t.Context(), crawl, "/contact", inventory.DetailOptions{})
	f.must(err)
	shown, err := json.Marshal([]any{changes, detail})
	f.must(err)
	if text := string(shown); strings.Contains(text, "sitewalk/business") || strings.Contains(text, "+4420") {
		t.Error(text)
	}
}
