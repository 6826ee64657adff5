package inventory_test

import (
	"context"
	"fmt"
	"log"

	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleInventory_Grep() {
	ctx, store := context.Background(), memory.New()
	inv := inventory.New(store, inventory.Config{})
	for page, err := range inv.Grep(ctx, demotest.Crawl(ctx, store), inventory.GrepQuery{Pattern: `<h1>[^<]*puncture`}) {
		if err != nil {
			log.Fatal(err)
		}
		switch page.Verdict {
		case inventory.GrepFound:
			fmt.Println(page.Matches, "match at", page.URL)
		case inventory.GrepUnread:
			fmt.Println(page.URL, "was not searched:", page.Reason)
		case inventory.GrepMissing:
		}
	}
	// Output: 1 match at http://localhost/guides/fix-a-puncture
}
