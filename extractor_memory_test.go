package sitewalk_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestWhatAnExtractorIsGivenIsNeverWrittenOver(t *testing.T) {
	scenario(t, "by later pages", func(w *world) {
		var kept sync.Map
		w.wiring.Extractors = []sitewalk.Extractor{
			sitewalk.NewExtractor("keeper", func(_ context.Context, page *sitewalk.PageContent) (*struct{}, error) {
				html, links, details := page.HTML, page.Links, page.Details
				show := func() string { return fmt.Sprintf("%s %v %v", html, links, details) }
				kept.Store(show(), show)
				return nil, nil
			}),
		}
		w.serve(Tree(60, 2)).crawl()
		pages := 0
		for then, show := range kept.Range {
			pages++
			if now := show.(func() string)(); now != then {
				w.Fatalf("it was %s\nand is %s", then, now)
			}
		}
		equal(w.T, "pages", pages, 60)
	})
}
