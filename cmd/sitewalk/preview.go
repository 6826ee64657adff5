package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/preview"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// liveFlags say where a preview is to be published.
type liveFlags struct {
	URL     string `json:"url,omitempty"`
	Against string `json:"against,omitempty"`
}

func (f *liveFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.Against, "against", "",
		"take this site for a preview of the live `site`, and compare it with that one's latest crawl, or with --baseline")
	command.Flags().StringVar(&f.URL, "as-live", "",
		"take this site for a preview whose start is to be published at this `URL`, and set aside its blanket noindex")
}

func (f *liveFlags) given() bool { return *f != liveFlags{} }

func (f *liveFlags) check() error {
	if f.URL == "" {
		return nil
	}
	typed, err := urls.ParseTyped(f.URL)
	if err != nil {
		return usagef("--as-live: %s", err)
	}
	if typed.User != nil {
		return usagef("--as-live takes no password, as the live site is never requested")
	}
	return nil
}

// find returns the live address, and the live site's crawl with a number, or its latest for 0.
func (f *liveFlags) find(ctx context.Context, store storage.Storage, site string, id int64) (preview.Live, error) {
	live, crawls := preview.Live{URL: f.URL}, archive.New(store)
	if f.Against == "" {
		return live, nil
	}
	key, err := crawls.FindSite(ctx, archive.SiteQuery{Name: f.Against})
	if _, unclear := errors.AsType[*archive.SiteError](err); unclear {
		return live, usagef(`--against: there is no site %s; crawl it first, or see "sitewalk crawls"`, urls.Redact(f.Against))
	}
	if err == nil && key == site {
		return live, usagef("--against names the preview itself; give the two sites different keys with --site")
	}
	if err = cmp.Or(err, assessed.Site(ctx, store, key)); err != nil {
		return live, err
	}
	choice, err := crawls.Choose(ctx, key, archive.CrawlQuery{ID: id, WithText: true})
	live.Crawl = choice.Crawl
	return live, hint(err, "crawls")
}

// wireFor returns the wiring for a site that may be a preview.
func wireFor(live preview.Live, wiring sitewalk.Wiring, start string) (sitewalk.Wiring, error) {
	if live == (preview.Live{}) {
		return wiring, nil
	}
	return live.Wire(wiring, start)
}

// asLive returns the subject as it would be at the live address, and the live site's crawl there or nil.
func (on subject) asLive(ctx context.Context, live preview.Live) (subject, *archive.Crawl, error) {
	view, err := preview.Open(ctx, on.store, on.crawl, live)
	if err != nil {
		return on, nil, err
	}
	on.store, on.crawl = view.Store, view.Crawl
	return on, view.Baseline, nil
}

// prepare returns what the passes are to run on, and gives them their baseline. A preview is only audited.
func (f auditFlags) prepare(ctx context.Context, on subject, passes *service.PipelineOptions) (subject, error) {
	if !f.live.given() {
		passes.Baseline = f.baseline
		return on, on.noteAudit(ctx, f)
	}
	if on.crawl.State == storage.CrawlFailed {
		return on, fmt.Errorf("crawl %d failed, so it has no pages to audit as if live", on.crawl.ID)
	}
	published, baseline, err := on.asLive(ctx, f.liveSite)
	if err != nil {
		return on, err
	}
	passes.Passes, passes.Extra = []service.Pass{service.PassAudit}, nil
	if baseline != nil {
		passes.Baseline = baseline.ID
	}
	return published, on.noteAudit(ctx, f)
}

// liveAudit is how a crawl was last audited as a preview. That is kept in place of the result, which is no part of either
// site's history.
type liveAudit struct {
	liveFlags
	Baseline int64         `json:"baseline,omitempty"`
	Options  audit.Options `json:"options"`
}

func liveAuditKey(crawl *archive.Crawl) string { return storeio.CrawlKey("as-live", crawl.ID) }

// noteAudit records how the subject's crawl is being audited, for [subject.withAudit].
func (on subject) noteAudit(ctx context.Context, flags auditFlags) error {
	var note *liveAudit
	if flags.live.given() {
		note = &liveAudit{liveFlags: flags.live, Options: flags.options}
	}
	if against := flags.liveSite.Crawl; against != nil {
		note.Against, note.Baseline = against.Site, against.ID
	}
	err := storeio.Put(ctx, on.store, on.crawl.Site, liveAuditKey(on.crawl), on.crawl.ID, note)
	if errors.Is(err, storage.ErrReadOnly) {
		return nil
	}
	return err
}

// withAudit adds the crawl's last audit, which is made if there is none. If that took it for a preview, so does the subject.
func (on subject) withAudit(ctx context.Context) (subject, error) {
	note, err := storeio.Value[liveAudit](ctx, on.store, on.crawl.Site, liveAuditKey(on.crawl))
	if err != nil {
		return on, err
	}
	if note == nil {
		on.result, err = audit.LoadOrRun(ctx, on.store, on.crawl)
		return on, err
	}
	live, err := note.find(ctx, on.store, on.crawl.Site, note.Baseline)
	if err != nil {
		return on, fmt.Errorf(`crawl %d was audited against crawl %d of %s, and needs "sitewalk audit" again: %w`,
			on.crawl.ID, note.Baseline, note.Against, err)
	}
	on, baseline, err := on.asLive(ctx, live)
	if err != nil {
		return on, err
	}
	auditor, err := audit.New(on.store, note.Options)
	if err == nil {
		on.result, err = auditor.AuditAgainst(ctx, on.crawl, baseline)
	}
	return on, err
}
