package redirects

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/successor"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// oldPage is a page that is no longer at its URL, as it was last seen.
type oldPage struct {
	*successor.Page
	answer lastAnswer
	isHome bool
	// movedTo is where a comparison of crawls without text found it.
	movedTo string
	match   successor.Match
}

// oldRedirect is a permanent redirect that some crawl met.
type oldRedirect struct{ from, to string }

// pastCrawls gathers what crawls say of old URLs. They are read one at a time, newest first. The maps are by address.
type pastCrawls struct {
	site    *newSite
	answers map[string]lastAnswer
	aliases map[string]oldRedirect
	// oldest has the age of the oldest crawl with a page at an address. The new site's crawl is of age 0, the one before it 1.
	oldest map[string]int
	// hosts are those of the old and the new site.
	hosts   map[string]bool
	gone    []*oldPage
	files   []*oldPage
	unknown map[string]UnknownPage
	// listed has the unknown pages that came from a list of URLs. An older crawl may show that links led to them.
	listed  map[string]bool
	caveats []string
}

func readPast(ctx context.Context, site *newSite, options SuggestOptions) (*pastCrawls, error) {
	p := &pastCrawls{
		site: site, answers: map[string]lastAnswer{}, aliases: map[string]oldRedirect{}, oldest: map[string]int{},
		hosts: map[string]bool{urls.BareHost(site.home): true}, unknown: map[string]UnknownPage{}, listed: map[string]bool{},
		caveats: []string{},
	}
	earlier, laterLists, err := relatedCrawls(ctx, site, options)
	if err != nil {
		return nil, err
	}
	for _, crawl := range laterLists {
		s, err := openSnapshot(ctx, site.Store, crawl)
		if err != nil {
			return nil, err
		}
		p.noteAnswers(s, 0)
	}
	p.noteAnswers(site.Snapshot, 0)
	p.noteLimits(site.Snapshot)
	if assess.IsSuspect(&site.Crawl.Crawl) {
		p.caveatf("Crawl %d is suspect, as %s. That is taken for the migration; if it was an outage, crawl again.",
			site.Crawl.ID, site.Crawl.Assessment.Reason)
	}
	if !site.Crawl.Complete {
		p.caveatf("Crawl %d is incomplete (%s), so it may lack the best targets.",
			site.Crawl.ID, textutil.List(assess.ShortfallsOf(&site.Crawl.Crawl)))
	}
	for i, crawl := range earlier {
		s, err := openSnapshot(ctx, site.Store, crawl)
		if err == nil && s.Report.Standing != storage.StandingSuspect {
			p.noteAnswers(s, i+1)
			err = p.notePages(ctx, s, i+1)
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// relatedCrawls returns the crawls that have the old pages, and the later ones of URL lists, which may have asked for those.
func relatedCrawls(ctx context.Context, site *newSite, options SuggestOptions) (earlier, laterLists []*storage.Crawl, err error) {
	now := site.Crawl
	oldSite := cmp.Or(options.Against, now.Site)
	if oldSite == now.Site && options.Baseline >= now.ID {
		return nil, nil, fmt.Errorf("%w baseline %d: it is not before crawl %d", sitewalk.ErrInvalid, options.Baseline, now.ID)
	}
	for _, key := range slices.Compact([]string{now.Site, oldSite}) {
		if err := assessed.Site(ctx, site.Store, key); err != nil {
			return nil, nil, err
		}
		for crawl, err := range archive.New(site.Store).Crawls(ctx, key) {
			switch {
			case err != nil:
				return nil, nil, err
			case key == now.Site && crawl.ID >= now.ID:
				if crawl.ID > now.ID && crawl.State.Ended() && assess.IsList(&crawl.Crawl) {
					laterLists = append(laterLists, &crawl.Crawl)
				}
			case key == oldSite && crawl.State == storage.CrawlFinished && cmp.Or(options.Baseline, crawl.ID) == crawl.ID:
				earlier = append(earlier, &crawl.Crawl)
			}
		}
	}
	if len(earlier) == 0 {
		return nil, nil, fmt.Errorf("a finished crawl of %s to take the old pages from: %w", oldSite, storage.ErrNotFound)
	}
	return earlier, laterLists, nil
}

func (p *pastCrawls) caveatf(format string, args ...any) {
	if caveat := fmt.Sprintf(format, args...); !slices.Contains(p.caveats, caveat) {
		p.caveats = append(p.caveats, caveat)
	}
}

func (p *pastCrawls) noteLimits(s *snapshot.Snapshot) {
	if s.Minimal {
		p.caveatf("Crawl %d of %s kept no text or titles, so its pages are matched by their URLs and hashes.", s.Crawl.ID, s.Crawl.Site)
	}
}

// isReplaced reports whether a crawl is of another site, whose host the new one takes over.
func (p *pastCrawls) isReplaced(s *snapshot.Snapshot) bool {
	return s.Crawl.Site != p.site.Crawl.Site && !p.movesHost(s)
}

func (p *pastCrawls) movesHost(s *snapshot.Snapshot) bool {
	return urls.BareHost(rootOf(s)) != urls.BareHost(p.site.home)
}

// noteAnswers keeps what a crawl found at each URL of which no newer one tells.
func (p *pastCrawls) noteAnswers(s *snapshot.Snapshot, age int) {
	for _, row := range slices.Concat(s.Pages, model.Filter(s.Rows, func(row *model.Row) bool { return !row.OK() })) {
		url, answer := p.site.live(row.URL), answerIn(s, row, p.site.live)
		address := addressOf(url)
		if _, known := p.aliases[address]; !known && answer.fate == fateRedirected && !answer.temporary && !row.Utility() && !isMasked(url) {
			p.aliases[address] = oldRedirect{url, answer.to}
		}
		// That a page was there once says nothing of today, and the redirects of a site go with it.
		outdated := age > 0 && (answer.fate == fateLive || answer.fate == fateUnknown || answer.fate == fateRedirected && p.isReplaced(s))
		if known := p.answers[address].fate; !outdated && known <= fateUnknown && answer.fate > known {
			if age > 0 {
				answer.text += fmt.Sprintf(", as of crawl %d", s.Crawl.ID)
			}
			p.answers[address] = answer
		}
	}
}

// isSettled reports whether an address needs no rule, or may need none: it is live, hidden, or redirects to where it can stay.
func (p *pastCrawls) isSettled(address string) bool {
	answer := p.answers[address]
	return answer.fate == fateLive || answer.fate == fateUnknown || answer.fate == fateRedirected && p.site.has(answer.to)
}

// notePages keeps the pages of an earlier crawl that are gone, and that no newer crawl had.
func (p *pastCrawls) notePages(ctx context.Context, s *snapshot.Snapshot, age int) error {
	p.hosts[urls.BareHost(rootOf(s))] = true
	var missing []*model.Row
	for _, row := range s.Content {
		if !s.Shows(row) || saysNotFound(row) || isMasked(row.URL) {
			continue
		}
		if p.noteMissing(row, age) {
			missing = append(missing, row)
		}
	}
	files := p.missingFiles(s, age)
	if len(missing)+len(files) == 0 {
		return nil
	}
	p.noteLimits(s)
	comparison, err := p.compare(ctx, s)
	if err != nil {
		return err
	}
	profiles, err := successor.Read(ctx, s, missing, rootOf(s))
	for i, profile := range profiles {
		row := missing[i]
		profile.URL, profile.Newest = p.site.live(row.URL), age
		page := &oldPage{Page: profile, answer: p.answerFor(s, comparison, row), isHome: showsHomepage(s, row)}
		page.movedTo = p.movedTo(comparison, row)
		p.keep(s, &p.gone, page)
	}
	for _, row := range files {
		file := &oldPage{Page: &successor.Page{URL: p.site.live(row.URL)}, answer: p.answerFor(s, comparison, row)}
		file.match = p.site.matchFile(s, row)
		p.keep(s, &p.files, file)
	}
	return err
}

// noteMissing records that a crawl had a page or a file, and reports whether it is for that crawl to say what became of it.
func (p *pastCrawls) noteMissing(row *model.Row, age int) bool {
	address := addressOf(p.site.live(row.URL))
	isOpen := p.oldest[address] == 0 || p.listed[address]
	p.oldest[address] = age
	delete(p.listed, address)
	return isOpen && p.answers[address].fate != fateLive
}

// keep adds a page to those that are gone, or to the unknown ones, unless it is live.
func (p *pastCrawls) keep(s *snapshot.Snapshot, gone *[]*oldPage, page *oldPage) {
	address := addressOf(page.URL)
	delete(p.unknown, address)
	switch page.answer.fate {
	case fateUnknown:
		p.unknown[address] = UnknownPage{page.URL, page.answer.text}
		p.listed[address] = assess.IsList(&s.Crawl.Crawl)
	case fateGone, fateRedirected:
		*gone = append(*gone, page)
	default:
	}
}

// compare compares an earlier crawl with the new one. It returns nil if they are not of one site at one place.
func (p *pastCrawls) compare(ctx context.Context, s *snapshot.Snapshot) (*changes.Comparison, error) {
	if s.Crawl.Site == p.site.Crawl.Site && urls.Origin(rootOf(s)) == urls.Origin(p.site.root) {
		return changes.Compare(ctx, s, p.site.Snapshot)
	}
	if p.movesHost(s) {
		p.caveatf("The site is taken to move from %s to %s, so every page needs a redirect. If the second is a preview, give its live URL.",
			urls.Host(rootOf(s)), urls.Host(p.site.home))
	}
	return nil, nil
}

func (p *pastCrawls) movedTo(comparison *changes.Comparison, row *model.Row) string {
	if comparison == nil || !comparison.Minimal {
		return ""
	}
	partner := comparison.Before.Partner[comparison.Before.Row(row.URL)]
	if partner == nil {
		return ""
	}
	if url := p.site.live(partner.URL); p.site.isTarget(url) && !p.site.isHome(url) {
		return url
	}
	return ""
}

// profiles returns those of the pages that are gone. It is for when all crawls have been read.
func (p *pastCrawls) profiles() []*successor.Page {
	return lists.Map(p.gone, func(page *oldPage) *successor.Page {
		page.Oldest = p.oldest[addressOf(page.URL)]
		return page.Page
	})
}
