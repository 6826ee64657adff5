package dashboard

import (
	"testing"
	"testing/synctest"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestChecksAreListedByVerdictWithTheirPages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, bakery(), Config{}).add(shop, checking(storage.CheckAssets, storage.CheckOutside)).work()
		dead := f.page(address("findings", shop)).click("Assets and outside links").
			says("Dead 1", "Could not tell 1", "Alive 2", "/logo.png", "404", "Image “ Logo ” on /posts/post-0").lacks("other.test", "Not asked")
		dead.click("all 30 pages").says("Used by 30 pages").click("Next →").click("/posts/post-9").says("News number 9")
		dead.click("Could not tell").says("other.test/shy", "403", "A friend")
		dead.click("Alive").says("/app.js", "other.test/fine", "HTTP 200 OK")
		dead.click("Outside links").says("Dead 0", "other.test/shy").click("Dead").says("There are none")
		f.page(pageAt(shop, "/app")).click("Its assets and outside links").says("Dead 0", "Alive 1", "/app.js")
	})
}

func TestChecksSayHowToTurnThemOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, bakery(), Config{}).crawled(shop).crawlByHand("read", sitewalk.Options{Keep: sitewalk.KeepMinimal})
		f.page(address("checks", shop)).says("This crawl did not check them").click("Turn the checks on").says("Save")
		f.crawlByHand("later", sitewalk.Options{}).add("later", checking(storage.CheckAssets))
		f.page(address("checks", "later")).says("which now have checks on").lacks("Turn")
		f.page(address("checks", "read")).says("a site read requests only the site's own pages", "Choose an audit")
		f.crawlByHand("some", sitewalk.Options{Check: []storage.Check{storage.CheckAssets}, MaxChecks: 1})
		f.page(address("checks", "some")).says("did not check outside links", "reached its limit of URLs", "Not asked 1").lacks("--max")
	})
}
