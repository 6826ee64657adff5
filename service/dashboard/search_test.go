package dashboard

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/service"
)

func TestSearchMarksMatchesAndComesInPages(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	search := address("search", shop)
	for _, mode := range []string{"text", "semantic", "hybrid", "unheard-of"} {
		page := f.page(search + "&q=puncture&mode=" + mode).says("How to fix a puncture")
		if marks := page.all("mark"); len(marks) == 0 {
			t.Errorf("%s: no match is marked", mode)
		}
	}
	f.page(search + "&q=zeppelin").says("No page matches").lacks("missed")
	f.crawlByHand("cut", sitewalk.Options{MaxTextBytes: 100})
	f.page(address("search", "cut") + "&q=zeppelin").says("Pages may have been missed: the crawl kept only the first 100 bytes")
	second := f.page(search + "&q=millrace").click("Next →").says("Previous").lacks("Next →")
	if got := second.fields().Get("q"); got != "millrace" {
		t.Errorf("the second page searches for %q", got)
	}
}

func TestSearchPassesOverMinimalCrawls(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop).crawlByHand(shop, sitewalk.Options{Keep: sitewalk.KeepMinimal})
	f.page(address("site", shop)).says("From crawl 2")
	f.page(address("search", shop)+"&q=puncture").says("pages of crawl 1", "How to fix a puncture").lacks("200 characters")

	f.crawlByHand("nothing-else", sitewalk.Options{Keep: sitewalk.KeepMinimal})
	f.page(address("search", "nothing-else")).says("pages of crawl 1", "It kept only 200 characters")
}

// absentModel is an embedder whose server is down.
type absentModel struct{ embed.Embedder }

func (absentModel) Model() string { return "absent" }

func (absentModel) EmbedDocuments(context.Context, []string) ([][]float32, error) {
	return nil, errors.New("models.internal refused the connection")
}

func TestSearchByWordsOutlivesTheEmbedder(t *testing.T) {
	f := newFixture(t, demoSite(), Config{}).crawled(shop)
	store := f.service.Store()
	svc, err := service.New(store, service.Config{
		Pipeline: service.PipelineConfig{Inventory: inventory.New(store, inventory.Config{Embedder: absentModel{}})},
	})
	must(t, err)
	f.handler = New(svc, Config{})
	search := address("search", shop) + "&q=puncture"
	f.get(search + "&mode=hybrid").is(http.StatusServiceUnavailable).says("Search by words instead").lacks("models.internal")
	f.page(search).says("How to fix a puncture")
}
