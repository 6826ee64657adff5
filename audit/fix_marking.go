package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// CheckFixes marks a site's fixes by the stored audit of a crawl, and returns them all. It fetches nothing,
// and leaves alone a fix that has seen a later crawl or recheck. It also adds the crawl to the history of each waiver in force.
func (a *Auditor) CheckFixes(ctx context.Context, crawl *archive.Crawl) ([]Fix, error) {
	fixes, err := Fixes(ctx, a.store, crawl.Site)
	if err != nil {
		return nil, err
	}
	waivers, err := waiversInForce(ctx, a.store, crawl.Site)
	if err != nil || len(fixes)+len(waivers) == 0 {
		return fixes, err
	}
	result, err := Load(ctx, a.store, crawl)
	if len(fixes) == 0 && errors.Is(err, storage.ErrNotFound) { // A waiver can do without.
		return fixes, nil
	}
	if err == nil {
		err = markWaivers(ctx, a.store, crawl, result, waivers)
	}
	if err != nil || len(fixes) == 0 {
		return fixes, err
	}
	return a.markByCrawl(ctx, crawl, result, fixes)
}

func (a *Auditor) markByCrawl(ctx context.Context, crawl *archive.Crawl, result *Result, fixes []Fix) ([]Fix, error) {
	s, err := engine.Open(ctx, a.store, crawl, nil, result.Options.Thresholds)
	if err != nil {
		return nil, err
	}
	misled, err := a.fixedBySuspectCrawls(ctx, crawl.Site, fixes)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, fix := range fixes {
		ids = append(append(ids, fix.ID), result.tracked[fix.ID]...)
	}
	j, concerned := a.newJudge(ctx, s, result), &Result{Causes: result.only(ids...)}
	return a.mark(ctx, crawl.Site, fixes, func(fix *storedFix, known fixFindings) error {
		if !j.hasNews(fix, known) {
			return errUnchanged
		}
		if misled[fix.ID] {
			fix.FixedAt = time.Time{}
		}
		fix.SeenAt = crawl.StartedAt
		fix.CheckedAt = crawl.FinishedAt
		fix.Crawl = crawl.ID
		causes := concerned.only(fix.ids(fix.ID)...)
		if fix.Reach == ReachFuture {
			fix.track(fix.ID, causes)
		}
		j.settle(fix, known, j.trusted(fix.covered(known, hitsOf(causes))))
		return s.Err
	})
}

// hasNews reports whether the crawl can say more of a fix than is known. It cannot without the checks that all its findings need.
func (j *judge) hasNews(fix *storedFix, known fixFindings) bool {
	hits := known.all()
	if j.Crawl.StartedAt.Before(fix.SeenAt) || len(hits) > 0 && !slices.ContainsFunc(hits, func(h hit) bool { return !j.lacksCheck(h) }) {
		return false
	}
	isCheckedSince := func(h hit) bool {
		summary := j.Crawl.Checked(h.Note.Check)
		return summary != nil && summary.StartedAt.After(fix.OpenedAt)
	}
	return fix.State != FixOpen || !j.Crawl.StartedAt.Equal(fix.SeenAt) || slices.ContainsFunc(hits, isCheckedSince)
}

// fixedBySuspectCrawls returns the IDs of the fixes that a crawl called fixed before it was known to be suspect.
func (a *Auditor) fixedBySuspectCrawls(ctx context.Context, site string, fixes []Fix) (map[string]bool, error) {
	misled, suspect := map[string]bool{}, map[int64]bool{0: false}
	for _, fix := range fixes {
		if fix.State != FixFixed || !fix.FixedAt.Equal(fix.CheckedAt) {
			continue
		}
		if _, read := suspect[fix.Crawl]; !read {
			crawl, err := storeio.Get(ctx, a.store, site, fix.Crawl)
			if err != nil && !errors.Is(err, storage.ErrNotFound) {
				return nil, err
			}
			suspect[fix.Crawl] = assess.IsSuspect(&crawl)
		}
		misled[fix.ID] = suspect[fix.Crawl]
	}
	return misled, nil
}

// settle marks a fix by a whole crawl.
func (j *judge) settle(fix *storedFix, known fixFindings, now []hit) {
	fixed := identities(known.fixed)
	verdict := j.exceptMisread(j.verdictOn(fix.Conditions, ""), fixed)
	known, sure := fix.settle(known.all(), now, func(h hit) (FixState, string) {
		state, reason := verdict(h)
		// An unchanged page is as it was when the finding was seen to be fixed.
		if fixed.has(h) && (state == FixNotJudged || state == FixUnknown && (j.isUnchanged(h) || j.staysFixed(h))) {
			return FixFixed, ""
		}
		return state, reason
	})
	// A recheck would ask for a URL that has left the site, and find the fault there again.
	known.fixed = slices.DeleteFunc(known.fixed, func(h hit) bool {
		return j.Record(h.URL) == nil && j.Assessment.Missed == "" && j.robotsFile(h.URL) == nil
	})
	fix.setFindings(known)
	if sure {
		// A finding that is pending may lie behind the utility URLs that this crawl skipped.
		readUtility := !fix.Conditions.SkippedUtility && slices.ContainsFunc(known.pending, func(h hit) bool { return !j.found.has(h) })
		fix.Conditions = j.conditions
		fix.Conditions.SkippedUtility = j.conditions.SkippedUtility && !readUtility
	}
}

// isUnchanged reports whether all that a finding depends on is a page that answered 304.
func (j *judge) isUnchanged(h hit) bool {
	page := j.Record(h.URL)
	local := j.ran(h.Note.Rule) && j.rules[h.Note.Rule].Local && h.Note.Target == ""
	return local && page.OK() && page.NotModified && j.whyUntrusted(h) == ""
}

var errUnchanged = errors.New("unchanged")

// mark has check look at each of some fixes that has not been closed meanwhile, and returns them as it
// left them. They are stored too, unless it returns errUnchanged.
func (a *Auditor) mark(ctx context.Context, site string, fixes []Fix, check func(*storedFix, fixFindings) error) ([]Fix, error) {
	errClosed := errors.New("closed")
	marked := []Fix{}
	for _, fix := range fixes {
		err := storeio.Update(ctx, a.store, site, fixPrefix+fix.ID, func(current *storedFix) (*storedFix, error) {
			if current == nil {
				return nil, errClosed
			}
			current.fillIn()
			known, err := current.findings()
			if err == nil {
				err = check(current, known)
			}
			if err == nil {
				current.noteCheck()
			}
			fix = current.Fix
			return current, err
		})
		if err == nil || errors.Is(err, errUnchanged) || errors.Is(err, storage.ErrReadOnly) {
			marked = append(marked, fix)
		} else if !errors.Is(err, errClosed) {
			return marked, err
		}
	}
	return marked, nil
}

// settle sets a fix's state from the findings that it had and those that it covers now. It returns them
// sorted anew, and whether none is unknown.
func (f *Fix) settle(before, now []hit, verdict verdictFunc) (_ fixFindings, sure bool) {
	there := slices.Clone(now)
	var unknown, notJudged, fixed []hit
	var whyUnknown, whyNotJudged string
	current := identities(now)
	for _, h := range before {
		if current.has(h) {
			continue
		}
		switch state, reason := verdict(h); state {
		case FixStillThere:
			there = append(there, h)
		case FixFixed:
			fixed = append(fixed, h)
		case FixNotJudged:
			notJudged = append(notJudged, h)
			whyNotJudged = cmp.Or(whyNotJudged, reason)
		default:
			unknown = append(unknown, h)
			whyUnknown = cmp.Or(whyUnknown, reason)
		}
	}
	f.Left = len(there)
	switch {
	case len(there) > 0:
		f.State = FixStillThere
		f.Detail = "at " + urls.Readable(there[0].URL)
		if len(there) > 1 {
			f.Detail = fmt.Sprintf("%s, the first at %s", textutil.Plural(len(there), "finding"), urls.Readable(there[0].URL))
		}
		if unknown != nil {
			f.Detail += "; " + textutil.Number(len(unknown)) + " more not checked"
		}
		if !f.FixedAt.IsZero() {
			f.State = FixRegressed
		}
	case len(unknown) > 0:
		f.State, f.Detail = FixUnknown, whyUnknown
	case len(notJudged) > 0:
		f.State, f.Detail = FixNotJudged, whyNotJudged
	default:
		if f.State != FixFixed {
			f.FixedAt = f.CheckedAt
		}
		f.State, f.Detail = FixFixed, ""
	}
	return fixFindings{pending: slices.Concat(there, unknown, notJudged), fixed: fixed}, unknown == nil
}
