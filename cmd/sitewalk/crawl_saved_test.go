package main

import (
	"regexp"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/demo"
)

func TestTheCommandsSuggestedAfterACrawlMeanThatCrawl(t *testing.T) {
	url := serve(t, demo.Handler())
	succeed(t, "crawl "+url+" --db other.db --site first")
	_, _, stderr := command(t, "", "crawl", url, "--db", "other.db", "--site", "second")
	suggested := regexp.MustCompile(`"sitewalk ([^"]+)"`).FindAllStringSubmatch(stderr, -1)
	if len(suggested) != 2 {
		t.Fatalf("it suggests %q, want the findings and the report", suggested)
	}
	for _, match := range suggested {
		wantText(t, match[1], "--db other.db --site second")
		succeed(t, match[1])
	}
}
