//go:build unix

package main

import (
	"bytes"
	"net/url"
	"testing"
	"time"

	"github.com/markusmobius/go-trafilatura"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/bench/wcxb"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// BenchmarkMainContent reads each WCXB page to Markdown and passages, and then with go-trafilatura to text. That has
// its default options, which run no fallback extractors.
func BenchmarkMainContent(b *testing.B) {
	pages := must(wcxb.Load(testsite.RealSite(b, "SITEWALK_WCXB")))(b)
	var ours, theirs time.Duration
	var theirF1 float64
	for b.Loop() {
		for i := range pages {
			page := &pages[i]
			body := append([]byte(textutil.BOM), must(page.HTML())(b)...) // It is UTF-8, whatever it declares.
			options := trafilatura.Options{OriginalURL: must(url.Parse(page.URL))(b)}
			start := time.Now()
			must(sitewalk.MainContent(page.URL, body))(b)
			between := time.Now()
			result, err := trafilatura.Extract(bytes.NewReader(body), options)
			ours += between.Sub(start)
			theirs += time.Since(between)
			if err == nil { // It fails where it finds no content.
				theirF1 += page.F1(result.ContentText)
			}
		}
	}
	count := float64(b.N * len(pages))
	b.ReportMetric(float64(ours.Microseconds())/count, "µs/page")
	b.ReportMetric(float64(theirs)/float64(ours), "times-as-fast")
	b.ReportMetric(theirF1/count, "their-F1")
}
