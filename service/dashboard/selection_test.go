package dashboard

import "testing"

func TestAnEmptyCrawlParameterMeansTheCurrentCrawl(t *testing.T) {
	f := newFixture(t, untitledSite(2), Config{}).crawled(shop)
	for _, route := range []string{"findings", "page", "checks"} {
		f.page(address(route, shop) + "&crawl=").says("From crawl 1")
	}
	f.page(address("fix", shop, "id", "title.missing") + "&crawl=").says("in crawl 1").lacks("no longer kept")
}
