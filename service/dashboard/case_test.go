package dashboard

import (
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestFindingsAndFixesNameAddressesInTheirOwnLetters(t *testing.T) {
	f := newFixture(t, testsite.Routes{
		"/":                   testsite.HTML(`<title>A shop</title><a href="/東京">Tokyo</a>`),
		"/%E6%9D%B1%E4%BA%AC": testsite.HTML(`<title>Tokyo</title><a href="/大阪">Osaka</a>`),
	}, Config{}).crawled(shop)
	f.caseOf("link.broken").says("Links to /大阪, which").click("Track or waive…").submit("Open a fix", "").follow()
	f.recrawl().page(address("fixes", shop)).says("/東京: Links to /大阪").lacks("%E").click("Broken links").says("still there").lacks("%E")
}

func TestARuleSaysWhyItHasMoreFindingsThanItsRow(t *testing.T) {
	f := newFixture(t, testsite.Routes{
		"/":     testsite.HTML(`<title>A shop</title><a href="/loop">Round</a> <a href="/gone">Gone</a>`),
		"/loop": testsite.Status(http.StatusMovedPermanently, "Location: /loop"),
	}, Config{}).crawled(shop)
	f.caseOf("link.broken").says("2 findings in crawl 1", "count 1 of them under another rule")
	f.caseOf("redirect.loop").says("2 findings in crawl 1").lacks("under another rule")
}

func TestAnErrorLeadsBackToItsSiteIfThereIsOne(t *testing.T) {
	f := newFixture(t, untitledSite(1), Config{}).crawled(shop)
	f.get(address("fix", shop, "id", "link.broken")).is(http.StatusNotFound).click("Go to the site").says("Crawl 1 read")
	f.get(address("site", "other.example")).is(http.StatusNotFound).lacks("Go to the site")
}
