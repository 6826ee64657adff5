package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// CheckFixes marks a site's fixes by the stored audit of a crawl, and returns them all. It fetches nothing,
// and leaves alone a fix that has seen a later crawl or recheck.
func (a *Auditor) CheckFixes(ctx context.Context, crawl *archive.Crawl) ([]Fix, error) {
	fixes, err := Fixes(ctx, a.store, crawl.Site)
	if err != nil || len(fixes) == 0 {
		return fixes, err
	}
	result, err := Load(ctx, a.store, crawl)
	if err != nil {
		return nil, err
	}
	s, err := openSite(ctx, a.store, crawl, result.Options.Thresholds)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, fix := range fixes {
		ids = append(ids, fix.ID)
	}
	misled, err := a.misledFixes(ctx, crawl.Site, fixes)
	if err != nil {
		return nil, err
	}
	j, concerned := a.newJudge(s, result), &Result{Causes: result.only(ids...)}
	return a.mark(ctx, crawl.Site, fixes, func(fix *storedFix, known fixFindings) bool {
		if crawl.StartedAt.Before(fix.SeenAt) || fix.State == FixOpen && crawl.StartedAt.Equal(fix.SeenAt) {
			return false
		}
		if misled[fix.ID] {
			fix.FixedAt = time.Time{}
		}
		fix.SeenAt, fix.CheckedAt, fix.Crawl = crawl.StartedAt, crawl.FinishedAt, crawl.ID
		j.settle(fix, known, j.believed(fix.covered(known, hitsOf(concerned.only(fix.ID)))))
		return true
	})
}

// misledFixes returns the IDs of the fixes that a crawl called fixed before it was known to be suspect.
func (a *Auditor) misledFixes(ctx context.Context, site string, fixes []Fix) (map[string]bool, error) {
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
	mended, verdict := identities(Notice, []Cause{{hits: known.mended}}), j.verdictOn(fix.Terms, "")
	known, sure := fix.settle(slices.Concat(known.pending, known.mended), now, func(h hit) (FixState, string) {
		state, reason := verdict(h)
		if state == FixNotJudged && has(mended, h) {
			return FixFixed, ""
		}
		if state == FixUnknown && has(mended, h) && j.isUnchanged(h) {
			return FixFixed, "" // The page is as it was when it was seen to be mended.
		}
		return state, reason
	})
	// A recheck would ask for a URL that has left the site, and find the fault there again.
	known.mended = slices.DeleteFunc(known.mended, func(h hit) bool {
		return j.record(h.url) == nil && j.incomplete() == "" && !j.isRobotsFile(h.url)
	})
	if fix.setFindings(known); sure {
		fix.Terms = j.terms
	}
}

// isUnchanged reports whether all that a finding depends on is a page that answered 304.
func (j *judge) isUnchanged(h hit) bool {
	page := j.record(h.url)
	local := j.ran(h.note.Rule) && j.rules[h.note.Rule].Local && h.note.Target == ""
	return local && page.ok() && page.NotModified && j.distrust(h) == ""
}

// mark has change look at each of some fixes that has not been closed meanwhile, and returns them as it
// left them. They are stored too if it returns true.
func (a *Auditor) mark(ctx context.Context, site string, fixes []Fix, change func(*storedFix, fixFindings) bool) ([]Fix, error) {
	errClosed, errUnchanged := errors.New("closed"), errors.New("unchanged")
	marked := []Fix{}
	for _, fix := range fixes {
		err := storeio.Update(ctx, a.store, site, fixPrefix+fix.ID, func(current *storedFix) (*storedFix, error) {
			if current == nil {
				return nil, errClosed
			}
			current.fillIn(current.ID)
			known, err := current.findings()
			if err == nil && !change(current, known) {
				err = errUnchanged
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
// sorted anew, and whether none is in doubt.
func (f *Fix) settle(before, now []hit, verdict func(hit) (FixState, string)) (_ fixFindings, sure bool) {
	there := slices.Clone(now)
	var doubted, notJudged, mended []hit
	var doubt, whyNotJudged string
	current := identities(Notice, []Cause{{hits: now}})
	for _, h := range before {
		if has(current, h) {
			continue
		}
		switch state, reason := verdict(h); state {
		case FixStillThere:
			there = append(there, h)
		case FixFixed:
			mended = append(mended, h)
		case FixNotJudged:
			notJudged = append(notJudged, h)
			whyNotJudged = cmp.Or(whyNotJudged, reason)
		default:
			doubted, doubt = append(doubted, h), cmp.Or(doubt, reason)
		}
	}
	switch {
	case len(there) > 0:
		if f.State, f.Detail = FixStillThere, "at "+there[0].url; len(there) > 1 {
			f.Detail = fmt.Sprintf("%s, the first at %s", textutil.Plural(len(there), "finding"), there[0].url)
		}
		if doubted != nil {
			f.Detail += "; " + textutil.Number(len(doubted)) + " more not checked"
		}
		if !f.FixedAt.IsZero() {
			f.State = FixRegressed
		}
	case len(doubted) > 0:
		f.State, f.Detail = FixUnknown, doubt
	case len(notJudged) > 0:
		f.State, f.Detail = FixNotJudged, whyNotJudged
	default:
		if f.State != FixFixed {
			f.FixedAt = f.CheckedAt
		}
		f.State, f.Detail = FixFixed, ""
	}
	return fixFindings{pending: slices.Concat(there, doubted, notJudged), mended: mended}, doubted == nil
}
