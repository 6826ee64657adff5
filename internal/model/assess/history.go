package assess

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// scopeOptions is the options that say which pages a crawl requests, and what it keeps of them. Limits are not among them.
type scopeOptions struct {
	Profile      string   `json:"profile"`
	Order        string   `json:"order"`
	Scope        string   `json:"scope"`
	Hosts        []string `json:"hosts"`
	Keep         string   `json:"keep"`
	Include      []string `json:"include"`
	Exclude      []string `json:"exclude"`
	URLs         []string `json:"urls"`
	IgnoreRobots bool     `json:"ignore_robots"`
	UserAgent    struct {
		Name string `json:"name"`
	} `json:"user_agent"`
}

const linksOnly = "links-only"

func scopeOptionsOf(crawl *storage.Crawl) scopeOptions {
	options, _ := storeio.Options[scopeOptions](crawl) // A record without them has the defaults.
	return options
}

// sameSeries reports whether two crawls asked for the same pages, whatever their limits and extractors.
func sameSeries(a, b *storage.Crawl) bool {
	key := func(crawl *storage.Crawl) string {
		options, _ := json.Marshal(scopeOptionsOf(crawl)) // They are plain data.
		return fmt.Sprint(crawl.StartURL, crawl.SignedIn, crawl.Steered, string(options))
	}
	return a.Fingerprint == b.Fingerprint || key(a) == key(b)
}

// Baseline returns the crawl to compare one with, or nil: the last sound one before it in its series that eligible
// accepts. One that stopped at limits of its own serves only where there is no other.
func Baseline(
	ctx context.Context, store storage.Storage, crawl *storage.Crawl, eligible func(*storage.Crawl) bool,
) (*storage.Crawl, error) {
	return (&history{store: store}).baseline(ctx, crawl, eligible)
}

func (h *history) baseline(ctx context.Context, crawl *storage.Crawl, eligible func(*storage.Crawl) bool) (*storage.Crawl, error) {
	var limited *storage.Crawl
	for other, err := range h.before(ctx, crawl) {
		if err != nil {
			return nil, err
		}
		if !IsSound(other) || !sameSeries(crawl, other) || !eligible(other) {
			continue
		}
		switch {
		case limited != nil && other.Counts.OK <= limited.Counts.OK:
			return limited, nil
		case other.Fingerprint == crawl.Fingerprint || !isLimited(other) || other.Counts.OK >= crawl.Counts.OK && limited == nil:
			return other, nil
		case limited == nil:
			limited = other
		}
	}
	return limited, nil
}

// Any makes every crawl eligible for [Baseline].
func Any(*storage.Crawl) bool { return true }

type history struct {
	// newest, if set, is the model of the crawl being assessed. It caches the model of its reference, which the audit needs too.
	newest *model.Site
	store  storage.Storage
	// unsaved are the reports on crawls whose records have none.
	unsaved map[int64]*Report
}

// before yields the finished crawls that began before one, newest first.
func (h *history) before(ctx context.Context, crawl *storage.Crawl) iter.Seq2[*storage.Crawl, error] {
	return func(yield func(*storage.Crawl, error) bool) {
		for other, err := range storeio.CrawlsFrom(ctx, h.store, crawl.Site, crawl.ID-1) {
			if report := h.unsaved[other.ID]; report != nil {
				other.Assessment = report.Assessment
			}
			if (err != nil || other.State == storage.CrawlFinished) && !yield(&other, err) {
				return
			}
		}
	}
}

// past is what a crawl is compared with.
type past struct {
	reference *reference
	// last is the last crawl of its series since the baseline that ran to its end, or nil.
	last *storage.Crawl
	// wider is the most pages that a sound crawl with other options has read lately.
	wider int
}

func (h *history) pastOf(ctx context.Context, crawl *storage.Crawl) (*past, error) {
	baseline, err := h.baseline(ctx, crawl, Any)
	if err != nil {
		return nil, err
	}
	p := &past{}
	// latest may know of pages that the baseline does not, and otherSeries is for a crawl that starts a series.
	var latest, otherSeries *storage.Crawl
	for other, err := range h.before(ctx, crawl) {
		if err != nil {
			return nil, err
		}
		recent := crawl.StartedAt.Sub(other.StartedAt) < lastingTime
		sinceBaseline := baseline == nil || other.ID > baseline.ID
		if !sinceBaseline && (!recent || !isRestricted(crawl)) {
			break
		}
		if sinceBaseline && sameSeries(crawl, other) && other.Counts.OK > 0 {
			if !IsSuspect(other) {
				latest = cmp.Or(latest, other)
			}
			if CheckAcceptable(other) == nil {
				p.last = cmp.Or(p.last, other)
			}
		}
		if !IsSound(other) || IsList(other) {
			continue
		}
		if recent && other.Fingerprint != crawl.Fingerprint && scopeOptionsOf(other).Profile == scopeOptionsOf(crawl).Profile {
			p.wider = max(p.wider, contentPages(other))
		}
		if !other.Assessment.Narrow && storeio.IsMinimal(crawl) == storeio.IsMinimal(other) {
			otherSeries = cmp.Or(otherSeries, other)
		}
	}
	chosen := cmp.Or(baseline, latest, otherSeries)
	if chosen == nil {
		return p, nil
	}
	if p.reference, err = h.open(ctx, chosen); err != nil {
		return nil, err
	}
	p.reference.otherSeries = baseline == nil && latest == nil
	if baseline != nil && latest != nil {
		p.reference.later, err = h.open(ctx, latest)
	}
	return p, err
}

// contentPages counts the ok pages of a finished crawl that are no utility pages.
func contentPages(crawl *storage.Crawl) int {
	if crawl.Summary == nil {
		return crawl.Counts.OK
	}
	count := crawl.Summary.Unreachable
	for _, pages := range crawl.Summary.PagesByDepth {
		count += pages
	}
	return count
}

// repeats returns how many crawls in a row, ending with one, have had this standing and about as many pages, and when the first began.
func (p *past) repeats(crawl *storage.Crawl, standing storage.Standing) (int, time.Time) {
	last := p.last
	if last == nil || last.Assessment.Standing != standing || last.Assessment.Repeats == 0 ||
		4*min(last.Counts.OK, crawl.Counts.OK) < 3*max(last.Counts.OK, crawl.Counts.OK) {
		return 1, crawl.StartedAt
	}
	return last.Assessment.Repeats + 1, last.Assessment.Since
}

func isRestricted(crawl *storage.Crawl) bool {
	return isLimited(crawl) || slices.Contains(crawl.Hidden, storage.ReasonExcluded)
}

// reference is the earlier crawl that one is measured against.
type reference struct {
	*snapshot
	crawl *storage.Crawl
	gaps  Gaps
	// otherSeries is true if it asked for other pages, so that a page of its that the crawl lacks proves nothing.
	otherSeries bool
	// later is a newer crawl that cannot be the baseline but may know of more pages, or nil.
	later *reference
}

func (h *history) model(ctx context.Context, crawl *storage.Crawl) (*model.Site, error) {
	if h.newest != nil {
		return h.newest.Earlier(ctx, crawl.ID)
	}
	return model.Load(ctx, storeio.Crawl{Store: h.store, Site: crawl.Site, ID: crawl.ID})
}

func (h *history) open(ctx context.Context, crawl *storage.Crawl) (*reference, error) {
	site, err := h.model(ctx, crawl)
	if err != nil {
		return nil, err
	}
	r := &reference{snapshot: newSnapshot(ctx, site, crawl), crawl: crawl}
	if report := h.unsaved[crawl.ID]; report != nil {
		r.gaps = report.Gaps
		return r, nil
	}
	r.gaps, err = LoadGaps(ctx, h.store, crawl)
	return r, err
}

// leaveOutUtility takes the utility URLs out of a reference, which may be nil, and returns a crawl's model without them too.
func (r *reference) leaveOutUtility(site *model.Site) *model.Site {
	if r == nil {
		return site.WithoutUtility(nil)
	}
	now := site.ForComparing(r.site)
	for earlier := r; earlier != nil; earlier = earlier.later {
		if part := earlier.site.ForComparing(site); part != earlier.site {
			earlier.snapshot = newSnapshot(earlier.ctx, part, earlier.crawl)
		}
	}
	return now
}

// known returns the last real version of each page that the reference knew of.
func (r *reference) known() map[string]*version {
	if r == nil {
		return nil
	}
	known := r.later.known()
	if known == nil {
		known = make(map[string]*version, len(r.pages))
	}
	for url, page := range r.pages {
		if _, missing := r.gaps.Missing[url]; !missing {
			known[url] = page
		}
	}
	for url, gap := range r.gaps.Missing {
		if gap.WasPage && gap.Kind != Unlisted && known[url] == nil {
			known[url] = &version{pageSummary: gap.Was, url: url, remembered: true}
		}
	}
	return known
}

func (r *reference) gap(url string) (Gap, bool) {
	if r == nil {
		return Gap{}, false
	}
	gap, open := r.gaps.Missing[url]
	return gap, open
}
