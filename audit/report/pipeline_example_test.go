package report_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleWriteMarkdown() {
	ctx, store := context.Background(), memory.New()
	crawl := demotest.Crawl(ctx, store)

	var comment strings.Builder
	verdict, err := report.WriteMarkdown(ctx, &comment, store, crawl, report.PipelineOptions{Gate: audit.Gate{FailOn: audit.Error}})
	if err != nil {
		log.Fatal(err)
	}
	heading, _, _ := strings.Cut(comment.String(), "\n")
	fmt.Println(heading)
	fmt.Println(verdict.Passed)
	// Output:
	// ## Audit of `shop.example`: failed
	// false
}
