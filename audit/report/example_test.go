package report_test

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/testutil/demotest"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func ExampleWrite() {
	ctx, store := context.Background(), memory.New()
	crawl := demotest.Crawl(ctx, store)
	auditor, err := audit.New(store, audit.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := auditor.Audit(ctx, crawl); err != nil {
		log.Fatal(err)
	}

	var html strings.Builder
	if err := report.Write(ctx, &html, store, crawl, report.Options{Name: "Millrace Cycles"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile("<title>[^,]*").FindString(html.String()))
	// Output: <title>Site audit of Millrace Cycles
}
