package sitewalk

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/model/references"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Check runs [Options.Check] on a finished crawl, and returns the crawl with its [storage.Crawl.Checks]. It waits for any
// running crawl of the site, and [Cancel] stops it. Audit the crawl again for the findings.
//
// A check that was interrupted goes on from there, and one that was stopped goes on with a new budget. One that has a
// result for every URL starts again. The crawl's other check is kept. The scope is the crawl's, and the pace the crawler's.
//
// The error matches [ErrInvalid] if there is no check to run, or if the crawl is a site read or has not finished. The assets of
// a crawl that signed in need its credentials again. With an error, the crawl is returned too if its check had begun.
func (c *Crawler) Check(ctx context.Context, site string, id int64) (*archive.Crawl, error) {
	if len(c.options.Check) == 0 {
		return nil, invalidOption("Check", "it names no check to run")
	}
	stored, err := storeio.Get(ctx, c.store, site, id)
	if err != nil {
		return nil, err
	}
	client, err := c.openStored(ctx, &stored)
	if err != nil {
		return nil, err
	}
	defer client.close()
	var checked *model.Site
	err = journal.Amend(journal.RefuseDeadlock(ctx, site), c.store, site, id, never, func(j *journal.Journal) (err error) {
		if j.Crawl.State != storage.CrawlFinished {
			return fmt.Errorf("%w crawl to check: crawl %d of %s is %s, not finished", ErrInvalid, id, site, j.Crawl.State)
		}
		checked, err = client.checkStored(j, c.options.Check)
		return err
	})
	if checked == nil {
		return nil, err
	}
	crawl, readErr := archive.New(c.store).Crawl(context.WithoutCancel(ctx), site, id)
	if readErr != nil {
		return nil, cmp.Or(err, readErr)
	}
	model.Attach(crawl, checked)
	return crawl, err
}

// openStored returns a client for the checks of a stored crawl.
func (c *Crawler) openStored(ctx context.Context, crawl *storage.Crawl) (*siteClient, error) {
	if storeio.IsMinimal(crawl) {
		return nil, fmt.Errorf("%w crawl to check: crawl %d of %s is a site read or has Keep %q, so it kept no assets or outside links",
			ErrInvalid, crawl.ID, crawl.Site, KeepMinimal)
	}
	asked, err := storeio.Options[Options](crawl)
	if err != nil {
		return nil, err
	}
	options, scoped := *c.options, *c
	options.Scope, options.Hosts = asked.Scope, asked.Hosts
	options.Proxy = cmp.Or(options.Proxy, asked.Proxy)
	options.URLs = nil
	scoped.options = &options
	// The query may have placeholders, which would be taken for tokens.
	client, err := scoped.newSiteClient(ctx, crawl.Site, urls.Typed{URL: urls.Origin(crawl.StartURL) + urls.Path(crawl.StartURL)})
	if err == nil && crawl.SignedIn && !client.secrets.SignsIn() && slices.Contains(options.Check, storage.CheckAssets) {
		client.close()
		return nil, fmt.Errorf("%w crawl to check: crawl %d of %s signed in, and without its credentials its assets may look broken",
			ErrInvalid, crawl.ID, crawl.Site)
	}
	return client, err
}

// checkShared runs the checks that another caller's crawl lacks. It returns the crawl's model, if it had to load that.
func (c *siteClient) checkShared(ctx context.Context, id int64) (site *model.Site, err error) {
	var lacking []storage.Check
	settled := func(crawl *storage.Crawl) bool {
		lacking = slices.DeleteFunc(slices.Clone(c.options.Check), func(check storage.Check) bool {
			summary := crawl.Checked(check)
			return summary != nil && !summary.FinishedAt.IsZero()
		})
		return len(lacking) == 0 || crawl.State != storage.CrawlFinished || assess.WasCutShort(crawl)
	}
	err = journal.Amend(ctx, c.store, c.site, id, settled, func(j *journal.Journal) (err error) {
		site, err = c.checkStored(j, lacking)
		return err
	})
	return site, err
}

// checkStored runs checks on the journal's finished crawl, and returns its model once that is loaded, also with an error.
func (c *siteClient) checkStored(j *journal.Journal, checks []storage.Check) (*model.Site, error) {
	if !storeio.IsChecking(&j.Crawl) { // Any request to cancel has been met.
		if err := j.ForgetCancel(); err != nil {
			return nil, err
		}
	}
	site, err := model.Load(j.Context(), j.Contents())
	if err != nil {
		return nil, err
	}
	return site, c.check(j, site, checks, storeio.IsChecking(&j.Crawl))
}

// check is the stage that requests the assets and outside links of the journal's crawl.
func (c *siteClient) check(j *journal.Journal, site *model.Site, checks []storage.Check, resumed bool) error {
	if len(checks) == 0 {
		return nil
	}
	finder, err := references.New(j.Context(), &j.Crawl, site)
	if err != nil {
		return err
	}
	o := c.options
	stage := &check.Stage{
		Journal: j, Finder: finder, Checks: checks, MaxInFlight: o.MaxInFlight, MaxPerHost: o.MaxPerHost,
		Budget:   storeio.CheckCost{URLs: orUnlimited(o.MaxChecks, math.MaxInt), Time: orUnlimited(o.MaxCheckTime, math.MaxInt64)},
		CacheFor: orUnlimited(o.CheckAgainAfter, math.MaxInt64),
		History:  storeio.CheckHistory{Store: c.store, Site: c.site, SignedIn: c.secrets.SignsIn()},
	}
	if o.Refetch {
		stage.CacheFor = 0
	}
	if scratch, ok := c.store.(hostqueue.Scratch); ok && scratch.Only != nil {
		stage.Only = scratch.Only
		stage.History.Store = scratch.Kept
	}
	stage.Connect = func(ctx context.Context, landmarks []string) (check.Client, error) {
		return c.newCheckClient(ctx, site, landmarks)
	}
	stage.Report = func(summaries []storage.CheckSummary) {
		progress := Progress{Site: c.site, Phase: PhaseChecking, Crawl: j.Crawl.ID, Resumed: resumed, Counts: j.Crawl.Counts}
		for _, summary := range summaries {
			progress.Remaining += summary.Unasked
			if summary.Check == storage.CheckAssets {
				progress.Assets = summary
			} else {
				progress.Outside = summary
			}
		}
		c.wiring.Progress(progress)
	}
	return stage.Run()
}

func orUnlimited[T ~int | ~int64](limit, most T) T {
	if limit == NoLimit {
		return most
	}
	return limit
}
