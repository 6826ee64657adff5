package audit

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/storage"
)

// familiesOf returns a crawl's families. One that failed has no summary.
func familiesOf(crawl *storage.Crawl) []storage.Family {
	if crawl.Summary == nil {
		return nil
	}
	return crawl.Summary.Families
}

func skippedUtility(crawl *storage.Crawl) bool {
	return slices.ContainsFunc(familiesOf(crawl), func(family storage.Family) bool { return family.Skipped > 0 })
}

// whyUtility returns how a site's utility URLs keep a rule from judging a finding that was made under some conditions, or "".
func whyUtility(s *engine.Site, rule *Rule, h hit, made conditions) string {
	record, target := s.Record(h.URL), s.Record(h.Note.Target)
	switch {
	case record.Utility() && !rule.Utility || engine.PassedOver(record):
		return s.Short(h.URL) + " is a utility URL, and no part of the site's content"
	case engine.PassedOver(target) || target.Utility() && !rule.Utility:
		return s.Short(h.Note.Target) + " is a utility URL, and no part of the site's content"
	case record == nil && !made.SkippedUtility && skippedUtility(&s.Crawl.Crawl) && !isSiteFile(s, h.URL):
		return s.Short(h.URL) + " was not met, and may be linked only from utility URLs that are now skipped"
	}
	return ""
}

// isSiteFile reports whether a URL is one of the crawl's robots.txt files or sitemaps, which have no record.
func isSiteFile(s *engine.Site, url string) bool {
	return slices.ContainsFunc(s.Crawl.Robots, func(file storage.RobotsFile) bool { return file.URL == url }) ||
		slices.ContainsFunc(s.Crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.URL == url })
}
