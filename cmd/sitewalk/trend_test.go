package main

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/demo"
)

func TestCrawlsShowsTheTrend(t *testing.T) {
	url, db := serve(t, demo.Handler()), " --db "+filepath.Join(t.TempDir(), "trend.db")
	for _, limit := range []string{"", " --max-pages 2", ""} {
		succeed(t, "crawl "+url+" --allow-private"+db+limit)
	}
	rows := regexp.MustCompile(`(?m)^1 .* - +- *\n2 .* left out, as it was asked for a small part of the site\n3 .* 0 +0 *$`)
	if got := succeed(t, "crawls --trend"+db); !rows.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}
