package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// RecheckOptions shape a recheck.
type RecheckOptions struct {
	// IDs are the fixes to check. Default: all of the site's.
	IDs []string
	// MaxPages is how many of one fix's pages to read, and how many of the other URLs that they concern; or
	// sitewalk.NoLimit. If it has more and these are mended, it is unknown. Default: 20.
	MaxPages int
	// Wiring should be the crawl's: a recheck needs the same transport, secrets and extractors. Default: none.
	Wiring sitewalk.Wiring
}

const defaultRecheckPages = 20

// Recheck fetches the URLs that fixes concern and nothing else, marks the fixes and returns them. It
// goes by the options of a crawl and by the thresholds of its audit, so it keeps that crawl's
// pace and its regard for robots.txt, and it stores no page. A fix whose rule is not [Rule.Local] is
// returned as unknown, and stays as it is in the store.
//
// It takes the site's lease, and so returns [storage.ErrLeased] while a crawl is running.
func (a *Auditor) Recheck(ctx context.Context, crawl *archive.Crawl, options RecheckOptions) (fixes []Fix, err error) {
	if options.MaxPages = cmp.Or(options.MaxPages, defaultRecheckPages); options.MaxPages < sitewalk.NoLimit {
		return nil, fmt.Errorf("%w option MaxPages: %d is negative", sitewalk.ErrInvalid, options.MaxPages)
	}
	r := recheck{Auditor: Auditor{store: a.store, options: Options{Thresholds: a.options.Thresholds}}, crawl: crawl, maxPages: options.MaxPages, planned: map[string]bool{}}
	if last, err := load(ctx, a.store, crawl); err != nil {
		return nil, err
	} else if last != nil {
		r.options.Thresholds = last.Options.Thresholds
	}
	if fixes, err = r.plan(ctx, a.rules, options.IDs); err != nil || len(fixes) == 0 {
		return fixes, err
	}
	started := journal.Now()
	if err := r.look(ctx, options.Wiring); err != nil {
		return nil, err
	}
	return a.mark(ctx, crawl.Site, fixes, func(fix *storedFix, known fixFindings) bool {
		if r.judge == nil || !slices.ContainsFunc(slices.Concat(known.pending, known.mended), r.canJudge) {
			// Nothing was learned, so what the last crawl said stays in the store.
			if fix.State != FixFixed {
				fix.State, fix.Detail = FixUnknown, reasonFullCrawl
			}
			return false
		}
		if started.Before(fix.SeenAt) {
			return false
		}
		fix.SeenAt, fix.CheckedAt, fix.Crawl = started, journal.Now(), 0
		r.settle(fix, known)
		return true
	})
}

const reasonFullCrawl = "only a full crawl can tell"

// recheck is one call of Recheck. Its Auditor has just the rules concerned that are local.
type recheck struct {
	Auditor
	crawl    *archive.Crawl
	maxPages int
	list     []string
	planned  map[string]bool
	judge    *judge
}

// plan returns the fixes to check, and notes their rules and URLs.
func (r *recheck) plan(ctx context.Context, rules []Rule, ids []string) ([]Fix, error) {
	fixes := []Fix{}
	if hasSitemapHreflang(r.crawl) || missedSitemap(r.crawl) { // A recheck reads no sitemap.
		rules = slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return matches("hreflang.*", rule.ID) })
	}
	r.rules = slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return !slices.Contains(hollowRules(), rule.ID) })
	for fix, err := range storeio.Values[storedFix](ctx, r.store, r.crawl.Site, fixPrefix) {
		if err != nil {
			return nil, err
		}
		if len(ids) > 0 && !slices.Contains(ids, fix.ID) {
			continue
		}
		known, err := fix.findings()
		if err != nil {
			return nil, err
		}
		pages, targets := map[string]bool{}, map[string]bool{}
		fits := func(urls map[string]bool, url string) bool { return url == "" || urls[url] || len(urls) != r.maxPages }
		for _, h := range slices.Concat(known.pending, known.mended) {
			if i := slices.IndexFunc(rules, func(rule Rule) bool { return rule.ID == h.note.Rule }); i >= 0 && rules[i].Local && !r.canJudge(h) {
				r.rules = append(r.rules, rules[i])
			}
			if r.canJudge(h) && fits(pages, h.url) && fits(targets, h.note.Target) {
				if pages[h.url] = true; h.note.Target != "" {
					targets[h.note.Target] = true
				}
				r.want(h.url)
				r.want(h.note.Target)
			}
		}
		fixes = append(fixes, fix.Fix)
	}
	for _, id := range ids {
		if !slices.ContainsFunc(fixes, func(fix Fix) bool { return fix.ID == id }) {
			return nil, fmt.Errorf("a fix %q of %s: %w", id, r.crawl.Site, storage.ErrNotFound)
		}
	}
	return fixes, nil
}

func (r *recheck) canJudge(h hit) bool {
	return slices.ContainsFunc(r.rules, func(rule Rule) bool { return rule.ID == h.note.Rule })
}

func (r *recheck) want(url string) {
	if url == "" || r.planned[url] {
		return
	}
	if r.planned[url] = true; urls.IsWeb(url) && urls.RequestURI(url) == "/robots.txt" {
		url = urls.Origin(url) + "/" // Any request there has it fetched first.
	}
	r.list = append(r.list, url)
}

// look crawls the list into memory, and audits it.
func (r *recheck) look(ctx context.Context, wiring sitewalk.Wiring) error {
	options, err := storeio.Options[sitewalk.Options](&r.crawl.Crawl)
	if err != nil {
		return err
	}
	scope := scopeOf(r.crawl, options)
	options.URLs = slices.DeleteFunc(r.list, func(url string) bool { return !urls.IsWeb(url) || !scope.HasHost(url) })
	if len(options.URLs) == 0 {
		return nil // Or it would crawl the whole site.
	}
	options.MaxPages, options.MaxURLs, options.Include, options.Exclude = sitewalk.NoLimit, sitewalk.NoLimit, nil, nil
	scratch := memory.New()
	crawler, err := sitewalk.New(hostqueue.Scratch{Storage: scratch, Kept: r.store}, options)
	if err != nil {
		return err
	}
	var crawl *archive.Crawl
	err = journal.Try(ctx, r.store, r.crawl.Site, func(lease *journal.Journal) (err error) {
		crawl, err = crawler.With(wiring).CrawlAs(lease.Context(), r.crawl.Site, r.crawl.StartURL)
		return err
	})
	if err != nil {
		return err
	}
	s, err := openSite(ctx, scratch, crawl, r.options.Thresholds)
	if err != nil {
		return err
	}
	if s.report, err = assess.Against(ctx, assess.Subject{Crawl: &crawl.Crawl, Site: s.model, Robots: assessed.Googlebot}, r.store, &r.crawl.Crawl); err != nil {
		return err
	}
	s.home, s.rechecking = cmp.Or(r.crawl.Home, s.home), true // A list has no homepage of its own.
	result, err := r.run(s)
	if err == nil {
		r.judge = r.newJudge(s, result)
	}
	return err
}

// settle marks one fix. A finding that was mended, and was not read again, is taken to have stayed so.
func (r *recheck) settle(fix *storedFix, known fixFindings) {
	hits, mended, verdict := slices.Concat(known.pending, known.mended), identities(Notice, []Cause{{hits: known.mended}}), r.judge.verdictOn(fix.Terms, "")
	own := map[string]bool{}
	for _, h := range hits {
		own[h.url] = true
	}
	// Other URLs were read only as targets or for other fixes, and out of their setting.
	now := slices.DeleteFunc(hitsOf(r.judge.result.only(fix.ID)), func(h hit) bool { return !own[h.url] })
	settled, _ := fix.settle(hits, r.judge.believed(fix.covered(known, now)), func(h hit) (FixState, string) {
		switch canJudge := r.canJudge(h); {
		case r.judge.distrust(h) != "":
			return verdict(h)
		case canJudge && r.isCured(h):
			return FixFixed, ""
		case canJudge && r.planned[h.url] && (h.note.Target == "" || r.planned[h.note.Target]):
			return verdict(h)
		case has(mended, h):
			return FixFixed, ""
		case canJudge:
			return FixUnknown, fmt.Sprintf("the pages that were read again are mended, but %s for all of its %s", reasonFullCrawl, textutil.Plural(len(known.pending), "finding"))
		}
		return FixUnknown, reasonFullCrawl
	})
	fix.setFindings(settled)
}

func (r *recheck) isCured(h hit) bool {
	cured, target := r.judge.rules[h.note.Rule].cured, r.judge.record(h.note.Target)
	return cured != nil && target != nil && cured(target) && cmp.Or(r.judge.hollow(target), r.judge.doubtAnswer(target)) == ""
}
