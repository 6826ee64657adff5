package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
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
	// sitewalk.NoLimit. If it has more and these are fixed, it is unknown. Default: 20.
	MaxPages int
	// Proxy takes the place of the crawl's, and is needed if that had credentials. Default: the crawl's.
	Proxy string
	// Wiring should be the crawl's: a recheck needs the same transport, secrets and extractors. Default: none.
	Wiring sitewalk.Wiring
}

const defaultRecheckPages = 20

// Recheck fetches the URLs that fixes concern and nothing else, marks the fixes and returns them. It
// goes by the options of a crawl and by the thresholds of its audit, so it keeps that crawl's
// pace and its regard for robots.txt, and it stores no page. An asset or an outside URL is asked about by its check,
// whether or not that crawl ran one. A fix whose rule is not [Rule.Local] is
// returned as unknown, and stays as it is in the store.
//
// It takes the site's lease, and so returns [storage.ErrLeased] while a crawl is running.
func (a *Auditor) Recheck(ctx context.Context, crawl *archive.Crawl, options RecheckOptions) (fixes []Fix, err error) {
	options.MaxPages = cmp.Or(options.MaxPages, defaultRecheckPages)
	if options.MaxPages < sitewalk.NoLimit {
		return nil, fmt.Errorf("%w option MaxPages: %d is negative", sitewalk.ErrInvalid, options.MaxPages)
	}
	r := recheck{Auditor: Auditor{store: a.store}, crawl: crawl, maxPages: options.MaxPages, planned: map[string]bool{}}
	r.checks = newCheckPlan()
	r.options.Thresholds = a.options.Thresholds
	if r.last, err = load(ctx, a.store, crawl); err != nil {
		return nil, err
	} else if r.last != nil {
		r.options.Thresholds = r.last.Options.Thresholds
	}
	if familiesOf(&crawl.Crawl) != nil {
		if r.whole, err = engine.Open(ctx, a.store, crawl, nil, r.options.Thresholds); err != nil {
			return nil, err
		}
	}
	if fixes, err = r.plan(ctx, a.rules, options.IDs); err != nil || len(fixes) == 0 {
		return fixes, err
	}
	started := journal.Now()
	if err := r.crawlAndAudit(ctx, a, options.Wiring, options.Proxy); err != nil {
		return nil, err
	}
	return a.mark(ctx, crawl.Site, fixes, func(fix *storedFix, known fixFindings) error {
		if r.judge == nil || !slices.ContainsFunc(known.all(), r.canJudge) {
			// Nothing was learned, so what the last crawl said stays in the store.
			if fix.State != FixFixed {
				fix.State, fix.Detail = r.unchecked(fix, known.pending)
			}
			return errUnchanged
		}
		if started.Before(fix.SeenAt) {
			return errUnchanged
		}
		fix.SeenAt = started
		fix.CheckedAt = journal.Now()
		fix.Crawl = 0
		r.settle(fix, known)
		return r.judge.Err
	})
}

// unchecked returns the state of a fix for which nothing was requested.
func (r *recheck) unchecked(fix *storedFix, pending []hit) (FixState, string) {
	isJudged := func(h hit) bool { return r.whyUtility(h, fix.Conditions) == "" }
	if len(pending) == 0 || slices.ContainsFunc(pending, isJudged) {
		return FixUnknown, reasonFullCrawl
	}
	return FixNotJudged, r.whyUtility(pending[0], fix.Conditions)
}

const reasonFullCrawl = "only a full crawl can tell"

// recheck is one call of Recheck. Its Auditor has just the rules concerned that are local.
type recheck struct {
	Auditor
	crawl    *archive.Crawl
	last     *Result      // the crawl's audit, or nil
	whole    *engine.Site // the crawl, if it has utility URLs: a list of URLs cannot tell which those are
	maxPages int
	list     []string
	planned  map[string]bool
	checks   checkPlan
	judge    *judge
}

// plan returns the fixes to check, and notes their rules and URLs.
func (r *recheck) plan(ctx context.Context, rules []Rule, ids []string) ([]Fix, error) {
	fixes := []Fix{}
	needsSitemaps := sitemaps.HaveHreflang(r.crawl) || sitemaps.AnyMissed(r.crawl) // A recheck reads none.
	local := map[string]Rule{}
	for _, rule := range rules {
		if rule.Local && rule.NoContent {
			r.rules = append(r.rules, rule)
		} else if rule.Local && (!needsSitemaps || !rule.NeedsHreflang) {
			local[rule.ID] = rule
		}
	}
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
		for _, h := range known.all() {
			if rule, ok := local[h.Note.Rule]; ok && !r.canJudge(h) {
				r.rules = append(r.rules, rule)
			}
			if r.canJudge(h) && r.whyUtility(h, fix.Conditions) == "" && fits(pages, h.URL) && fits(targets, h.Note.Target) {
				pages[h.URL] = true
				if h.Note.Target != "" {
					targets[h.Note.Target] = true
				}
				r.addFinding(h)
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
	return slices.ContainsFunc(r.rules, func(rule Rule) bool { return rule.ID == h.Note.Rule })
}

// whyUtility returns why the whole crawl would not judge a finding, or "".
func (r *recheck) whyUtility(h hit, made conditions) string {
	for _, url := range []string{h.URL, h.Note.Target} {
		if urls.IsWeb(url) && walk.CheckAction(url) != nil { // A list would request it.
			return phrase.URL(r.crawl.Home, url) + " is an action, which is never requested"
		}
	}
	i := slices.IndexFunc(r.rules, func(rule Rule) bool { return rule.ID == h.Note.Rule })
	if r.whole == nil || i < 0 {
		return ""
	}
	return whyUtility(r.whole, &r.rules[i], h, made)
}

func (r *recheck) addFinding(h hit) {
	r.addURL(h.URL)
	if h.Note.Check != "" {
		r.checks.add(h)
	} else {
		r.addURL(h.Note.Target)
	}
}

func (r *recheck) addURL(url string) {
	if url == "" || r.planned[url] {
		return
	}
	r.planned[url] = true
	if urls.IsWeb(url) && urls.RequestURI(url) == "/robots.txt" {
		url = urls.Origin(url) + "/" // Any request there has it fetched first.
	}
	r.list = append(r.list, url)
}

// crawlAndAudit crawls the list into memory, and audits it.
func (r *recheck) crawlAndAudit(ctx context.Context, whole *Auditor, wiring sitewalk.Wiring, proxy string) error {
	options, err := storeio.Options[sitewalk.Options](&r.crawl.Crawl)
	if err != nil {
		return err
	}
	scope := storeio.Scope(&r.crawl.Crawl)
	options.URLs = slices.DeleteFunc(r.list, func(url string) bool { return !urls.IsWeb(url) || !scope.HasHost(url) })
	if len(options.URLs) == 0 {
		return nil // Or it would crawl the whole site.
	}
	options.MaxPages = sitewalk.NoLimit
	options.MaxURLs = sitewalk.NoLimit
	options.Include = nil
	options.Exclude = nil
	options.Check = nil
	options.Proxy = cmp.Or(proxy, options.Proxy)
	wiring.OnPage = nil // These pages belong to no stored crawl.
	scratch := memory.New()
	queued := hostqueue.Scratch{Storage: scratch, Kept: r.store}
	crawler, err := sitewalk.New(queued, options)
	if err != nil {
		return err
	}
	var crawl *archive.Crawl
	err = journal.Try(ctx, r.store, r.crawl.Site, func(lease *journal.Journal) (err error) {
		crawl, err = crawler.With(wiring).CrawlAs(lease.Context(), r.crawl.Site, r.crawl.StartURL)
		if err == nil {
			crawl, err = r.checkReferences(lease.Context(), queued, crawl, options, wiring)
		}
		return err
	})
	if err != nil {
		return err
	}
	crawl.Probes = r.crawl.Probes // A list learns nothing of which folders hold files.
	s, err := engine.Open(ctx, scratch, crawl, nil, r.options.Thresholds)
	if err != nil {
		return err
	}
	report, err := assess.Against(ctx, assess.Subject{Crawl: &crawl.Crawl, Site: s.Model, Robots: assessed.Googlebot},
		r.store, &r.crawl.Crawl)
	if err != nil {
		return err
	}
	home := cmp.Or(r.crawl.Home, s.Home) // A list has no homepage of its own.
	if report.Standing == storage.StandingSuspect && crawl.State != storage.CrawlFailed {
		// The usual words count a whole crawl's pages.
		report.Missed = cmp.Or(report.RecentFailures(home), "the site does not show its usual pages")
	}
	s.Recheck = true
	s.SetReport(report, home)
	result, err := r.run(s, nil)
	if err != nil {
		return err
	}
	r.judge = whole.newJudge(ctx, s, result)
	result.misread, err = r.misread(ctx, scratch, crawl)
	return err
}

// settle marks one fix. A finding that was fixed, and was not read again, is taken to have stayed so.
func (r *recheck) settle(fix *storedFix, known fixFindings) {
	hits, fixed, verdict := known.all(), identities(known.fixed), r.judge.verdictOn(fix.Conditions, "")
	mended := r.mendedReferences(hits, verdict)
	own := urlsOf(Cause{hits: hits})
	// Other URLs were read only as targets or for other fixes, and out of their setting.
	now := slices.DeleteFunc(hitsOf(r.judge.result.only(fix.ids(fix.ID)...)), func(h hit) bool { return !own[h.URL] })
	asFarAsRead := func(h hit) (FixState, string) {
		utility := r.whyUtility(h, fix.Conditions)
		switch canJudge := r.canJudge(h); {
		case r.judge.whyUntrusted(h) != "":
			return verdict(h)
		case utility != "" && fixed.has(h):
			return FixFixed, ""
		case utility != "":
			return FixNotJudged, utility
		case canJudge && (r.isFixedAtTarget(h) || mended[ruleTarget{h.Note.Rule, h.Note.Target}]):
			return FixFixed, ""
		case canJudge && r.isPlanned(h):
			state, reason := verdict(h)
			if state == FixUnknown && fixed.has(h) && r.judge.staysFixed(h) {
				return FixFixed, ""
			}
			return state, reason
		case fixed.has(h):
			return FixFixed, ""
		case canJudge:
			return FixUnknown, fmt.Sprintf("the pages that were read again are mended, but %s for all of its %s",
				reasonFullCrawl, textutil.Plural(len(known.pending), "finding"))
		}
		return FixUnknown, reasonFullCrawl
	}
	settled, _ := fix.settle(hits, r.judge.trusted(fix.covered(known, now)), r.judge.exceptMisread(asFarAsRead, fixed))
	fix.setFindings(settled)
}

func (r *recheck) isFixedAtTarget(h hit) bool {
	isFixed, target := r.judge.rules[h.Note.Rule].FixedAtTarget, r.judge.Record(h.Note.Target)
	return isFixed != nil && target != nil && isFixed(target) && cmp.Or(r.judge.noContent(target), r.judge.unknownAtLanding(target)) == ""
}
