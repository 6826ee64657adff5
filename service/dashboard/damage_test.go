package dashboard

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

func (f *fixture) damage(key string) *fixture {
	f.t.Helper()
	document, err := storeio.Document(f.t.Context(), f.service.Store(), key, "sitewalk/service/site")
	must(f.t, err)
	document.Value = []byte("\x00{")
	must(f.t, f.service.Store().PutDocuments(f.t.Context(), []storage.Document{document}))
	return f
}

func TestADamagedSiteIsListedAndCanBeAddedAgainOrRemoved(t *testing.T) {
	f := newFixture(t, testsite.Tree(3, 2), Config{}).crawled("crawled").crawled("sound").add("fresh", service.Settings{})
	f.damage("crawled").damage("fresh")
	f.page("").says("crawled http://shop.example/ Damaged", "fresh Damaged", "sound http://shop.example/ Complete")
	f.page("?q=fresh").says("Damaged").lacks("Complete")
	for _, key := range []string{"crawled", "fresh"} {
		for _, route := range []string{"site", "progress", "crawls", "fixes", "search", "remove"} {
			f.page(address(route, key))
		}
		f.post(address("cancel", key), "").is(http.StatusConflict).says("Add it again")
		f.page(address("site", key)).says("unexpected end of JSON").click("Add it again").
			submit("Add and crawl", "profile=audit&url="+shop).follow().says("Queued")
	}
	f.page("site?key=crawled").says("From crawl 1")

	f.damage("crawled").page("site?key=crawled").click("Remove").submit("Remove the site", "confirm=on").follow().
		says("were removed", "sound").lacks("Damaged")
}

// badCrawl is a store in which the first crawl of the site "bad" cannot be read.
type badCrawl struct{ storage.Storage }

func (b badCrawl) Crawls(ctx context.Context, site string, maxID int64, limit int) ([]storage.Crawl, error) {
	crawls, err := b.Storage.Crawls(ctx, site, maxID, limit)
	if site == "bad" && len(crawls) > 0 && crawls[len(crawls)-1].ID == 1 {
		return nil, errors.New("junk in db.internal")
	}
	return crawls, err
}

func TestADamagedCrawlHoldsUpNoOtherSite(t *testing.T) {
	for name, newer := range map[string]bool{"the newest": false, "an older one": true} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, testsite.Tree(3, 2), Config{}).crawled("bad").crawled("sound")
			if newer {
				f.post("start?key=bad", "").follow()
				f.work()
			}
			svc, err := service.New(badCrawl{f.service.Store()}, service.Config{})
			must(t, err)
			customer := func(*http.Request) (Scope, error) { return Scope{Allows: func(string) bool { return true }}, nil }
			f.handler = New(svc, Config{Scope: customer})
			f.page("site?key=bad").says("Unreadable").lacks("db.internal")
			f.handler = New(svc, Config{})
			f.page("").says("bad", "sound http://shop.example/ Complete")
			f.page("site?key=bad").says("Unreadable", "db.internal").click("Settings").click("Remove").
				submit("Remove the site", "confirm=on").follow().says("were removed").lacks("bad")
		})
	}
}
