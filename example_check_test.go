package sitewalk_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/examples/demosite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// A crawl requests images, stylesheets and the like only if it is asked to.
func Example_checkAssets() {
	ctx := context.Background()
	site := httptest.NewServer(demosite.Handler())
	defer site.Close()

	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{Check: []storage.Check{storage.CheckAssets}, AllowPrivate: true})
	if err != nil {
		panic(err)
	}
	crawl, err := crawler.Crawl(ctx, site.URL)
	if err != nil {
		panic(err)
	}
	for asset, err := range crawl.References(ctx, storage.CheckAssets) {
		if err != nil {
			panic(err)
		}
		if asset.Result != nil && asset.Result.Verdict == storage.VerdictDead {
			fmt.Println(strings.TrimPrefix(asset.URL, site.URL), asset.Result.Status, "on", strings.TrimPrefix(asset.Pages[0], site.URL))
		}
	}
	fmt.Println(crawl.Checked(storage.CheckAssets).Alive, "are alive")
	// Output:
	// /images/touring.jpg 404 on /shop/touring-bike
	// 6 are alive
}
