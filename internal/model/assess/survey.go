package assess

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// survey compares each URL of a crawl with what its reference knew.
type survey struct {
	Subject
	home      string
	reference *reference // nil if there is none
	// known are the URLs that had a page: the reference's, and those that it missed.
	known map[string]*version
	now   *snapshot
	// others are the rows of the known URLs that are no longer ok pages.
	others []*model.Row

	gaps  Gaps
	count tally
}

type tally struct {
	// real are the ok pages that are not stand-ins.
	real, standIns int
	// known leaves out the gaps that have lasted. The next four are subsets of it.
	known       int
	failing     int // failed, diverted or replaced
	unreached   int // behind those
	beyondLimit int
	removed     int // gone, disallowed, redirected permanently, or no longer linked
	// refused and newFailures leave out the URLs that were never pages and gave the reference the same.
	refused, newFailures int
	// openRefusals are all the refused URLs but those that have lasted.
	openRefusals int
}

func newSurvey(ctx context.Context, subject Subject, reference *reference) (*survey, error) {
	s := &survey{
		Subject:   subject,
		home:      homeOf(subject.Crawl),
		reference: reference,
		known:     reference.known(),
		now:       newSnapshot(ctx, subject.Site, subject.Crawl),
		gaps:      Gaps{Missing: map[string]Gap{}},
	}
	for _, row := range subject.Site.Rows {
		switch {
		case row.OK():
		case s.known[row.URL] != nil:
			s.others = append(s.others, row)
		case row.Outcome == storage.OutcomeRefused:
			s.addGap(row.URL, Refused)
		case IsTransientFailure(row.Page):
			s.addGap(row.URL, Failed)
		}
	}
	if reference != nil {
		s.findStandIns()
		s.findFailures()
		s.findUnreached()
		if err := cmp.Or(s.now.err, reference.err); err != nil {
			return nil, err
		}
	}
	s.gaps.dropDeliberate()
	s.tally()
	return s, nil
}

// addGap adds a gap. If the reference had one at that URL, its age carries over.
func (s *survey) addGap(url string, kind Kind) {
	gap := Gap{Kind: kind, Since: s.Crawl.StartedAt}
	if earlier, open := s.reference.gap(url); open && (earlier.Kind != Unreached || kind == Unreached) {
		gap = earlier
		gap.Kind = kind
	}
	if was := s.known[url]; was != nil {
		gap.WasPage = true
		gap.Was = was.pageSummary
	}
	gap.WasPage = gap.WasPage || kind == Unlisted
	gap.Down = kind == Refused && WentDown(s.Crawl) && s.Site.Row(url).Reason == storage.ReasonHostGivenUp
	gap.To = ""
	if kind == Diverted {
		gap.To = s.Site.Row(url).FinalURL
	}
	gap.Crawls++
	gap.Lasted = gap.Lasted || s.couldBeAccepted() && hasLasted(gap.Crawls, gap.Since, s.Crawl)
	s.gaps.Missing[url] = gap
}

// findFailures notes the known pages whose URLs gave some other answer that may be temporary.
func (s *survey) findFailures() {
	sharing := map[string]int{}
	for _, row := range s.others {
		sharing[row.FinalURL]++
	}
	for _, row := range s.others {
		kind := Failed
		switch row.Outcome {
		case storage.OutcomeRefused:
			kind = Refused
		case storage.OutcomeSkipped, storage.OutcomeTooLarge:
			kind = Unreached
		case storage.OutcomeDisallowed:
			if row.Reason == storage.ReasonRobots {
				continue
			}
			kind = Unreached
		case storage.OutcomeRedirect:
			if !s.mayLackSession(row) && s.hasMoved(row, sharing[row.FinalURL]) {
				continue
			}
			kind = Diverted
		default:
			if fetch.MeansGone(row.Status) {
				continue
			}
		}
		if kind == Failed || kind == Diverted {
			s.reference.readReach(s.known[row.URL], s.now)
		}
		s.addGap(row.URL, kind)
	}
}

// mayLackSession reports whether a redirect, even a permanent one, may be only for want of a session.
func (s *survey) mayLackSession(redirect *model.Row) bool {
	return IsSignedOut(s.Crawl) || s.Crawl.SignedIn && urls.IsWall(redirect.FinalURL) && !urls.IsWall(redirect.URL)
}

// hasMoved reports whether a known URL's redirect is permanent or leads to the same content. sharedBy is how many known URLs
// have its target. A permanent status is not trusted for the homepage, or where several pages lead to one short new one.
func (s *survey) hasMoved(redirect *model.Row, sharedBy int) bool {
	target := s.now.pages[redirect.FinalURL]
	toNotice := sharedBy >= minAlike && target != nil && target.Words <= maxNoticeWords && s.known[target.url] == nil
	earlier, _ := s.reference.gap(redirect.URL)
	stillDiverted := earlier.To == redirect.FinalURL && !earlier.Lasted
	if !IsTemporaryRedirect(redirect.Page) && redirect.URL != s.reference.home && !toNotice && !stillDiverted {
		return true
	}
	if target == nil || s.gaps.IsStandIn(target.url) {
		return false
	}
	// Another of the site's pages may have most of this one's words, as the homepage does of those that it quotes.
	was, other := s.known[redirect.URL], s.known[target.url]
	toOtherPage := IsTemporaryRedirect(redirect.Page) && other != nil && other.Name != was.Name && target.Name != was.Name
	return !toOtherPage && !s.reference.vocabulary(was).lostMostWords(s.now.vocabulary(target))
}

// findUnreached notes the known pages that the crawl did not find, if anything may have hidden them.
func (s *survey) findUnreached() {
	if s.reference.otherSeries {
		return
	}
	unseen := map[string]bool{}
	for url := range s.known {
		if !s.now.hasRow(url) {
			unseen[url] = true
		}
	}
	s.findGone(unseen)
	s.findUnlisted(unseen)
	hidden := len(s.Crawl.Incomplete) > 0 || s.skipsKnownPage() || s.gaps.matching(Gap.hidesPages) != nil
	for url := range unseen {
		earlier, wasMissing := s.reference.gap(url)
		if hidden {
			s.addGap(url, Unreached)
		} else if wasMissing { // Only a failure that has lasted can still be hiding it.
			earlier.Kind = Unreached
			earlier.Lasted = true
			s.gaps.Missing[url] = earlier
		}
	}
}

// findGone notes the pages that answer 404 or 410, and linked to some that the crawl did not find. A page that is removed
// on purpose also loses its inbound links and its place in the sitemap, and so has no row.
func (s *survey) findGone(unseen map[string]bool) {
	for _, row := range s.others {
		if !fetch.MeansGone(row.Status) || len(unseen) == 0 {
			continue
		}
		_, wasMissing := s.reference.gap(row.URL)
		if wasMissing || slices.ContainsFunc(s.reference.targets(s.known[row.URL]), func(url string) bool { return unseen[url] }) {
			s.addGap(row.URL, Gone)
		}
	}
}

// findUnlisted notes the sitemaps that the site no longer gives. One that it says is gone counts only if pages that
// were listed are missing with it.
func (s *survey) findUnlisted(unseen map[string]bool) {
	if len(s.Crawl.Sitemaps) == 0 {
		return // The crawl did not look for any.
	}
	lostPages := false
	for url := range unseen {
		lostPages = lostPages || s.known[url].inSitemap
	}
	expected := sitemapsRead(s.reference.crawl)
	for url, gap := range s.reference.gaps.Missing {
		if gap.Kind == Unlisted {
			expected = append(expected, url)
			lostPages = lostPages || len(unseen) > 0
		}
	}
	read := sitemapsRead(s.Crawl)
	for _, url := range expected {
		i := slices.IndexFunc(s.Crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.URL == url })
		fails := i >= 0 && s.Crawl.Sitemaps[i].Reason != "" && !fetch.MeansGone(s.Crawl.Sitemaps[i].Status)
		if !slices.Contains(read, url) && (fails || lostPages && (i >= 0 || len(read) == 0)) {
			s.addGap(url, Unlisted)
		}
	}
}

// skipsKnownPage reports whether the crawl's Follow left out a page that an earlier one let through.
func (s *survey) skipsKnownPage() bool {
	return s.Crawl.Steered && slices.ContainsFunc(s.others, func(row *model.Row) bool {
		_, known := s.known[row.URL]
		return known && row.Reason == storage.ReasonExcluded
	})
}

func sitemapsRead(crawl *storage.Crawl) (read []string) {
	for _, file := range crawl.Sitemaps {
		if file.URLs+file.Sitemaps > 0 {
			read = append(read, file.URL)
		}
	}
	return read
}

func (s *survey) tally() {
	count := &s.count
	for _, gap := range s.gaps.Missing {
		if gap.Kind == Refused && !gap.Lasted {
			count.openRefusals++
		}
		switch isNew := gap.Crawls == 1; {
		case gap.Kind == Replaced:
			count.standIns++
		case gap.Kind == Refused && !gap.Lasted && (gap.WasPage || isNew):
			count.refused++
		case gap.Kind == Failed && !gap.WasPage && isNew:
			count.newFailures++
		}
	}
	count.real = len(s.Site.Pages) - count.standIns
	limited := isLimited(s.Crawl) || s.skipsKnownPage() || s.reference != nil && s.reference.otherSeries
	behindFailure := s.gaps.describe(s.home, Failed, Diverted, Replaced, Refused, Unlisted) != ""
	for url := range s.known {
		gap := s.gaps.Missing[url]
		earlier, _ := s.reference.gap(url)
		if s.now.pages[url] == nil && (gap.Lasted || earlier.Lasted) {
			continue
		}
		count.known++
		switch {
		case gap.Kind == Failed, gap.Kind == Diverted, gap.Kind == Replaced:
			count.failing++
		case gap.Kind == Refused, s.now.pages[url] != nil:
		case limited && (gap.Kind == Unreached || !s.now.hasRow(url)):
			count.beyondLimit++
		case gap.Kind == Unreached && (behindFailure || len(s.Crawl.Incomplete) > 0):
			count.unreached++
		default:
			count.removed++
		}
	}
}
