package view

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// maxDepthRows is how many rows the chart of click depths has; the last takes the rest.
const maxDepthRows = 8

// remedies name the flags that help with an incomplete crawl.
var remedies = map[storage.Reason]string{
	storage.ReasonMaxPages:         " (--max-pages)",
	storage.ReasonMaxDepth:         " (--max-depth)",
	storage.ReasonMaxURLs:          " (ten for each page of --max-pages)",
	storage.ReasonMaxHosts:         " (try --scope host)",
	storage.ReasonMaxQueryVariants: " (--max-query-variants)",
	storage.ReasonThrottled:        " (try --gap)",
	storage.ReasonPrivateAddress:   " (--allow-private)",
}

// Headline says how much a finished crawl read, and why not more.
func Headline(crawl *archive.Crawl, elapsed time.Duration) string {
	out := NewSheet(crawl.Home)
	out.Line("Crawl %d of %s: %s in %.1f s", crawl.ID, crawl.Site, listing.PagesRead(&crawl.Crawl), elapsed.Seconds())
	for _, reason := range crawl.Incomplete {
		out.Line("Incomplete: %s", assess.ShortfallOf(&crawl.Crawl, reason)+remedies[reason])
	}
	const advice = `It takes no earlier crawl's place. If the site really is so now, run "sitewalk accept --crawl %d".`
	switch assessment := crawl.Assessment; {
	case assessment.Standing == storage.StandingSuspect:
		out.Line("Not taken for the site: %s", assessment.Reason)
		out.Line(advice, crawl.ID)
	case assessment.Standing == storage.StandingPartial && assessment.Repeats > 0:
		out.Line("Partial: %s", assessment.Reason)
		out.Line(advice, crawl.ID)
	case assessment.Missed != "" && crawl.Complete:
		out.Line("Missed: %s", assessment.Missed)
		out.Line(`If that is meant, "sitewalk accept" ends the doubt.`)
	}
	out.Row()
	return out.String()
}

const hiddenMayLink = ", unless linked from a URL that was disallowed or left out"

// Summary describes a finished crawl.
func Summary(ctx context.Context, crawl *archive.Crawl, elapsed time.Duration, source Source) (string, error) {
	census, err := listing.CensusOf(ctx, crawl)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	row := func(label, text string) { out.WriteString(summaryRow(label, text)) }
	out.WriteString(Headline(crawl, elapsed))
	if crawl.Counts.NotModified > 0 {
		row("Unchanged", textutil.Plural(crawl.Counts.NotModified, "page"))
	}
	if crawl.Distrusted != nil {
		row("Unchanged", "none reused, as the server has answered 304 for a page that had changed")
	}
	row("Other URLs", otherURLs(census.Own))
	s := crawl.Summary
	if crawl.Counts.OK == 0 {
		return out.String(), nil
	}
	if len(s.Families) > 0 {
		row("Utility URLs", countFamilies(s.Families))
		row("", "such as "+shortCell(s.Families[0].Pattern)+`; "sitewalk templates" lists them`)
	}
	if len(s.Templates) > 1 {
		row("Templates", templatesLine(s.Templates))
	}
	row("Sitemaps", sitemaps(crawl.Sitemaps))

	found := func(label string, n int, text string) {
		if n == 0 && crawl.Assessment.Missed != "" {
			row(label, "none in what was read")
		} else {
			row(label, orNone(n, text))
		}
	}
	found("Broken links", s.BrokenTargets,
		textutil.Plural(s.BrokenTargets, "target")+", linked from "+textutil.Plural(s.PagesWithBrokenLinks, "page"))
	found("Redirect chains", s.RedirectChains, textutil.Number(s.RedirectChains))
	switch {
	case s.Orphans != nil && *s.Orphans > 0 && len(crawl.Hidden) > 0:
		row("Orphans", textutil.Plural(*s.Orphans, "page")+hiddenMayLink)
	case s.Orphans != nil:
		row("Orphans", orNone(*s.Orphans, textutil.Plural(*s.Orphans, "page")))
	case crawl.Assessment.OrphanDoubt == "": // Earlier releases stored no count if any URL was hidden.
		row("Orphans", textutil.Plural(s.Unlinked, "page")+hiddenMayLink)
	case crawl.Assessment.Standing == storage.StandingSuspect:
		row("Orphans", "unknown")
	case !crawl.Complete:
		row("Orphans", "unknown, as the crawl is incomplete")
	default:
		row("Orphans", "unknown, as "+crawl.Assessment.OrphanDoubt)
	}
	found("Near-duplicates", s.DuplicateGroups,
		textutil.Plural(s.DuplicatePages, "page")+" in "+textutil.Plural(s.DuplicateGroups, "group"))
	out.WriteString(Checks(&crawl.Crawl, source))

	out.WriteString("\n")
	label := "Click depth"
	for _, line := range depthChart(s) {
		row(label, line)
		label = ""
	}
	label = "Link score"
	for _, page := range s.BestLinked {
		row(label, fmt.Sprintf("%5.1f  %s", page.LinkScore, urls.Short(crawl.Home, page.URL)))
		label = ""
	}
	return out.String(), nil
}

func otherURLs(counts storage.Counts) string {
	var parts []string
	for _, kind := range []struct {
		n    int
		name string
	}{
		{counts.Redirect, "redirected"}, {counts.Failed(), "broken"}, {counts.NeedLogin, "behind a login"},
		{counts.NotHTML, "not HTML"}, {counts.Disallowed, "disallowed"},
		{counts.Refused, "refused"}, {counts.TooLarge, "too large"}, {counts.Skipped, "skipped"},
	} {
		parts = listing.AppendCount(parts, kind.n, kind.name)
	}
	return orNone(len(parts), strings.Join(parts, ", "))
}

func sitemaps(files []storage.SitemapFile) string {
	read, listed, failed := 0, 0, 0
	for _, file := range files {
		listed += file.URLs
		if file.Reason == "" {
			read++
		} else if file.NamedBy != "" || file.Size > 0 && file.Reason != storage.ReasonNotSitemap {
			failed++
		}
	}
	switch text := textutil.Plural(listed, "URL") + " in " + textutil.Plural(read+failed, "file"); {
	case len(files) == 0:
		return "not looked for"
	case failed > 0:
		return text + ", of which " + textutil.Number(failed) + " could not be read"
	case read == 0:
		return "none found"
	default:
		return text
	}
}

func depthChart(s *storage.Summary) []string {
	var labels []string
	var pages []int
	for depth, n := range s.PagesByDepth {
		if last := maxDepthRows - 1; depth > last {
			labels[last] = strconv.Itoa(last) + "+"
			pages[last] += n
		} else {
			labels = append(labels, strconv.Itoa(depth))
			pages = append(pages, n)
		}
	}
	if s.Unreachable > 0 {
		labels = append(labels, "none")
		pages = append(pages, s.Unreachable)
	}
	lines, most := make([]string, len(pages)), slices.Max(pages)
	for i, n := range pages {
		lines[i] = fmt.Sprintf("%5s  %s %s", labels[i], strings.Repeat("■", (n*barWidth+most-1)/most), textutil.Number(n))
	}
	return lines
}

func orNone(n int, text string) string {
	if n == 0 {
		return "none"
	}
	return text
}

// Crawls lists crawls, and what became of each.
func Crawls(crawls []*archive.Crawl) string {
	out := NewSheet("")
	out.Row("SITE", "CRAWL", "STARTED", "PAGES", "BROKEN", "STATE")
	for _, crawl := range crawls {
		state := string(crawl.State)
		if crawl.State == storage.CrawlFinished && !crawl.Complete {
			state += fmt.Sprintf(", incomplete %v", crawl.Incomplete)
		}
		if assessment := crawl.Assessment; assessment.Accepted {
			state += ", accepted"
		} else if assessment.Reason != "" {
			state += fmt.Sprintf(", %s (%s)", assessment.Standing, assessment.Reason)
		}
		if crawl.HTMLDropped {
			state += ", HTML dropped"
		}
		pages, broken := textutil.Number(listing.OwnPages(&crawl.Crawl)), textutil.Number(listing.OwnBroken(&crawl.Crawl))
		out.Row(crawl.Site, fmt.Sprint(crawl.ID), Time(crawl.StartedAt), pages, broken, state)
	}
	return out.String()
}

// Audit is the short list that follows a crawl.
func Audit(crawl *archive.Crawl, outcome service.PipelineResult) string {
	remarks := listing.Remarks(outcome.Audit)
	if len(outcome.Fixes) > 0 {
		remarks = append(remarks, "Fixes: "+listing.FixCounts(outcome.Fixes)+".")
	}
	if outcome.Embedding != nil {
		remarks = append(remarks, textutil.Printable(Embedding(outcome.Embedding)))
	}
	home := crawl.Home
	if preview := outcome.Audit.Preview; preview != nil {
		home = preview.LiveURL
	}
	text := listing.Causes(outcome.Audit, home, listing.Limits{Groups: 10, Causes: 3, BareNotices: true})
	if remarks != nil {
		text += "\n" + strings.Join(remarks, "\n") + "\n"
	}
	return text
}

// Embedding sums up an embedding pass.
func Embedding(e *inventory.Embedding) string {
	return fmt.Sprintf("Vectors: %s, %s of them newly embedded, in %s of %s.",
		textutil.Plural(e.Pages, "page"), textutil.Number(e.Embedded), textutil.Plural(e.Dimensions, "dimension"), e.Model)
}

// Rules lists rules, one a line.
func Rules(rules []audit.Rule) string {
	out := NewSheet("")
	for _, rule := range rules {
		out.Row(rule.ID, string(rule.Severity), rule.Title)
	}
	return out.String()
}

// ExplainRules says of each rule when it fires, why it matters and what to do.
func ExplainRules(rules []audit.Rule) string {
	var texts []string
	for _, rule := range rules {
		text := fmt.Sprintf("%s (%s): %s\n  When        %s\n  Why         %s\n  Fix         %s\n",
			rule.ID, rule.Severity, rule.Title, rule.When, rule.Why, rule.Fix)
		if rule.Thresholds != nil {
			text += "  Thresholds  " + strings.Join(rule.Thresholds, ", ") + "\n"
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, "\n")
}
