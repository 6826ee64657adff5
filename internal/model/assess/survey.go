package assess

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// survey sets each URL of a crawl against what its reference knew.
type survey struct {
	Subject
	ctx       context.Context
	home      string
	reference *reference // nil if there is none
	// known are the URLs that had a page: the reference's, and those that it missed.
	known map[string]*version
	now   *side
	// others are the records of known URLs that are not ok pages.
	others map[string]answer

	gaps         Gaps
	count        tally
	keptOutAlone bool
	googlebot    map[string]func(url string) bool // by origin
}

// answer is what a URL gave in place of a page.
type answer struct {
	outcome   storage.Outcome
	gone      bool // it leads to a 404 or 410
	temporary bool
	finalURL  string
	reason    storage.Reason
}

// tally counts a crawl's pages, and what became of those that were known.
type tally struct {
	// real are the ok pages that are no stand-ins.
	real, standIns int
	// known leaves out the gaps that have lasted, and so do the next four, which are parts of it.
	known       int
	lapsed      int // failed, diverted or replaced
	unreached   int // behind those
	beyondLimit int
	removed     int // gone, disallowed, redirected for good, or no longer linked
	// refused and newFailures leave out the URLs that were never pages and gave the reference the same.
	refused, newFailures int
	// openRefusals are all the refused URLs but those that have lasted.
	openRefusals int
}

func newSurvey(ctx context.Context, subject Subject, reference *reference) (*survey, error) {
	s := &survey{
		Subject:   subject,
		ctx:       ctx,
		home:      homeOf(subject.Crawl),
		reference: reference,
		known:     reference.known(),
		now:       newSide(subject.Site, subject.Crawl),
		others:    map[string]answer{},
		gaps:      Gaps{Missing: map[string]Gap{}},
		googlebot: map[string]func(string) bool{},
	}
	for _, row := range subject.Site.Rows {
		if err := s.read(row); err != nil {
			return nil, err
		}
	}
	if reference != nil {
		for _, step := range []func() error{s.findStandIns, s.findLapses, s.findUnreached} {
			if err := step(); err != nil {
				return nil, err
			}
		}
	}
	s.gaps.forgetSettled()
	s.tally()
	return s, nil
}

func (s *survey) read(page *model.Row) error {
	switch {
	case page.Outcome == storage.OutcomeOK:
	case s.known[page.URL] != nil:
		s.others[page.URL] = answer{page.Outcome, MeansGone(page.Status), IsTemporaryRedirect(page.Page), page.FinalURL, page.Reason}
	case page.Outcome == storage.OutcomeRefused:
		s.note(page.URL, Refused)
	case IsTransientFailure(page.Page):
		s.note(page.URL, Failed)
	}
	if page.Outcome != storage.OutcomeDisallowed || page.Reason != storage.ReasonRobots || s.keptOutAlone || s.Robots == nil {
		return nil
	}
	allows, err := s.googlebotAt(urls.Origin(page.URL))
	if err != nil {
		return err
	}
	s.keptOutAlone = allows(page.URL)
	return nil
}

func (s *survey) googlebotAt(origin string) (func(url string) bool, error) {
	if allows := s.googlebot[origin]; allows != nil {
		return allows, nil
	}
	var text []byte
	for _, file := range s.Crawl.Robots {
		if urls.Origin(file.URL) != origin {
			continue
		}
		var err error
		if text, err = s.Site.RobotsText(s.ctx, file); err != nil {
			return nil, err
		}
	}
	s.googlebot[origin] = s.Robots(text)
	return s.googlebot[origin], nil
}

// note adds a gap, as old as the reference's at that URL.
func (s *survey) note(url string, kind Kind) {
	gap := Gap{Kind: kind, Since: s.Crawl.StartedAt}
	if earlier, open := s.reference.gap(url); open && (earlier.Kind != Unreached || kind == Unreached) {
		gap = earlier
		gap.Kind = kind
	}
	if was := s.known[url]; was != nil {
		gap.WasPage = true
		gap.Was = was.shape
	}
	gap.WasPage = gap.WasPage || kind == Unlisted
	gap.To = ""
	if kind == Diverted {
		gap.To = s.others[url].finalURL
	}
	gap.Crawls++
	gap.Lasted = gap.Lasted || s.mayBeTheSite() && hasLasted(gap.Crawls, gap.Since, s.Crawl)
	s.gaps.Missing[url] = gap
}

// findLapses notes the known pages whose URLs gave something else that may not last.
func (s *survey) findLapses() error {
	merged := map[string]int{}
	for _, answer := range s.others {
		merged[answer.finalURL]++
	}
	for url, answer := range s.others {
		var lapse Kind
		switch answer.outcome {
		case storage.OutcomeRefused:
			s.note(url, Refused)
		case storage.OutcomeSkipped, storage.OutcomeTooLarge:
			s.note(url, Unreached)
		case storage.OutcomeDisallowed:
			if answer.reason != storage.ReasonRobots {
				s.note(url, Unreached)
			}
		case storage.OutcomeRedirect:
			moved, err := s.hasMoved(url, answer, merged[answer.finalURL])
			if err != nil {
				return err
			}
			if !moved {
				lapse = Diverted
			}
		default:
			if !answer.gone {
				lapse = Failed
			}
		}
		if lapse == "" {
			continue
		}
		if err := s.reference.readReach(s.ctx, s.known[url], s.now); err != nil {
			return err
		}
		s.note(url, lapse)
	}
	return nil
}

// hasMoved reports whether a known URL's redirect, which some number of them share, is for good or leads to the same
// content. Its status is not believed for the homepage, or where several pages have given way to one short new one.
func (s *survey) hasMoved(url string, redirect answer, sharedBy int) (bool, error) {
	target := s.now.pages[redirect.finalURL]
	toNotice := sharedBy >= leastAlike && target != nil && target.Words <= mostWords && s.known[target.url] == nil
	earlier, _ := s.reference.gap(url)
	stillDiverted := earlier.To == redirect.finalURL && !earlier.Lasted
	switch {
	case !redirect.temporary && url != s.reference.home && !toNotice && !stillDiverted:
		return true, nil
	case target == nil || s.gaps.IsStandIn(redirect.finalURL):
		return false, nil
	}
	lost, err := lostMostWords(s.ctx, s.reference.side, s.known[url], s.now, target)
	return !lost, err
}

// findUnreached notes the known pages that were not met, if anything may have hidden them.
func (s *survey) findUnreached() error {
	unmet := map[string]bool{}
	for url := range s.known {
		if _, met := s.others[url]; !met && s.now.pages[url] == nil {
			unmet[url] = true
		}
	}
	if s.reference.otherSeries {
		return nil
	}
	if err := s.findGone(unmet); err != nil {
		return err
	}
	s.findUnlisted(unmet)
	hidden := len(s.Crawl.Incomplete) > 0 || s.gaps.first(Gap.hidesPages) != ""
	for url := range unmet {
		earlier, wasMissing := s.reference.gap(url)
		if !hidden && !wasMissing {
			continue
		}
		s.note(url, Unreached)
		if !hidden { // Only a failure that has lasted can still be hiding it.
			earlier.Kind = Unreached
			earlier.Lasted = true
			s.gaps.Missing[url] = earlier
		}
	}
	return nil
}

// findGone notes the missing pages that led to some that were not met. A page that is taken away on purpose loses
// its links and its place in the sitemap, and so has no record.
func (s *survey) findGone(unmet map[string]bool) error {
	for url, answer := range s.others {
		if !answer.gone || len(unmet) == 0 {
			continue
		}
		_, led := s.reference.gap(url)
		if !led {
			targets, err := s.reference.targets(s.ctx, s.known[url])
			if err != nil {
				return err
			}
			led = slices.ContainsFunc(targets, func(target string) bool { return unmet[target] })
		}
		if led {
			s.note(url, Gone)
		}
	}
	return nil
}

// findUnlisted notes the sitemaps that the site no longer gives. One that it says is gone counts only if pages that
// were listed are missing with it.
func (s *survey) findUnlisted(unmet map[string]bool) {
	if len(s.Crawl.Sitemaps) == 0 {
		return // It did not get as far as to look.
	}
	lostPages := false
	for url := range unmet {
		lostPages = lostPages || s.known[url].inSitemap
	}
	expected := sitemapsRead(s.reference.crawl)
	for url, gap := range s.reference.gaps.Missing {
		if gap.Kind == Unlisted {
			expected = append(expected, url)
			lostPages = lostPages || len(unmet) > 0
		}
	}
	read := sitemapsRead(s.Crawl)
	for _, url := range expected {
		i := slices.IndexFunc(s.Crawl.Sitemaps, func(file storage.SitemapFile) bool { return file.URL == url })
		fails := i >= 0 && s.Crawl.Sitemaps[i].Reason != "" && !MeansGone(s.Crawl.Sitemaps[i].Status)
		if !slices.Contains(read, url) && (fails || lostPages && (i >= 0 || len(read) == 0)) {
			s.note(url, Unlisted)
		}
	}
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
	count.real = s.Crawl.Counts.OK - count.standIns
	limited := isLimited(s.Crawl) || s.reference != nil && s.reference.otherSeries
	behindLapse := s.gaps.describe(s.home, Failed, Diverted, Replaced, Refused, Unlisted) != ""
	for url := range s.known {
		gap, missing := s.gaps.Missing[url]
		earlier, _ := s.reference.gap(url)
		if s.now.pages[url] == nil && (gap.Lasted || earlier.Lasted) {
			continue
		}
		count.known++
		_, answered := s.others[url]
		switch {
		case gap.Kind == Failed, gap.Kind == Diverted, gap.Kind == Replaced:
			count.lapsed++
		case gap.Kind == Refused, s.now.pages[url] != nil:
		case limited && (gap.Kind == Unreached || !answered):
			count.beyondLimit++
		case missing && gap.Kind == Unreached && (behindLapse || len(s.Crawl.Incomplete) > 0):
			count.unreached++
		default:
			count.removed++
		}
	}
}
