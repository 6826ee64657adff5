package dashboard

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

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

func TestAResultLeadsToItsPassage(t *testing.T) {
	f := newFixture(t, bakery(), Config{}).crawled(shop)
	results := f.page(address("search", shop)+"&q=tool33x").says("Loaves › Step 33", "On the site: /café#step-33")
	for _, passage := range results.click("The guide").all("li") {
		if attribute(passage, "id") == "sought" && strings.Contains(textOf(passage), "tool33x") {
			return
		}
	}
	t.Error("the page's screen does not mark the passage")
}

// absentModel is an embedder whose server refuses, after a silence.
type absentModel struct {
	embed.Embedder
	silence time.Duration
}

func (absentModel) Model() string { return "absent" }

func (m absentModel) EmbedDocuments(context.Context, []string) ([][]float32, error) {
	time.Sleep(m.silence)
	return nil, errors.New("models.internal refused the connection")
}

func TestSearchAnswersByWordsWithoutItsEmbedder(t *testing.T) {
	const key = "acme/" + shop
	for silence, want := range map[time.Duration]string{0: "the embedder failed", time.Minute: "the embedder has not finished"} {
		synctest.Test(t, func(t *testing.T) {
			store := newFixture(t, bakery(), Config{}).crawled(key).service.Store()
			svc, err := service.New(store, service.Config{
				Pipeline: service.PipelineConfig{Inventory: inventory.New(store, inventory.Config{Embedder: absentModel{silence: silence}})},
			})
			must(t, err)
			f := &fixture{t: t, service: svc, handler: New(svc, within(Scope{Prefix: "acme/"})), header: http.Header{}}
			search, start := address("search", key)+"&q=dough&mode=hybrid", time.Now()
			results := f.page(search).says("match by words alone, as "+want, "fold the dough").lacks("models.internal")
			results.click("Next →").says("fold the dough").lacks("by words alone")
			if took := time.Since(start); took > inventory.DefaultSearchWait {
				t.Errorf("two pages of results took %v", took)
			}
			if f.handler = New(svc, Config{}); silence == 0 {
				f.page(search).says("models.internal")
			}
			time.Sleep(silence)
		})
	}
}
