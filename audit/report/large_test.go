package report

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func TestAHugeCrawlsReportSaysWhichSectionsItLeavesOut(t *testing.T) {
	f := crawled(t, twoTopics(), sitewalk.Options{}).audited().recrawled(twoTopics(), sitewalk.Options{}).audited()
	f.crawl.Counts.OK = maxComparedPages + 1
	d := f.report()
	d.says("coverage", "topics only for crawls of up to 50,000 pages", "sitewalk topics --site site.example --crawl 2 has them all",
		"changes only for crawls of up to 200,000 pages", "sitewalk changes --baseline 1 --site site.example --crawl 2 has them all")
	if len(d.named("topics")) > 0 {
		t.Error("it has a map of topics")
	}
}
