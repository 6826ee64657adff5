package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/sitewalk-go/sitewalk/audit/internal/packed"
	"github.com/sitewalk-go/sitewalk/audit/internal/regroup"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// storedResult is a result's document. Waivers are not applied to it, since they come and go.
type storedResult struct {
	Result
	// Edition is the [edition] of the rules that made it.
	Edition int     `json:"edition,omitempty"`
	Unseen  []Cause `json:"unseen,omitempty"`
	Misread []Cause `json:"misread,omitempty"`
	// UnconfirmedCauses have their hits after all others in the parts, and no settings, so earlier releases can read the rest.
	UnconfirmedCauses []Cause `json:"unconfirmed_causes,omitempty"`
	// Packed describes the document's parts, which have the hits of each cause of its lists in turn.
	Packed *packedFindings `json:"packed,omitempty"`

	// Earlier releases stored the hits in these.
	Findings          hitTable `json:"findings,omitzero"`
	ResolvedFindings  hitTable `json:"resolved_findings,omitzero"`
	NotJudgedFindings hitTable `json:"not_judged_findings,omitzero"`
	UnseenFindings    hitTable `json:"unseen_findings,omitzero"`
	MisreadFindings   hitTable `json:"misread_findings,omitzero"`
}

type packedFindings struct {
	// Sum is the parts' [packed.Sum].
	Sum uint64 `json:"sum,string"`
	// Settings has one for each cause.
	Settings []*regroup.Setting `json:"settings,omitempty"`
	// NamesTemplates is the result's [namesTemplates].
	NamesTemplates bool `json:"names_templates,omitempty"`
}

// causes returns those of all its lists.
func (d *storedResult) causes() (all []*Cause) {
	for _, list := range [][]Cause{d.Causes, d.Resolved, d.NotJudged, d.Unseen, d.Misread} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

func resultKey(crawl int64) string { return storeio.CrawlKey("audit", crawl) }

// Load returns a crawl's stored audit, with the waivers that are in force now. If it has none, or none since it
// was last checked by sitewalk.Crawler.Check, the error matches [storage.ErrNotFound].
func Load(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Result, error) {
	result, err := load(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	if result == nil {
		return nil, fmt.Errorf("an audit of crawl %d of %s: %w", crawl.ID, crawl.Site, storage.ErrNotFound)
	}
	if result.stale {
		return nil, fmt.Errorf("an audit of crawl %d of %s since its last check: %w", crawl.ID, crawl.Site, storage.ErrNotFound)
	}
	if assess.IsSuspect(&crawl.Crawl) && result.Standing == "" { // It was audited before it was assessed.
		result.Standing = storage.StandingSuspect
		result.Unconfirmed += CountFindings(result.Resolved)
		result.unconfirmed = append(result.unconfirmed, result.Resolved...)
		result.Resolved = nil
	}
	return result, waive(ctx, store, result)
}

// errOtherParts means that an audit's parts are damaged, or that it was replaced while it was read.
var errOtherParts = fmt.Errorf("%w: their parts do not belong to it", packed.ErrDamaged)

// load returns a crawl's stored audit, or nil.
func load(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Result, error) {
	result, err := loadByID(ctx, store, crawl.Site, crawl.ID)
	if result != nil {
		result.stale = result.predates(crawl)
	}
	return result, err
}

// loadByID is load for a caller that does not mind if the audit is stale.
func loadByID(ctx context.Context, store storage.Storage, site string, crawl int64) (*Result, error) {
	const tries = 10
	for try := 1; ; try++ {
		document, err := storeio.Value[storedResult](ctx, store, site, resultKey(crawl))
		if document == nil {
			return nil, err
		}
		err = document.fill(ctx, store, site, crawl)
		if errors.Is(err, errOtherParts) && try < tries {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("the audit of crawl %d of %s: %w", crawl, site, err)
		}
		result := document.Result
		result.outdated = document.Edition < edition
		result.unseen = document.Unseen
		result.misread = document.Misread
		result.unconfirmed = document.UnconfirmedCauses
		return &result, nil
	}
}

// loadUnlessDamaged is load for a caller that can make the audit anew. It takes one that is damaged for none.
func loadUnlessDamaged(ctx context.Context, store storage.Storage, crawl *archive.Crawl) (*Result, error) {
	result, err := load(ctx, store, crawl)
	if isDamage(err) {
		return nil, nil
	}
	return result, err
}

func isDamage(err error) bool {
	_, isUndecodable := errors.AsType[*storeio.DecodeError](err)
	return isUndecodable || errors.Is(err, packed.ErrDamaged)
}

// fill gives the document's causes their hits.
func (d *storedResult) fill(ctx context.Context, store storage.Storage, site string, crawl int64) error {
	if d.Packed == nil {
		return errors.Join(
			d.Findings.fill(d.Causes), d.ResolvedFindings.fill(d.Resolved), d.NotJudgedFindings.fill(d.NotJudged),
			d.UnseenFindings.fill(d.Unseen), d.MisreadFindings.fill(d.Misread),
		)
	}
	parts, err := storeio.Parts(ctx, store, site, resultKey(crawl))
	if err != nil {
		return err
	}
	if packed.Sum(parts) != d.Packed.Sum {
		return errOtherParts
	}
	causes, reader := d.causes(), packed.NewReader(parts)
	if len(causes) != len(d.Packed.Settings) {
		return packed.ErrDamaged
	}
	for i, cause := range causes {
		cause.setting = d.Packed.Settings[i]
		if cause.hits, err = reader.Next(); err != nil {
			return err
		}
	}
	for i := range d.UnconfirmedCauses {
		if d.UnconfirmedCauses[i].hits, err = reader.Next(); err != nil {
			return err
		}
	}
	return nil
}

func save(ctx context.Context, store storage.Storage, crawl int64, result *Result) error {
	document := &storedResult{Result: *result, Edition: edition, Unseen: result.unseen, Misread: result.misread}
	document.Packed = &packedFindings{NamesTemplates: namesTemplates(result)}
	var writer packed.Writer
	for _, cause := range document.causes() {
		document.Packed.Settings = append(document.Packed.Settings, cause.setting)
		writer.Add(cause.hits)
	}
	document.UnconfirmedCauses = result.unconfirmed
	for _, cause := range result.unconfirmed {
		writer.Add(cause.hits)
	}
	parts := writer.Parts()
	document.Packed.Sum = packed.Sum(parts)
	if err := storeio.PutWithParts(ctx, store, result.Site, resultKey(crawl), crawl, document, parts); err != nil {
		return err
	}
	return storeio.Put(ctx, store, result.Site, tallyKey(crawl), crawl, &storedTally{Tally: tallyOf(result)})
}
