package view

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Trend lists a site's figures from crawl to crawl.
func Trend(points []listing.TrendPoint) string {
	out := NewSheet("")
	out.Row("CRAWL", "STARTED", "PAGES", "FINDINGS UNDER ERRORS", "UNDER WARNINGS", "BROKEN", "NEW", "RESOLVED", "NOTE")
	for _, p := range points {
		if p.Omitted != "" {
			out.Row(fmt.Sprint(p.Crawl), Time(p.StartedAt), "-", "-", "-", "-", "-", "-", "left out, as "+p.Omitted)
			continue
		}
		fresh, resolved := "-", "-"
		if p.Baseline != 0 {
			fresh, resolved = textutil.Number(p.New), textutil.Number(p.Resolved)
		}
		var note string
		if p.OtherTerms {
			note = "with other settings"
		}
		out.Row(fmt.Sprint(p.Crawl), Time(p.StartedAt), textutil.Number(p.Pages), textutil.Number(p.Errors),
			textutil.Number(p.Warnings), textutil.Number(p.Broken), fresh, resolved, note)
	}
	return out.String() + "\nA finding counts under the severity of its cause. Waived ones are left out.\n"
}
