// Package assess decides how far a crawl can be trusted to show its site, by comparing it with the site's earlier crawls.
// Nothing else decides that: the audit, changes, pruning and every summary go
// by the [storage.Assessment] and the [Gaps] that are made here.
package assess

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Report is a crawl's assessment with the gaps behind it.
type Report struct {
	storage.Assessment
	Gaps
}

// Subject is the crawl to assess.
type Subject struct {
	Crawl *storage.Crawl
	Site  *model.Site
	// Robots may be nil where only the standing is wanted.
	Robots Robots
}

// Alone assesses a crawl as if it were its site's first.
func Alone(ctx context.Context, subject Subject) (*Report, error) {
	return assess(ctx, subject, &past{})
}

// Against assesses a crawl in a scratch store by one that is kept in another.
func Against(ctx context.Context, subject Subject, kept storage.Storage, earlier *storage.Crawl) (*Report, error) {
	reference, err := (&history{store: kept}).open(ctx, earlier)
	if err != nil {
		return nil, err
	}
	reference.otherSeries = true
	return assess(ctx, subject, &past{reference: reference})
}

func assess(ctx context.Context, subject Subject, before *past) (*Report, error) {
	crawl := subject.Crawl
	subject.Site = before.reference.leaveOutUtility(subject.Site)
	s, err := newSurvey(ctx, subject, before.reference)
	if err != nil {
		return nil, err
	}
	report := &Report{Gaps: s.gaps}
	if before.reference != nil {
		report.Reference = before.reference.crawl.ID
	}
	report.Standing, report.Reason = s.standing()
	if report.Standing != storage.StandingSound && s.couldBeAccepted() {
		report.Repeats, report.Since = before.repeats(crawl, report.Standing)
		if hasLasted(report.Repeats, report.Since, crawl) {
			report.accept()
		}
	}
	// It is narrow if its own settings kept it to a small part of what another has read.
	report.Narrow = IsList(crawl) || isRestricted(crawl) && 2*len(subject.Site.Pages) < before.wider
	blocksOnlyUs, err := subject.blocksOnlyUs(ctx)
	report.explain(crawl, blocksOnlyUs)
	return report, err
}

func (r *Report) accept() {
	r.Standing = storage.StandingSound
	r.Reason = ""
	r.Repeats = 0
	r.Since = time.Time{}
	for url, gap := range r.Missing {
		gap.Lasted = true
		r.Missing[url] = gap
	}
	r.dropDeliberate()
}

// A crawl has missed many pages if they are this many, and over a tenth of the site.
const manyMissed = 5

// A site has shrunk suspiciously if it has lost over half of its pages and at least manyRemoved, or three quarters
// and at least severalRemoved.
const (
	manyRemoved    = 10
	severalRemoved = 5
)

func (s *survey) standing() (storage.Standing, string) {
	crawl, count := s.Crawl, s.count
	expected := count.known - count.beyondLimit
	lostMost := 2*count.real < expected
	missed := count.failing + count.unreached + count.refused
	vanished := count.removed + count.unreached
	shrank := lostMost && vanished >= manyRemoved || 4*count.real <= expected && vanished >= severalRemoved
	partial := whyPartial(crawl, count.openRefusals)
	switch {
	case IsSignedOut(crawl) && max(count.failing, count.standIns) > count.real: // What it has for most pages is a demand for a login.
		return storage.StandingSuspect, Shortfall(storage.ReasonSignedOut)
	case count.standIns > count.real:
		return storage.StandingSuspect, s.shrinkage(expected) + ": " + s.gaps.describe(s.home, Replaced)
	case partial != "":
		return storage.StandingPartial, partial
	case lostMost && s.gaps.Missing[crawl.StartURL].WasPage:
		return storage.StandingSuspect, s.shrinkage(expected) + ": " + s.gaps.describeURL(s.home, crawl.StartURL)
	case shrank && count.removed >= count.failing+count.refused:
		return storage.StandingSuspect, s.shrinkage(expected)
	case missed > count.real, missed >= manyMissed && 10*missed > count.real+missed:
		return storage.StandingPartial, describeMissed(crawl, count.real, missed, s.gaps.RecentFailures(s.home))
	case count.newFailures >= manyMissed && count.newFailures > count.real:
		return storage.StandingPartial, fmt.Sprintf("it read %s, and %s failed to load",
			textutil.Plural(count.real, "page"), textutil.Plural(count.newFailures, "URL"))
	}
	return storage.StandingSound, ""
}

func (s *survey) shrinkage(expected int) string {
	return fmt.Sprintf("it found %s where crawl %d knew of %s",
		textutil.Plural(s.count.real, "real page"), s.reference.crawl.ID, textutil.Number(expected))
}

func describeMissed(crawl *storage.Crawl, read, missed int, failures string) string {
	var shortfalls []string
	for _, reason := range crawl.Incomplete {
		if !isSetting(reason) {
			shortfalls = append(shortfalls, ShortfallOf(crawl, reason))
		}
	}
	why := JoinReasons(textutil.List(shortfalls), failures)
	return fmt.Sprintf("it read %s and missed %s: %s", textutil.Plural(read, "page"), textutil.Number(missed), why)
}

// couldBeAccepted reports whether the crawl would be accepted as the state of the site, if it were repeated for long enough.
func (s *survey) couldBeAccepted() bool {
	return CheckAcceptable(s.Crawl) == nil && s.Crawl.Counts.Refused <= s.Crawl.Counts.OK
}

// whyPartial says why a crawl's record alone shows it to be partial, or is empty.
// refusals is how many of its refused URLs are not known to be refused permanently.
func whyPartial(crawl *storage.Crawl, refusals int) string {
	switch {
	case crawl.State == storage.CrawlFailed:
		return "the start page did not load"
	case crawl.State != storage.CrawlFinished:
		return "it has not finished"
	case slices.Contains(crawl.Incomplete, storage.ReasonCancelled):
		return Shortfall(storage.ReasonCancelled)
	case IsSignedOut(crawl):
		return Shortfall(storage.ReasonSignedOut)
	case slices.Contains(crawl.Incomplete, storage.ReasonHostGivenUp) && (refusals > 0 || crawl.Counts.Refused == 0):
		return ShortfallOf(crawl, storage.ReasonHostGivenUp)
	case crawl.Counts.OK == 0 && !IsList(crawl):
		return "it read no page"
	case refusals > crawl.Counts.OK:
		return describeMissed(crawl, crawl.Counts.OK, refusals, "")
	}
	return ""
}

// Of returns a crawl's assessment. For one that has none, having failed, not finished or been stored by a
// release that made none, it has the standing and the shortfall that the record shows.
func Of(crawl *storage.Crawl) storage.Assessment {
	if crawl.Assessment.Standing != "" {
		return crawl.Assessment
	}
	var report Report
	report.Standing = storage.StandingSound
	report.Reason = whyPartial(crawl, crawl.Counts.Refused)
	if report.Reason != "" {
		report.Standing = storage.StandingPartial
	}
	report.Narrow = IsList(crawl)
	report.explain(crawl, false)
	return report.Assessment
}

// IsSound reports whether a crawl can be trusted for what it was asked to read.
func IsSound(crawl *storage.Crawl) bool { return Of(crawl).Standing == storage.StandingSound }

// IsSuspect reports whether a crawl shows nothing about its site.
func IsSuspect(crawl *storage.Crawl) bool {
	return crawl.Assessment.Standing == storage.StandingSuspect
}

// IsList reports whether a crawl was given its URLs.
func IsList(crawl *storage.Crawl) bool {
	return slices.Contains(crawl.Incomplete, storage.ReasonURLList)
}

// IsSignedOut reports whether a crawl lost its session, or never had one.
func IsSignedOut(crawl *storage.Crawl) bool {
	return slices.Contains(crawl.Incomplete, storage.ReasonSignedOut)
}

// WasCutShort reports whether a crawl left out its later stages, such as sitemaps and checks.
func WasCutShort(crawl *storage.Crawl) bool {
	return IsSignedOut(crawl) || slices.Contains(crawl.Incomplete, storage.ReasonCancelled)
}

// isSetting reports whether a crawl that is incomplete for a reason was told to stop there.
func isSetting(reason storage.Reason) bool {
	return slices.Contains([]storage.Reason{
		storage.ReasonMaxPages, storage.ReasonMaxDepth, storage.ReasonMaxURLs, storage.ReasonMaxHosts,
		storage.ReasonMaxLinks, storage.ReasonMaxSitemaps, storage.ReasonMaxQueryVariants, storage.ReasonMaxBytes,
		storage.ReasonURLList, storage.ReasonSecretInURL, storage.ReasonPrivateAddress, storage.ReasonUnauthorized,
	}, reason)
}

func isLimited(crawl *storage.Crawl) bool { return slices.ContainsFunc(crawl.Incomplete, isSetting) }

// CannotJudge says why a crawl cannot show that its site is free of faults, or is empty. Stopping at a limit does
// not count, and nor does a refusal that has lasted.
func (r *Report) CannotJudge(crawl *storage.Crawl) string {
	home := homeOf(crawl)
	refused := r.sentence(home, Refused.phrase(), func(gap Gap) bool { return gap.Kind == Refused && !gap.Lasted })
	return cmp.Or(r.Reason, refused, r.LostSitemap(home))
}

// MissingPages says why the site may have pages that a crawl lacks, or is empty.
func MissingPages(crawl *storage.Crawl) string {
	why := Of(crawl).Missed
	if why == "" && slices.Contains(crawl.Hidden, storage.ReasonExcluded) {
		return LeftOutOf(crawl, "the crawl")
	}
	return why
}

// LeftOutOf says what left URLs out of a crawl that hides some for [storage.ReasonExcluded]. name is what to call the crawl.
func LeftOutOf(crawl *storage.Crawl, name string) string {
	options := scopeOptionsOf(crawl)
	switch {
	case !crawl.Steered:
		return "patterns left URLs out of " + name
	case len(options.Include)+len(options.Exclude) > 0:
		return "patterns or the calling program left URLs out of " + name
	}
	return "the calling program left URLs out of " + name
}

// explain fills in the texts that say what may be missing. A page that robots.txt keeps from Googlebot too hides no link that a search
// engine would see; see [Subject.blocksOnlyUs].
func (r *Report) explain(crawl *storage.Crawl, blocksOnlyUs bool) {
	home := homeOf(crawl)
	switch {
	case crawl.State == storage.CrawlFailed:
		r.Missed = r.Reason
	case r.Standing == storage.StandingSuspect:
		r.Missed = "the crawl is not taken for the site, as " + r.Reason
	case len(crawl.Incomplete) > 0:
		r.Missed = "the crawl is incomplete: " + textutil.List(ShortfallsOf(crawl))
	default:
		r.Missed = cmp.Or(r.RecentFailures(home), r.Reason)
	}
	r.HiddenLinks = r.Missed
	switch {
	case r.Missed != "":
	case slices.Contains(crawl.Hidden, storage.ReasonExcluded):
		r.HiddenLinks = LeftOutOf(crawl, "the crawl") + ", and their links are not known"
	case blocksOnlyUs:
		r.HiddenLinks = "robots.txt keeps this crawler from pages that search engines may read, and their links are not known"
	}
	r.OrphanDoubt = cmp.Or(r.HiddenLinks, r.FailedLinks(home))
	if r.OrphanDoubt == "" && scopeOptionsOf(crawl).Order == linksOnly {
		r.OrphanDoubt = NoSitemaps
	}
}

func homeOf(crawl *storage.Crawl) string { return cmp.Or(crawl.Home, crawl.StartURL) }

func short(home, url string) string { return textutil.Truncate(urls.Short(home, url), 200) }

// Robots parses a robots.txt, and returns the test of whether Googlebot may read a URL.
type Robots func(text []byte) (allows func(url string) bool)

// RobotsByOrigin parses each of a crawl's robots.txt files.
func RobotsByOrigin[T any](ctx context.Context, site *model.Site, crawl *storage.Crawl, parse func([]byte) T) (map[string]T, error) {
	parsed := map[string]T{}
	for _, file := range crawl.Robots {
		text, err := site.RobotsText(ctx, file)
		if err != nil {
			return nil, err
		}
		parsed[urls.Origin(file.URL)] = parse(text)
	}
	return parsed, nil
}

func (s Subject) blocksOnlyUs(ctx context.Context) (bool, error) {
	if s.Robots == nil || s.Crawl.Counts.Disallowed == 0 {
		return false, nil
	}
	googlebot, err := RobotsByOrigin(ctx, s.Site, s.Crawl, s.Robots)
	return slices.ContainsFunc(s.Site.Rows, func(row *model.Row) bool {
		if row.Outcome != storage.OutcomeDisallowed || row.Reason != storage.ReasonRobots || row.Utility() {
			return false
		}
		allows := googlebot[urls.Origin(row.URL)]
		return allows == nil || allows(row.URL)
	}), err
}
