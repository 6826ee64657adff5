package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Case is all that a site has under the ID of a finding, a cause or a rule: its fix, its waiver and its findings.
type Case struct {
	ID      string `json:"id"`
	Rule    string `json:"rule"`
	Summary string `json:"summary"`
	// Fix may be closed, and Waiver closed or expired. Their histories are oldest first.
	Fix           *Fix    `json:"fix,omitempty"`
	FixHistory    []Event `json:"fix_history,omitempty"`
	Waiver        *Waiver `json:"waiver,omitempty"`
	WaiverHistory []Event `json:"waiver_history,omitempty"`
	// Count is that of [Case.Findings], and Absent how many of those the audit lacks.
	Count  int `json:"count"`
	Absent int `json:"absent,omitempty"`
	// BeyondFix and BeyondWaiver count the ID's findings in the audit that Fix and Waiver do not cover.
	BeyondFix    int `json:"beyond_fix,omitempty"`
	BeyondWaiver int `json:"beyond_waiver,omitempty"`

	// causes have their findings in order. The one without an ID has those that are absent.
	causes []Cause
	// fixed were gone at the fix's last check. checkedSince is true if that came after the audit.
	fixed        identitySet
	checkedSince bool
	// fixes are the site's open ones, and waivers those in force. The case's own come first.
	fixes, waivers []coverer
}

// CaseFinding is a finding, and what is being done about it.
type CaseFinding struct {
	Finding
	// FixID and WaiverID are those of an open fix and of a waiver in force that cover it: the case's own, if they do.
	FixID    string `json:"fix_id,omitempty"`
	WaiverID string `json:"waiver_id,omitempty"`
	// Fixed is true if the case's fix last found it to be gone, and no audit since has it.
	Fixed bool `json:"fixed,omitempty"`
	// Absent is true if the audit lacks it, and only the fix or the waiver remembers it. It then has no Cause.
	Absent bool `json:"absent,omitempty"`
}

// coverer is a fix or a waiver, as it applies to one audit.
type coverer struct {
	id string
	selector
}

// LoadCase reads a case beside an audit of its site, which may be nil. Beside a filtered one, it has only the findings
// that are in that. If there is no such fix, waiver or finding, the error matches [storage.ErrNotFound].
func LoadCase(ctx context.Context, store storage.Storage, site, id string, result *Result) (*Case, error) {
	if !canBeStored(site, id) {
		return nil, notFound("a fix, waiver or finding", site, id)
	}
	result = cmp.Or(result, &Result{})
	c := &Case{ID: id}
	selected := result.Select(id)
	if picked, err := result.find(id, ReachShown); err == nil {
		c.Rule, c.Summary = picked.rule, picked.summary
	}
	ofFix, fixHits, fixErr := c.loadFix(ctx, store, site)
	ofWaiver, waiverHits, waiverErr := c.loadWaiver(ctx, store, site)
	if err := errors.Join(fixErr, waiverErr); err != nil {
		return nil, err
	}
	if c.Rule == "" {
		return nil, notFound("a fix, waiver or finding", site, id)
	}
	c.checkedSince = c.Fix != nil && (c.Fix.Crawl > result.Crawl || c.Fix.Crawl == 0 && c.Fix.CheckedAt.After(result.AuditedAt))
	c.BeyondFix = result.selector(ofFix).countRest(selected)
	c.BeyondWaiver = result.selector(ofWaiver).countRest(selected)
	var own cover
	own.add(ofFix)
	own.add(ofWaiver)
	c.causes = result.covered(own)
	if result.whole == nil {
		c.addAbsent(fixHits, waiverHits)
	}
	isOwn := result.selector(own)
	for _, cause := range result.only(result.idsOf(id)...) {
		_, cause.hits = isOwn.split(cause)
		c.causes = append(c.causes, cause)
	}
	for _, cause := range c.causes {
		c.Count += len(cause.hits)
	}
	return c, c.loadCoverers(ctx, store, site, result)
}

// loadFix returns what the case's fix covers, and the findings that it remembers.
func (c *Case) loadFix(ctx context.Context, store storage.Storage, site string) (cover, []hit, error) {
	fix, err := storeio.Value[storedFix](ctx, store, site, fixPrefix+c.ID)
	if err == nil {
		fix, err = orClosed(ctx, store, site, closedFixPrefix+c.ID, fix)
	}
	if fix == nil {
		return cover{}, nil, err
	}
	fix.fillIn()
	known, err := fix.findings()
	c.Fix = &fix.Fix
	c.FixHistory = fix.History
	c.Rule = cmp.Or(c.Rule, fix.Rule)
	c.Summary = cmp.Or(c.Summary, fix.Summary)
	c.fixed = identities(known.fixed)
	return fix.cover(known), known.all(), err
}

// loadWaiver is loadFix for its waiver.
func (c *Case) loadWaiver(ctx context.Context, store storage.Storage, site string) (cover, []hit, error) {
	waivers, err := locatedWaivers(ctx, store, site)
	if err != nil {
		return cover{}, nil, err
	}
	var waiver *storedWaiver
	if i := slices.IndexFunc(waivers, func(w storedWaiver) bool { return w.ID == c.ID }); i >= 0 {
		waiver = &waivers[i]
	}
	if waiver, err = orClosed(ctx, store, site, closedWaiverPrefix+c.ID, waiver); waiver == nil {
		return cover{}, nil, err
	}
	hits, err := waiver.remembered()
	c.Waiver = &waiver.Waiver
	c.WaiverHistory = waiver.History
	c.Rule = cmp.Or(c.Rule, waiver.Rule)
	c.Summary = cmp.Or(c.Summary, waiver.Summary)
	return waiver.cover(), hits, err
}

func (c *Case) addAbsent(fixHits, waiverHits []hit) {
	present := identitiesIn(c.causes)
	absent := slices.Concat(fixHits, slices.DeleteFunc(waiverHits, identities(fixHits).has))
	absent = slices.DeleteFunc(absent, present.has)
	for i := range absent {
		absent[i].New, absent[i].MaybeNew = false, false
	}
	c.Absent = len(absent)
	c.causes = append(c.causes, Cause{hits: absent})
}

func (c *Case) loadCoverers(ctx context.Context, store storage.Storage, site string, result *Result) error {
	add := func(list *[]coverer, id string, covered cover) {
		at := len(*list)
		if id == c.ID {
			at = 0
		}
		*list = slices.Insert(*list, at, coverer{id, result.selector(covered)})
	}
	waivers, err := waiversInForce(ctx, store, site)
	for _, waiver := range waivers {
		add(&c.waivers, waiver.ID, waiver.cover())
	}
	return cmp.Or(err, eachFixCover(ctx, store, site, func(id string, covered cover) { add(&c.fixes, id, covered) }))
}

// eachFixCover shows visit what each open fix of a site covers.
func eachFixCover(ctx context.Context, store storage.Storage, site string, visit func(id string, covered cover)) error {
	for fix, err := range storeio.Values[storedFix](ctx, store, site, fixPrefix) {
		if err != nil {
			return err
		}
		fix.fillIn()
		known, err := fix.findings()
		if err != nil {
			return err
		}
		visit(fix.ID, fix.cover(known))
	}
	return nil
}

// Findings returns up to limit of the case's findings from an offset. First come those in the audit that its fix or waiver
// covers, then their absent ones (of a waiver, those among its first 1,000), and then the others that its ID takes in.
func (c *Case) Findings(offset, limit int) []CaseFinding {
	findings := []CaseFinding{}
	for _, cause := range c.causes {
		skipped := min(max(offset, 0), len(cause.hits))
		offset -= skipped
		for _, h := range cause.hits[skipped:] {
			if len(findings) >= limit {
				return findings
			}
			absent := cause.ID == ""
			findings = append(findings, CaseFinding{
				Finding: cause.finding(h), Fixed: (absent || c.checkedSince) && c.fixed.has(h), Absent: absent,
				FixID: firstToCover(c.fixes, cause, h), WaiverID: firstToCover(c.waivers, cause, h),
			})
		}
	}
	return findings
}

func firstToCover(coverers []coverer, cause Cause, h hit) string {
	for _, coverer := range coverers {
		if coverer.takes(&cause, h) {
			return coverer.id
		}
	}
	return ""
}

// Untracked returns the findings among a result's Causes that no open fix covers, under their causes.
func Untracked(ctx context.Context, store storage.Storage, result *Result) (causes []Cause, err error) {
	var all cover
	if err := eachFixCover(ctx, store, result.Site, func(_ string, covered cover) { all.add(covered) }); err != nil {
		return nil, err
	}
	tracked := result.selector(all)
	for _, cause := range result.Causes {
		if !slices.ContainsFunc(cause.hits, func(h hit) bool { return tracked.takes(&cause, h) }) {
			causes = append(causes, cause)
			continue
		}
		_, rest := tracked.split(cause)
		causes = appendPart(causes, cause, rest)
	}
	rank(causes)
	return causes, nil
}
