package report

import (
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/reasons"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

// overview is the header, and the figures under it.
type overview struct {
	// Name is the host, since a service's key for a site means nothing to its customer.
	Name      string
	Home      link
	Crawl     int64
	CrawledAt time.Time
	Headline  string
	// Caveat says why the crawl failed or is incomplete.
	Caveat     string
	Severities []severityTotal
	// Pages were read, of URLs found.
	Pages, URLs int
}

// severityTotal is the causes of one severity, and the findings that they have.
type severityTotal struct {
	Severity         audit.Severity
	Label            string
	Causes, Findings int
}

func newOverview(s *site) overview {
	var causes, findings tally
	for _, cause := range s.result.Causes {
		causes.add(cause.Severity, 1)
		findings.add(cause.Severity, cause.Count)
	}
	o := overview{
		Name: s.crawl.Site, Home: newLink("", s.home), Crawl: s.crawl.ID, CrawledAt: s.crawl.StartedAt,
		Headline: headline(s, causes), Pages: s.crawl.Counts.OK, URLs: s.crawl.Counts.Total(),
		Severities: []severityTotal{
			{audit.Error, "Errors", causes.errors, findings.errors},
			{audit.Warning, "Warnings", causes.warnings, findings.warnings},
			{audit.Notice, "Notices", causes.notices, findings.notices},
		},
	}
	if urls.IsWeb(s.home) {
		o.Name = urls.Host(s.home)
	}
	switch {
	case s.crawl.State == storage.CrawlFailed:
		o.Caveat = "The crawl failed: " + quote(s.crawl.Error) + "."
	case len(s.crawl.Incomplete) > 0:
		o.Caveat = "The crawl is incomplete, because " + words.List(reasons.Shortfalls(s.crawl.Incomplete)) + ". There may be faults that it did not see."
	}
	return o
}

func headline(s *site, causes tally) string {
	pages := words.Plural(s.crawl.Counts.OK, "page")
	switch {
	case s.crawl.Counts.OK == 0:
		return "No page could be read, so most checks could not run."
	case causes.errors > 0 && causes.warnings > 0:
		return words.Plural(causes.errors, "error") + " to fix first, then " + words.Plural(causes.warnings, "warning") + "."
	case causes.errors > 0:
		return words.Plural(causes.errors, "error") + " to fix, and no warnings."
	case causes.warnings > 0:
		return "No errors in the " + pages + " read, but " + words.Plural(causes.warnings, "warning") + " to look into."
	case causes.notices > 0:
		return "No errors or warnings in the " + pages + " read."
	}
	return "Nothing to fix in the " + pages + " read."
}
