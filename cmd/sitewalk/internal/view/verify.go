package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/verify"
)

// Check describes a change check.
func Check(check *verify.Check) string {
	out := NewSheet(check.URL)
	out.Line("%s: %s", check.Verdict, check.URL)
	if check.FinalURL != check.URL {
		out.Line("Redirects to %s", check.FinalURL)
	}
	if check.ContentHash != "" {
		out.Line("HTTP %d, %s, content hash %s", check.Status, textutil.Plural(int(check.Size), "byte"), check.ContentHash)
	} else {
		out.Line("No page was read: %s", check.Detail)
	}
	if len(check.Results) > 0 {
		out.Row()
	}
	for _, result := range check.Results {
		out.Row(string(result.Verdict), string(result.Kind),
			strings.TrimPrefix(shortCell(result.Expected)+prefixed(": ", result.Why), ": "))
		if result.Context != "" {
			out.Row("", "", "“"+result.Context+"”")
		}
	}
	return out.String()
}

// Probes lists how a page receives each AI crawler.
func Probes(result *verify.Compatibility) string {
	out := NewSheet(result.URL)
	if result.Problem == "" {
		out.Line("A plain request for %s gets HTTP %d.", result.URL, result.Status)
		out.Row()
	}
	out.Row("CRAWLER", "PURPOSE", "ROBOTS.TXT", "SERVER")
	for _, crawler := range result.Crawlers {
		robots := map[verify.Answer]string{
			verify.AnswerYes: "allowed", verify.AnswerNo: "disallowed", verify.AnswerUnknown: "unknown",
		}[crawler.Robots.Allowed]
		if crawler.Robots.Allowed == verify.AnswerNo {
			robots += fmt.Sprint(" by line ", crawler.Robots.Line.Number)
			if crawler.Robots.MayIgnore {
				robots += ", which it may ignore"
			}
		}
		server := strings.ReplaceAll(string(crawler.Server.Reception), "_", " ")
		if result.Problem == "" {
			server += prefixed(": ", crawler.Server.Why)
		}
		out.Row(crawler.Crawler, string(crawler.Purpose), robots, server)
	}
	explained := func(crawler verify.ProbeResult) bool { return crawler.Robots.Why != "" }
	if i := slices.IndexFunc(result.Crawlers, explained); i >= 0 {
		out.paragraph("For %s, %s.", result.Crawlers[i].Crawler, result.Crawlers[i].Robots.Why)
	}
	for _, crawler := range result.Crawlers {
		if crawler.Robots.Note != "" {
			out.paragraph("%s: %s.", crawler.Crawler, crawler.Robots.Note)
		}
	}
	if result.Problem == "" {
		out.paragraph("%s", result.Note)
	}
	return out.String()
}

// UsualListed is how many values of a detail, and how many reasons why pages cannot be found, are shown unasked.
const UsualListed = 10

// Read describes what a site read found. It lists at most limit of anything, unless that is [sitewalk.NoLimit].
func Read(summary *verify.Summary, limit int) string {
	out := NewSheet(summary.Home)
	listed := func(total int) int { return Limit(total, limit) }
	more := func(total int) {
		if listed(total) < total {
			out.Row("", fmt.Sprintf(`and %s more; "sitewalk summary --limit unlimited" shows them`, textutil.Number(total-listed(total))))
		}
	}
	detail := func(label string, d verify.BusinessDetail) {
		switch {
		case d.Stated == verify.AnswerUnknown:
			out.Row(label, "unknown, as "+d.Why)
		case d.Stated == verify.AnswerNo && d.Why != "":
			out.Row(label, "not stated, though "+d.Why)
		case d.Stated == verify.AnswerNo:
			out.Row(label, "not stated")
		}
		for _, value := range d.Values[:listed(len(d.Values))] {
			where := fmt.Sprintf("%s of %s", value.Source, out.short(value.URL))
			if value.Pages > 1 {
				where += ", and " + textutil.Plural(value.Pages-1, "other page")
			}
			out.Row(label, fmt.Sprintf("%s  (%s)", value.Value, where))
			label = ""
		}
		more(len(d.Values))
	}
	detail("Address", summary.Address)
	detail("Phone", summary.Phone)
	detail("Opening hours", summary.Hours)

	byAnswer, inSitemap := map[verify.Answer][]verify.Findability{}, 0
	for _, page := range summary.Pages {
		byAnswer[page.Found] = append(byAnswer[page.Found], page)
		if page.Found == verify.AnswerYes && page.InSitemap {
			inSitemap++
		}
	}
	sitemap := map[verify.Answer]string{
		verify.AnswerNo: "there is no sitemap", verify.AnswerUnknown: "no sitemap was read",
	}[summary.Sitemap]
	out.Row("Can be found",
		textutil.Plural(len(byAnswer[verify.AnswerYes]), "page")+"; "+cmp.Or(sitemap, textutil.Number(inSitemap)+" of them in a sitemap"))
	pages := func(label string, pages []verify.Findability) {
		var whys []string
		alike := map[string][]string{}
		for _, page := range pages {
			alike[page.Why] = append(alike[page.Why], out.short(page.URL))
			if len(alike[page.Why]) == 1 {
				whys = append(whys, page.Why)
			}
		}
		for _, why := range whys[:listed(len(whys))] {
			paths := alike[why]
			if limit != sitewalk.NoLimit && len(paths) > 2 {
				paths = []string{paths[0] + " and " + textutil.Number(len(paths)-1) + " more"}
			}
			for _, path := range paths {
				out.Row(label, path+": "+why)
				label = ""
			}
		}
		more(len(whys))
	}
	pages("Cannot be found", byAnswer[verify.AnswerNo])
	pages("Unknown", byAnswer[verify.AnswerUnknown])
	return out.String()
}

// Challenge says which record to publish.
func Challenge(p verify.Proof) string {
	out := NewSheet("")
	out.Line("To prove control of %s for site %s, publish this DNS record and leave it there:", p.Domain, p.Site)
	out.Row()
	out.Row("  Name", p.Record.Name)
	out.Row("  Type", "TXT")
	out.Row("  Value", p.Record.Value)
	out.paragraph(`Then run "sitewalk domain verify" with the same domain and --site.`)
	return out.String()
}
