package inventory

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These are the reasons for which a difference between two crawls is not called a change in the site.

// compareOptions goes by the options that make up a fingerprint.
func (c *comparison) compareOptions() {
	a, b := c.before.options, c.after.options
	for name, same := range map[string]bool{
		"the start URL": c.before.Crawl.StartURL == c.after.Crawl.StartURL,
		"profile":       a.Profile == b.Profile, "order": a.Order == b.Order, "scope": a.Scope == b.Scope, "keep": a.Keep == b.Keep,
		"include": slices.Equal(a.Include, b.Include), "exclude": slices.Equal(a.Exclude, b.Exclude), "urls": slices.Equal(a.URLs, b.URLs),
		"user_agent": a.UserAgent.Name == b.UserAgent.Name, "ignore_robots": a.IgnoreRobots == b.IgnoreRobots,
		"allow_private": a.AllowPrivate == b.AllowPrivate, "max_pages": a.MaxPages == b.MaxPages, "max_depth": a.MaxDepth == b.MaxDepth,
		"max_urls": a.MaxURLs == b.MaxURLs, "max_hosts": a.MaxHosts == b.MaxHosts, "max_query_variants": a.MaxQueryVariants == b.MaxQueryVariants,
		"max_redirects": a.MaxRedirects == b.MaxRedirects, "max_page_bytes": a.MaxPageBytes == b.MaxPageBytes,
		"max_sitemap_bytes": a.MaxSitemapBytes == b.MaxSitemapBytes, "max_sitemaps": a.MaxSitemaps == b.MaxSitemaps,
		"max_links": a.MaxLinks == b.MaxLinks, "max_text_bytes": a.MaxTextBytes == b.MaxTextBytes,
	} {
		if !same {
			c.differences = append(c.differences, name)
		}
	}
	c.otherVisitor = a.UserAgent.Name != b.UserAgent.Name
	signedInOnce := c.before.Crawl.SignedIn != c.after.Crawl.SignedIn
	if signedInOnce || c.differences == nil && c.before.Crawl.Fingerprint != c.after.Crawl.Fingerprint {
		c.differences = append(c.differences, "secret headers or extractors")
		c.otherVisitor = true
	}
	if c.before.Crawl.Complete && c.after.Crawl.Complete { // Then neither reached one of these.
		limits := []string{"max_pages", "max_depth", "max_urls", "max_hosts", "max_query_variants", "max_sitemaps", "max_links"}
		c.differences = slices.DeleteFunc(c.differences, func(name string) bool { return slices.Contains(limits, name) })
	}
	slices.Sort(c.differences)
}

// findSuspicion has neither crawl believed if one of them shows nothing about the site.
func (c *comparison) findSuspicion() {
	for _, side := range []*comparedSide{c.before, c.after} {
		if side.isSuspect() {
			c.suspicion = side.name() + " is not taken for the site"
		}
	}
	c.before.suspicion, c.after.suspicion = c.suspicion, c.suspicion
}

func (s *comparedSide) isSuspect() bool { return s.Report.Standing == storage.StandingSuspect }

const doubtOtherVisitor = "the crawls had different user agents or credentials"

func (c *comparison) caveats() []string {
	caveats := []string{}
	if c.before.Crawl.ID > c.after.Crawl.ID {
		caveats = append(caveats, fmt.Sprintf("This reads backwards, as crawl %d is the newer: what it calls added was removed, and the other way round.", c.before.Crawl.ID))
	}
	if len(c.differences) > 0 {
		caveats = append(caveats, fmt.Sprintf("The crawls had different options (%s). What that could explain is unknown, not a change.", textutil.List(c.differences)))
	}
	for _, side := range []*comparedSide{c.before, c.after} {
		if side.isSuspect() {
			caveats = append(caveats, fmt.Sprintf("Crawl %d is not taken for the site, as %s.", side.Crawl.ID, side.Report.Reason))
		} else if !side.Crawl.Complete {
			caveats = append(caveats, fmt.Sprintf("Crawl %d is incomplete: %s.", side.Crawl.ID, side.shortfall()))
		}
		if side.Minimal {
			caveats = append(caveats, fmt.Sprintf("Crawl %d kept too little to compare titles, descriptions, H1s, languages, text or outside links.", side.Crawl.ID))
		}
	}
	if len(c.partlyCompared) > 0 {
		caveats = append(caveats, fmt.Sprintf(
			"Only the start of the text was kept of %s whose HTML changed, such as %s. An edit further down may not be listed.",
			textutil.Plural(len(c.partlyCompared), "page"), c.short(c.partlyCompared[0].URL)))
	}
	return slices.Compact(caveats)
}

func (s *comparedSide) shortfall() string {
	return textutil.List(assess.Shortfalls(s.Crawl.Incomplete))
}

func (c *comparison) findBlindSpots(ctx context.Context) error {
	c.before.blind, c.after.blind = c.blindSpot(c.before, c.after), c.blindSpot(c.after, c.before)
	return ctx.Err()
}

// blindSpot returns why a crawl may have missed what the other would have seen. A URL that both were kept
// from hides the same from both, and so does not count.
func (c *comparison) blindSpot(s, other *comparedSide) string {
	switch {
	case s.suspicion != "":
		return s.suspicion
	case !s.Crawl.Complete:
		return fmt.Sprintf("%s is incomplete (%s)", s.name(), s.shortfall())
	case s.Crawl.StartURL != other.Crawl.StartURL && s.Crawl.Home != other.Crawl.Home:
		return "the crawls started from different pages"
	case c.otherVisitor && len(other.unpaired()) > 0:
		return doubtOtherVisitor
	}
	var unread []string
	for _, page := range other.unpaired() {
		if s.unread(page.URL) != "" {
			unread = append(unread, page.URL)
		} else if doubt := s.unmet(other, page); doubt != "" {
			return doubt
		}
	}
	if url := s.ledElsewhere(other); url != "" {
		return fmt.Sprintf("a temporary redirect at %s led the crawls to different pages", c.short(url))
	}
	standing := other.closedPaths()
	for path, url := range s.closedPaths() {
		if standing[path] == "" {
			unread = append(unread, url)
		}
	}
	if other.Report.Reference == s.Crawl.ID {
		unread = append(unread, other.Report.Restored...)
	}
	switch {
	case unread != nil:
		return fmt.Sprintf("%s did not read the links of %s", s.name(), c.short(slices.Min(unread)))
	case s.excludedSome() && !other.excludedSome():
		return "patterns left URLs out of " + s.name()
	}
	return ""
}

// unmet returns why a crawl lacked the means by which the other met a page.
func (s *comparedSide) unmet(other *comparedSide, page *model.Row) string {
	switch {
	case s.NonPage(page.URL) != nil:
		return ""
	case page.Graph.Depth == nil && len(other.options.URLs) > 0:
		return fmt.Sprintf("%s was given a list of URLs, which links need not lead to", other.name())
	case page.Graph.Depth == nil && s.unlisted[page.URL]:
		return fmt.Sprintf("%s did not get a sitemap that %s read", s.name(), other.name())
	case page.Graph.InSitemap:
		return s.sitemapDoubt(other)
	}
	return ""
}

// ledElsewhere returns the first URL whose temporary redirect, as by language or country, gave the crawls different
// homepages, or took the other to a page that this one never met.
func (s *comparedSide) ledElsewhere(other *comparedSide) string {
	for _, theirs := range other.Rows {
		ours, page := s.NonPage(theirs.URL), other.Row(theirs.FinalURL)
		if ours == nil || theirs.OK() || !page.OK() || ours.FinalURL == theirs.FinalURL {
			continue
		}
		temporary := assess.IsTemporaryRedirect(ours.Page) || assess.IsTemporaryRedirect(theirs.Page)
		if temporary && (theirs.URL == s.Crawl.StartURL || other.partner[page] == nil && s.NonPage(page.URL) == nil) {
			return theirs.URL
		}
	}
	return ""
}

// closedPaths has the first of the URLs that failed, had stand-ins or were disallowed, for each of them less its query.
func (s *comparedSide) closedPaths() map[string]string {
	closed := map[string]string{}
	add := func(url string) {
		path, _, _ := strings.Cut(url, "?")
		closed[path] = min(url, cmp.Or(closed[path], url))
	}
	for url, gap := range s.Report.Missing {
		if gap.Kind == assess.Failed || gap.Kind == assess.Diverted || gap.Kind == assess.Replaced {
			add(url)
		}
	}
	for _, record := range s.Rows {
		if record.Outcome == storage.OutcomeDisallowed {
			add(record.URL)
		}
	}
	return closed
}

func (s *comparedSide) excludedSome() bool {
	return slices.Contains(s.Crawl.Hidden, storage.ReasonExcluded)
}

// unread returns why a crawl, having met a URL or ruled it out, does not show whether it has a page.
func (s *comparedSide) unread(url string) string {
	if s.suspicion != "" {
		return s.suspicion
	}
	record := s.NonPage(url)
	if record != nil && record.Outcome == storage.OutcomeRedirect {
		if gap := s.Report.Missing[url]; assess.IsTemporaryRedirect(record.Page) || gap.Kind == assess.Diverted && !gap.Lasted {
			return s.name() + " was redirected for the time being, perhaps to sign in"
		}
		if record = s.NonPage(record.FinalURL); record == nil {
			return ""
		}
	}
	switch {
	case record == nil && (!s.scope.HasHost(url) || s.scope.Excludes(url)):
		return "the scope or the patterns of " + s.name() + " left the URL out"
	case record != nil && assess.IsEmptyAnswer(record.Page):
		return s.name() + " got an empty answer"
	case record == nil, assess.MeansGone(record.Status), record.Outcome == storage.OutcomeNotHTML:
		return ""
	case record.Reason == storage.ReasonRobots:
		return "robots.txt kept " + s.name() + " out"
	case record.Outcome == storage.OutcomeBroken:
		return s.name() + " got an error that may not last"
	}
	return fmt.Sprintf("%s did not read that far (%s)", s.name(), assess.Shortfall(record.Reason))
}

// absenceDoubt returns why a crawl that has no page at a URL does not show that there is none.
func (s *comparedSide) absenceDoubt(url string) string {
	if s.NonPage(url) != nil {
		return s.unread(url)
	}
	return cmp.Or(s.unread(url), s.blind)
}

// showsAnswer reports whether a record tells how the site answers, rather than how the crawl was run.
func (c *comparison) showsAnswer(record *model.Row) bool {
	a, b := c.before.options, c.after.options
	switch {
	case record.Outcome == storage.OutcomeDisallowed:
		return record.Reason == storage.ReasonRobots && !c.otherVisitor && a.IgnoreRobots == b.IgnoreRobots
	case record.Reason == storage.ReasonTimeout:
		return a.Timeout == b.Timeout
	case record.Reason == storage.ReasonTooManyRedirects:
		return a.MaxRedirects == b.MaxRedirects
	case record.Status == http.StatusUnauthorized, record.Status == http.StatusForbidden, assess.IsTemporaryRedirect(record.Page):
		return !c.otherVisitor && record.Outcome != storage.OutcomeRefused
	}
	return slices.Contains([]storage.Outcome{storage.OutcomeRedirect, storage.OutcomeNotHTML, storage.OutcomeBroken}, record.Outcome)
}
