// Package assess decides what a crawl can vouch for, by setting it against the site's earlier crawls.
// Nothing else decides whether a crawl is believed: the audit, changes, pruning and every summary go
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

// Report is a crawl's assessment with its particulars.
type Report struct {
	storage.Assessment
	Gaps
}

// Robots reads a robots.txt, and returns the test of whether Googlebot may read a URL.
type Robots func(text []byte) (allows func(url string) bool)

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
	reference, err := newHistory(kept, earlier.Site).open(ctx, earlier)
	if err != nil {
		return nil, err
	}
	reference.otherSeries = true
	return assess(ctx, subject, &past{reference: reference})
}

func assess(ctx context.Context, subject Subject, before *past) (*Report, error) {
	crawl := subject.Crawl
	s, err := newSurvey(ctx, subject, before.reference)
	if err != nil {
		return nil, err
	}
	report := &Report{Gaps: s.gaps}
	if before.reference != nil {
		report.Reference = before.reference.crawl.ID
	}
	report.Standing, report.Reason = s.standing()
	if report.Standing != storage.StandingSound && s.mayBeTheSite() {
		report.Repeats, report.Since = before.repeats(crawl, report.Standing)
		if hasLasted(report.Repeats, report.Since, crawl) {
			report.believe()
		}
	}
	report.Narrow = IsList(crawl) || before.dwarfs(crawl)
	report.explain(crawl, s.keptOutAlone)
	return report, nil
}

// believe takes what the crawl met for the site as it now is.
func (r *Report) believe() {
	r.Standing = storage.StandingSound
	r.Reason = ""
	r.Repeats = 0
	r.Since = time.Time{}
	for url, gap := range r.Missing {
		gap.Lasted = true
		r.Missing[url] = gap
	}
	r.forgetSettled()
}

// A crawl has missed many pages if they are this many, and over a tenth of the site.
const manyMissed = 5

// A site has shrunk suspiciously if it has lost over half of its pages and at least manyRemoved, or three quarters
// and at least severalRemoved.
const (
	manyRemoved    = 10
	severalRemoved = 5
)

// standing judges the crawl's shape.
func (s *survey) standing() (storage.Standing, string) {
	crawl, count := s.Crawl, s.count
	expected := count.known - count.beyondLimit
	lostMost := 2*count.real < expected
	missed := count.lapsed + count.unreached + count.refused
	vanished := count.removed + count.unreached
	shrank := lostMost && vanished >= manyRemoved || 4*count.real <= expected && vanished >= severalRemoved
	byRecord, why := standingByRecord(crawl, count.openRefusals)
	switch {
	case count.standIns > count.real:
		return storage.StandingSuspect, s.shrinkage(expected) + ": " + s.gaps.describe(s.home, Replaced)
	case byRecord != storage.StandingSound:
		return byRecord, why
	case lostMost && s.gaps.Missing[crawl.StartURL].WasPage:
		return storage.StandingSuspect, s.shrinkage(expected) + ": " + s.gaps.describeURL(s.home, crawl.StartURL)
	case shrank && count.removed >= count.lapsed+count.refused:
		return storage.StandingSuspect, s.shrinkage(expected)
	case missed > count.real, missed >= manyMissed && 10*missed > count.real+missed:
		return storage.StandingPartial, fmt.Sprintf("it read %s and missed %s: %s",
			textutil.Plural(count.real, "page"), textutil.Number(missed), s.whyMissed())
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

func (s *survey) whyMissed() string {
	return JoinReasons(textutil.List(Shortfalls(mishaps(s.Crawl))), s.gaps.RecentFailures(s.home))
}

// mayBeTheSite reports whether the crawl could be all that there is to see, if it were repeated for long enough.
func (s *survey) mayBeTheSite() bool {
	return CheckAcceptable(s.Crawl) == nil && s.Crawl.Counts.Refused <= s.Crawl.Counts.OK
}

// standingByRecord is as much of a standing as a crawl's record shows without its history.
// Of its refused URLs, it counts those that are not known to be part of the site as it is.
func standingByRecord(crawl *storage.Crawl, refusals int) (storage.Standing, string) {
	switch {
	case crawl.State != storage.CrawlFinished && crawl.State != storage.CrawlFailed:
		return storage.StandingPartial, "it has not finished"
	case crawl.State == storage.CrawlFailed:
		return storage.StandingPartial, "the start page did not load"
	case slices.Contains(crawl.Incomplete, storage.ReasonCancelled):
		return storage.StandingPartial, Shortfall(storage.ReasonCancelled)
	case slices.Contains(crawl.Incomplete, storage.ReasonHostGivenUp) && (refusals > 0 || crawl.Counts.Refused == 0):
		return storage.StandingPartial, Shortfall(storage.ReasonHostGivenUp)
	case crawl.Counts.OK == 0 && !IsList(crawl):
		return storage.StandingPartial, "it read no page"
	case refusals > crawl.Counts.OK:
		return storage.StandingPartial, fmt.Sprintf("it read %s and missed %s: %s",
			textutil.Plural(crawl.Counts.OK, "page"), textutil.Number(crawl.Counts.Refused), textutil.List(Shortfalls(mishaps(crawl))))
	}
	return storage.StandingSound, ""
}

// Of returns a crawl's assessment. For one that has none, having failed, not finished or been stored by a
// release that made none, it has the standing and the shortfall that the record shows.
func Of(crawl *storage.Crawl) storage.Assessment {
	if crawl.Assessment.Standing != "" {
		return crawl.Assessment
	}
	var report Report
	report.Standing, report.Reason = standingByRecord(crawl, crawl.Counts.Refused)
	report.Narrow = IsList(crawl)
	report.explain(crawl, false)
	return report.Assessment
}

// IsSound reports whether a crawl can stand for what it was asked to read.
func IsSound(crawl *storage.Crawl) bool { return Of(crawl).Standing == storage.StandingSound }

// IsSuspect reports whether a crawl shows nothing about its site.
func IsSuspect(crawl *storage.Crawl) bool {
	return crawl.Assessment.Standing == storage.StandingSuspect
}

// IsList reports whether a crawl was given its URLs.
func IsList(crawl *storage.Crawl) bool {
	return slices.Contains(crawl.Incomplete, storage.ReasonURLList)
}

// isSetting reports whether a crawl that is incomplete for a reason was told to stop there.
func isSetting(reason storage.Reason) bool {
	switch reason {
	case storage.ReasonMaxPages, storage.ReasonMaxDepth, storage.ReasonMaxURLs, storage.ReasonMaxHosts,
		storage.ReasonMaxLinks, storage.ReasonMaxSitemaps, storage.ReasonMaxQueryVariants, storage.ReasonMaxBytes,
		storage.ReasonURLList, storage.ReasonSecretInURL, storage.ReasonPrivateAddress, storage.ReasonUnauthorized:
		return true
	default:
		return false
	}
}

// mishaps returns the reasons, other than its own settings, for which a crawl is incomplete.
func mishaps(crawl *storage.Crawl) []storage.Reason {
	return slices.DeleteFunc(slices.Clone(crawl.Incomplete), isSetting)
}

func isLimited(crawl *storage.Crawl) bool { return slices.ContainsFunc(crawl.Incomplete, isSetting) }

// CannotJudge says why a crawl is no proof that its site is free of faults, or is empty. Stopping where it was told
// to is no such reason, and nor is a refusal that has become part of the site.
func (r *Report) CannotJudge(crawl *storage.Crawl) string {
	home := homeOf(crawl)
	refused := r.name(home, func(gap Gap) bool { return gap.Kind == Refused && !gap.Lasted })
	if refused != "" {
		refused += " " + Refused.phrase()
	}
	return cmp.Or(r.Reason, refused, r.LostSitemap(home))
}

// MissingPages says why the site may have pages that a crawl lacks, or is empty.
func MissingPages(crawl *storage.Crawl) string {
	doubt := Of(crawl).Missed
	if doubt == "" && slices.Contains(crawl.Hidden, storage.ReasonExcluded) {
		return excluded
	}
	return doubt
}

const excluded = "patterns left URLs out of the crawl"

const keptOut = "robots.txt keeps this crawler from pages that search engines may read, and their links are not known"

// explain puts the doubts into words. A page that robots.txt keeps from Googlebot too hides no link that a search
// engine would see; keptOutAlone is whether it keeps any from this crawler and not from Googlebot.
func (r *Report) explain(crawl *storage.Crawl, keptOutAlone bool) {
	home := homeOf(crawl)
	switch {
	case crawl.State == storage.CrawlFailed:
		r.Missed = r.Reason
	case r.Standing == storage.StandingSuspect:
		r.Missed = "the crawl is not taken for the site, as " + r.Reason
	case len(crawl.Incomplete) > 0:
		r.Missed = "the crawl is incomplete: " + textutil.List(Shortfalls(crawl.Incomplete))
	default:
		r.Missed = cmp.Or(r.RecentFailures(home), r.Reason)
	}
	switch {
	case r.Missed != "":
		r.HiddenLinks = r.Missed
	case slices.Contains(crawl.Hidden, storage.ReasonExcluded):
		r.HiddenLinks = excluded + ", and their links are not known"
	case keptOutAlone:
		r.HiddenLinks = keptOut
	default:
		r.HiddenLinks = ""
	}
	r.OrphanDoubt = cmp.Or(r.HiddenLinks, r.FailedLinks(home))
	if r.OrphanDoubt == "" && askedOf(crawl).Order == linksOnly {
		r.OrphanDoubt = NoSitemaps
	}
}

func homeOf(crawl *storage.Crawl) string { return cmp.Or(crawl.Home, crawl.StartURL) }

// short names a URL in a sentence.
func short(home, url string) string { return textutil.Truncate(urls.Short(home, url), 200) }
