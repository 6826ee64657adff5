package changes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// These are the reasons for which a difference between two crawls is not called a change in the site.

func (c *Comparison) compareOptions() {
	a, b := c.Before.options, c.After.options
	// These are limits that a complete crawl did not reach.
	limits := strings.Fields("max_pages max_depth max_urls max_hosts max_query_variants max_sitemaps max_links")
	others := strings.Fields(`profile order scope keep include exclude urls ignore_robots allow_private max_redirects
		max_page_bytes max_sitemap_bytes max_text_bytes`)
	was, is := optionsByName(a), optionsByName(b)
	c.differences = slices.DeleteFunc(slices.Concat(limits, others), func(name string) bool { return bytes.Equal(was[name], is[name]) })
	if c.Before.Crawl.StartURL != c.After.Crawl.StartURL {
		c.differences = append(c.differences, "the start URL")
	}
	if a.UserAgent.Name != b.UserAgent.Name {
		c.differences = append(c.differences, "user_agent")
		c.OtherVisitor = true
	}
	signedInOnce := c.Before.Crawl.SignedIn != c.After.Crawl.SignedIn
	if signedInOnce || len(c.differences) == 0 && c.Before.Crawl.Fingerprint != c.After.Crawl.Fingerprint {
		c.differences = append(c.differences, "secret headers or extractors")
		c.OtherVisitor = true
	}
	if storeio.TextLimitOf(&c.Before.Crawl.Crawl) == storeio.TextLimitOf(&c.After.Crawl.Crawl) { // No limit has several numbers.
		c.differences = slices.DeleteFunc(c.differences, func(name string) bool { return name == "max_text_bytes" })
	}
	if c.Before.Crawl.Complete && c.After.Crawl.Complete {
		c.differences = slices.DeleteFunc(c.differences, func(name string) bool { return slices.Contains(limits, name) })
	}
	slices.Sort(c.differences)
}

func optionsByName(options sitewalk.Options) (values map[string]json.RawMessage) {
	encoded, _ := json.Marshal(options) // They were read from JSON, so neither step fails.
	_ = json.Unmarshal(encoded, &values)
	return values
}

func (s *Side) isSuspect() bool { return s.Report.Standing == storage.StandingSuspect }

// OtherVisitorReason explains what is unknown because of [Comparison.OtherVisitor].
const OtherVisitorReason = "the crawls had different user agents or credentials"

// Caveats returns sentences on what limits the comparison.
func (c *Comparison) Caveats(ctx context.Context) ([]string, error) {
	caveats := []string{}
	add := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }
	if id := c.Before.Crawl.ID; id > c.After.Crawl.ID {
		add("This reads backwards, as crawl %d is the newer: what it calls added was removed, and the other way round.", id)
	}
	if len(c.differences) > 0 {
		add("The crawls had different options (%s). What that could explain is unknown, not a change.", textutil.List(c.differences))
	}
	if c.otherFiles {
		add("One crawl read files that the other did not, so their text, and depths, link scores and orphans, are not compared.")
	} else if c.OtherGraph {
		add("One crawl counted utility pages in its link graph, so depths, link scores and orphans are not compared.")
	}
	for _, s := range c.sides() {
		name := strings.ToUpper(s.name()[:1]) + s.name()[1:]
		if s.isSuspect() {
			add("%s is not taken for the site, as %s.", name, s.Report.Reason)
		} else if !s.Crawl.Complete {
			add("%s is incomplete: %s.", name, s.shortfall())
		}
		if s.Minimal {
			add("%s kept too little to compare titles, descriptions, H1s, languages, text or outside links.", name)
		}
	}
	cut, err := c.partlyCompared(ctx)
	if len(cut) > 0 {
		add("Only the start of the text was kept of %s whose HTML changed, such as %s. An edit further down may not be listed.",
			textutil.Plural(len(cut), "page"), c.Short(cut[0].URL))
	}
	return slices.Compact(caveats), err
}

// partlyCompared returns the later pages whose HTML changed, and whose text goes on past what a crawl kept.
func (c *Comparison) partlyCompared(ctx context.Context) ([]*model.Row, error) {
	if c.Suspect != "" {
		return nil, nil
	}
	cutIn := func(s *Side) ([]*model.Row, error) {
		return s.CutAmong(ctx, model.Filter(s.Pages, func(page *model.Row) bool {
			return cmp.Or(s.Partner[page], page).ContentHash != page.ContentHash
		}))
	}
	wasCut, errBefore := cutIn(c.Before)
	cut, err := cutIn(c.After)
	for _, page := range wasCut {
		cut = append(cut, c.Before.Partner[page])
	}
	for _, url := range slices.Concat(c.Before.aligned.Cut, c.After.aligned.Cut) {
		cut = append(cut, c.After.Row(url))
	}
	return model.Unique(cut), cmp.Or(errBefore, err)
}

func (s *Side) shortfall() string { return textutil.List(assess.ShortfallsOf(&s.Crawl.Crawl)) }

// blindSpot returns why a crawl may have missed what the other would have seen. A URL that both were kept
// from hides the same from both, and so does not count.
func (s *Side) blindSpot() string {
	other := s.other
	switch {
	case s.comparison.Suspect != "":
		return s.comparison.Suspect
	case !s.Crawl.Complete:
		return fmt.Sprintf("%s is incomplete (%s)", s.name(), s.shortfall())
	case s.Crawl.StartURL != other.Crawl.StartURL && s.Crawl.Home != other.Crawl.Home:
		return "the crawls started from different pages"
	case s.comparison.OtherVisitor && len(other.Unpaired()) > 0:
		return OtherVisitorReason
	}
	var unread []string
	for _, page := range other.Unpaired() {
		if s.unread(page.URL) != "" {
			unread = append(unread, page.URL)
		} else if reason := s.undiscoverable(page); reason != "" {
			return reason
		}
	}
	if url := s.ledElsewhere(); url != "" {
		return fmt.Sprintf("a temporary redirect at %s led the crawls to different pages", s.comparison.Short(url))
	}
	closedToOther := other.closedPaths()
	for path, url := range s.closedPaths() {
		if closedToOther[path] == "" {
			unread = append(unread, url)
		}
	}
	if other.Report.Reference == s.Crawl.ID {
		unread = append(unread, other.Report.Restored...)
	}
	switch {
	case unread != nil:
		return fmt.Sprintf("%s did not read the links of %s", s.name(), s.comparison.Short(slices.Min(unread)))
	case slices.Contains(s.Crawl.Hidden, storage.ReasonExcluded) && !slices.Contains(other.Crawl.Hidden, storage.ReasonExcluded):
		return assess.LeftOutOf(&s.Crawl.Crawl, s.name())
	}
	return ""
}

// undiscoverable returns why a crawl could not find a page in the way that the other did.
func (s *Side) undiscoverable(page *model.Row) string {
	switch other := s.other; {
	case s.NonPage(page.URL) != nil:
		return ""
	case page.Graph.Depth == nil && len(other.options.URLs) > 0:
		return fmt.Sprintf("%s was given a list of URLs, which links need not lead to", other.name())
	case page.Graph.Depth == nil && s.Unlisted[page.URL]:
		return fmt.Sprintf("%s did not get a sitemap that %s read", s.name(), other.name())
	case page.Graph.InSitemap:
		return s.SitemapUnknown()
	}
	return ""
}

// ledElsewhere returns the first URL whose temporary redirect, as by language or country, gave the crawls different
// homepages, or took the other to a page that this one never met.
func (s *Side) ledElsewhere() string {
	for _, theirs := range s.other.Rows {
		ours, page := s.NonPage(theirs.URL), s.other.Row(theirs.FinalURL)
		if ours == nil || theirs.OK() || !page.OK() || ours.FinalURL == theirs.FinalURL {
			continue
		}
		temporary := assess.IsTemporaryRedirect(ours.Page) || assess.IsTemporaryRedirect(theirs.Page)
		if temporary && (theirs.URL == s.Crawl.StartURL || s.other.Partner[page] == nil && s.NonPage(page.URL) == nil) {
			return theirs.URL
		}
	}
	return ""
}

// closedPaths has the first of the URLs that failed, had stand-ins or were disallowed, keyed by the URL without its query.
func (s *Side) closedPaths() map[string]string {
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

// unread returns why a crawl, having met a URL or ruled it out, does not show whether it has a page.
func (s *Side) unread(url string) string {
	if s.comparison.Suspect != "" {
		return s.comparison.Suspect
	}
	record := s.NonPage(url)
	if record != nil && record.Outcome == storage.OutcomeRedirect {
		if gap := s.Report.Missing[url]; assess.IsTemporaryRedirect(record.Page) || gap.Kind == assess.Diverted && !gap.Lasted {
			return s.name() + " was redirected for the time being, perhaps to sign in"
		}
		record = s.NonPage(record.FinalURL)
		if record == nil {
			return ""
		}
	}
	switch {
	case record == nil && (!s.scope.HasHost(url) || s.scope.Excludes(url)):
		return "the scope or the patterns of " + s.name() + " left the URL out"
	case record != nil && assess.IsEmptyAnswer(record.Page):
		return s.name() + " got an empty answer"
	case record == nil, fetch.MeansGone(record.Status), record.Outcome == storage.OutcomeNotHTML:
		return ""
	case record.Reason == storage.ReasonRobots:
		return "robots.txt kept " + s.name() + " out"
	case record.Reason == storage.ReasonExcluded:
		return assess.LeftOutOf(&s.Crawl.Crawl, s.name())
	case record.Outcome == storage.OutcomeBroken:
		return s.name() + " got an error that may not last"
	}
	return fmt.Sprintf("%s did not read that far (%s)", s.name(), assess.Shortfall(record.Reason))
}

// AbsenceUnknown returns why a crawl that has no page at a URL does not show that there is none.
func (s *Side) AbsenceUnknown(url string) string {
	if s.NonPage(url) != nil {
		return s.unread(url)
	}
	return cmp.Or(s.unread(url), s.BlindSpot)
}

// ShowsAnswer reports whether a record tells how the site answers, rather than how the crawl was run.
func (c *Comparison) ShowsAnswer(record *model.Row) bool {
	a, b := c.Before.options, c.After.options
	switch {
	case record.Outcome == storage.OutcomeDisallowed:
		return record.Reason == storage.ReasonRobots && !c.OtherVisitor && a.IgnoreRobots == b.IgnoreRobots
	case slices.ContainsFunc(c.sides(), func(s *Side) bool { return assess.IsSignedOut(&s.Crawl.Crawl) && s.Row(record.URL) == record }):
		return false
	case record.Reason == storage.ReasonTimeout:
		return a.Timeout == b.Timeout
	case record.Reason == storage.ReasonTooManyRedirects:
		return a.MaxRedirects == b.MaxRedirects
	case record.Status == http.StatusUnauthorized, record.Status == http.StatusForbidden, assess.IsTemporaryRedirect(record.Page):
		return !c.OtherVisitor && record.Outcome != storage.OutcomeRefused
	}
	return slices.Contains([]storage.Outcome{storage.OutcomeRedirect, storage.OutcomeNotHTML, storage.OutcomeBroken}, record.Outcome)
}

// ReadingReason returns why the words of a page cannot be compared across an upgrade, or "".
func (c *Comparison) ReadingReason(url string) string {
	for _, s := range c.sides() {
		if _, unknown := slices.BinarySearch(s.aligned.Unknown, url); unknown {
			return s.name() + " kept no HTML, and its release read such a page differently"
		}
	}
	return ""
}

// StandInReason returns why what one of the crawls has for a page may not be the page, or "".
func (c *Comparison) StandInReason(was, is *model.Row) string {
	return cmp.Or(c.Suspect, c.After.StandInReason(is.URL), c.Before.StandInReason(was.URL))
}

// StandInReason returns why what the crawl has at a URL may not be the page, or "".
func (s *Side) StandInReason(url string) string {
	if !s.Report.IsStandIn(url) {
		return ""
	}
	return s.name() + " got a stand-in for the usual content"
}
