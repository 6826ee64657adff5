package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/journal"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// RecheckOptions shape a recheck.
type RecheckOptions struct {
	// IDs are the fixes to check. Default: all of the site's.
	IDs []string
	// MaxPages is how many of one fix's pages to read, beside the URLs that they concern; or
	// sitewalk.NoLimit. If it has more and these are mended, it is unknown. Default: 20.
	MaxPages int
	// Wiring should be the crawl's: a recheck needs the same transport, secrets and extractors.
	Wiring sitewalk.Wiring
}

const defaultRecheckPages = 20

// Recheck fetches the URLs that fixes concern and nothing else, marks the fixes and returns them. It
// goes by the options of a crawl and by the thresholds of its audit, so it keeps that crawl's
// pace and obeys robots.txt, and it stores no page. A fix whose rule is not [Rule.Local] is unknown.
//
// It takes the site's lease, and so returns [storage.ErrLeased] while a crawl is running.
func (a *Auditor) Recheck(ctx context.Context, crawl *archive.Crawl, options RecheckOptions) (fixes []Fix, err error) {
	if options.MaxPages = cmp.Or(options.MaxPages, defaultRecheckPages); options.MaxPages < sitewalk.NoLimit {
		return nil, fmt.Errorf("%w option MaxPages: %d is negative", sitewalk.ErrInvalid, options.MaxPages)
	}
	r := recheck{Auditor: Auditor{store: a.store, options: a.options}, crawl: crawl, maxPages: options.MaxPages, planned: map[string]bool{}}
	if last, err := load(ctx, a.store, crawl); err != nil {
		return nil, err
	} else if last != nil {
		r.options.Thresholds = last.Options.Thresholds
	}
	if fixes, err = r.plan(ctx, a.rules, options.IDs); err != nil || len(fixes) == 0 {
		return fixes, err
	}
	started := journal.Now()
	if len(r.list) > 0 {
		err = journal.Try(ctx, a.store, crawl.Site, func(lease *journal.Journal) error { return r.fetch(lease.Context(), options.Wiring) })
		if err != nil {
			return nil, err
		}
	}
	return a.mark(ctx, crawl.Site, fixes, func(fix *storedFix, hits []hit) []hit {
		if !slices.ContainsFunc(hits, r.canJudge) && fix.State == FixFixed {
			return hits // Nothing was learned to set against the crawl that saw it fixed.
		}
		fix.SeenAt, fix.CheckedAt, fix.Crawl = started, journal.Now(), 0
		return fix.settle(hits, nil, r.verdicts(hits, fix.State == FixFixed))
	})
}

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
	for fix, err := range stored.Values[storedFix](ctx, r.store, r.crawl.Site, fixPrefix) {
		if err != nil {
			return nil, err
		}
		if len(ids) > 0 && !slices.Contains(ids, fix.ID) {
			continue
		}
		hits, err := fix.hits()
		if err != nil {
			return nil, err
		}
		pages := map[string]bool{}
		for _, h := range hits {
			if i := slices.IndexFunc(rules, func(rule Rule) bool { return rule.ID == h.note.Rule }); i >= 0 && rules[i].Local && !r.canJudge(h) {
				r.rules = append(r.rules, rules[i])
			}
			if r.canJudge(h) && (pages[h.url] || len(pages) != r.maxPages) {
				pages[h.url] = true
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

// fetch crawls the list into memory, and audits it.
func (r *recheck) fetch(ctx context.Context, wiring sitewalk.Wiring) error {
	scope := site{crawl: r.crawl}
	if err := json.Unmarshal(r.crawl.Options, &scope.options); err != nil {
		return fmt.Errorf("the options of crawl %d: %w", r.crawl.ID, err)
	}
	options := scope.options
	options.URLs = slices.DeleteFunc(r.list, func(url string) bool { return !urls.IsWeb(url) || !scope.inScope(url) })
	if len(options.URLs) == 0 {
		return nil // Or it would crawl the whole site.
	}
	options.MaxPages, options.MaxURLs, options.Include, options.Exclude = sitewalk.NoLimit, sitewalk.NoLimit, nil, nil
	scratch := memory.New()
	crawler, err := sitewalk.New(scratch, options)
	if err != nil {
		return err
	}
	crawl, err := crawler.With(wiring).CrawlAs(ctx, r.crawl.Site, r.crawl.StartURL)
	if err != nil && !errors.Is(err, sitewalk.ErrStartFailed) {
		return err
	}
	result, s, err := r.run(ctx, scratch, crawl, nil)
	if err == nil {
		r.judge = r.newJudge(s, result)
	}
	return err
}

// verdicts returns the judge of one fix's findings. If the fix was fixed, those that were not
// read again are taken to have stayed so.
func (r *recheck) verdicts(hits []hit, wasFixed bool) func(hit) (FixState, string) {
	return func(h hit) (FixState, string) {
		state, reason := FixUnknown, "only a full crawl can tell"
		switch {
		case !r.canJudge(h) || r.judge == nil:
		case r.isCured(h):
			return FixFixed, ""
		case r.planned[h.url] && (h.note.Target == "" || r.planned[h.note.Target]):
			return r.judge.verdict(h)
		default:
			reason = fmt.Sprintf("the pages that were read again are mended, but only a full crawl can tell for all of its %s", words.Plural(len(hits), "finding"))
		}
		if wasFixed {
			return FixFixed, ""
		}
		return state, reason
	}
}

func (r *recheck) isCured(h hit) bool {
	cured, target := r.judge.rules[h.note.Rule].cured, r.judge.byURL[h.note.Target]
	return cured != nil && target != nil && cured(target)
}
