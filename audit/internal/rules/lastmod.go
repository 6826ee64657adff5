package rules

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

func lastmodRules() []Rule {
	return []Rule{{
		ID: "sitemap.lastmod-uniform", Severity: Notice, Title: "Sitemaps with one date for all", Minimal: true,
		When:  "{uniform_urls} or more entries of a sitemap have a lastmod, and share at most {uniform_dates} dates.",
		Why:   "It is likely the date of the build, and engines ignore a lastmod that proves inaccurate.",
		Fix:   "Give each entry the date on which its content last changed, or leave lastmod out.",
		Check: perSitemap(checkUniformDates),
	}, {
		ID: "sitemap.lastmod-drift", Severity: Notice, Title: "Sitemap dates that disagree with the page", Minimal: true,
		When:  "A lastmod is over {lastmod_ahead_days} days after, or over {lastmod_behind_days} days before, the page's own dateModified.",
		Why:   "Engines ignore a lastmod that proves inaccurate.",
		Fix:   "Take both dates from the same field.",
		Check: checkDateDrift,
	}, {
		ID: "sitemap.lastmod-stale", Severity: Notice, Title: "Sitemap dates that missed a change",
		When:  "A page's main text changed since the crawl before, and its lastmod did not.",
		Why:   "Engines take the page to be unchanged, and come back for it late.",
		Fix:   "Update lastmod whenever the content changes.",
		Check: checkStaleDates, Event: true,
	}}
}

func checkUniformDates(p *Pass, file *storage.SitemapFile) {
	dates, dated := engine.Shared(p, readSitemaps).dates[file], 0
	for _, count := range dates {
		dated += count
	}
	if dated < p.Thresholds.UniformURLs || len(dates) > p.Thresholds.UniformDates {
		return
	}
	var days []string
	for _, date := range slices.SortedFunc(maps.Keys(dates), time.Time.Compare) {
		days = append(days, date.Format(time.DateOnly))
	}
	p.Report(Fault{
		URL:      file.URL,
		Message:  fmt.Sprintf("%s entries of %s share %s", textutil.Number(dated), short(p, file.URL), textutil.Plural(len(days), "date")),
		Evidence: textutil.List(days),
	})
}

func checkDateDrift(p *Pass) {
	if !needsSitemaps(p) {
		return
	}
	p.EachIndexable(func(page *Page) {
		listed, own := listingOf(p, page.Record).lastModified, schemaOf(p, page).Modified()
		if own.IsZero() {
			own = schema.ParseDate(metaTag(page, "article:modified_time"))
		}
		if !listed.IsZero() && own.IsZero() && isMinimal(p) {
			p.Unknown("the crawl did not keep the pages' meta tags", page.URL)
		}
		if listed.IsZero() || own.IsZero() {
			return
		}
		if days := int(listed.Sub(own) / day); days > p.Thresholds.LastmodAheadDays || -days > p.Thresholds.LastmodBehindDays {
			p.Report(Fault{
				Message:  "Its lastmod is far from the date that the page gives",
				Evidence: fmt.Sprintf("the sitemap says %s, and the page %s", listed.Format(time.DateOnly), own.Format(time.DateOnly)),
			})
		}
	})
}

func checkStaleDates(p *Pass) {
	if !needsSitemaps(p) || !needsBaseline(p) {
		return
	}
	// A date without a time cannot show a second change on the same day.
	sameDate := map[*Record]bool{}
	for _, entry := range listedPages(p, p.Baseline) {
		if r := p.Record(entry.URL); r != nil && !entry.LastModified.IsZero() && entry.LastModified.Equal(listingOf(p, r).lastModified) {
			sameDate[r] = entry.LastModified.Add(day).Before(p.Baseline.StartedAt)
		}
	}
	limit := storeio.TextLimitOf(&p.Crawl().Crawl)
	changed := map[*Record]*storage.Page{}
	for before := range p.BaselinePages() {
		if r := p.Record(before.URL); sameDate[r] && (before.Blobs.Text != r.Blobs.Text || before.Blobs.Signature != r.Blobs.Signature) {
			changed[r] = before
		}
	}
	p.EachIndexable(func(page *Page) {
		before, isChanged := changed[page.Record]
		if !isChanged {
			return
		}
		text, details := p.Content(before)
		if pagekind.MainText(text, &details) != pagekind.MainText(page.Text, &page.Details) {
			p.Report(Fault{
				Message:  "Its text changed since the last crawl, but its lastmod did not",
				Evidence: "the sitemap still says " + listingOf(p, page.Record).lastModified.Format(time.DateOnly),
			})
		} else if limit.Cuts(page.Text) {
			p.Unknown(reasonTextCut, page.URL)
		}
	})
}
