package sitewalk

import (
	"context"
	"errors"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/session"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// errSignedOut ends the reading of pages. What was turned away stays in the queue, and so is recorded as skipped.
var errSignedOut = errors.New("signed out")

// watchSession gives a crawl that signs in its watch.
func (r *run) watchSession() {
	if !r.secrets.HasSession() {
		return
	}
	r.session = r.newWatch(&r.walker.Pass, func(from, url string) bool {
		return r.frontier.allows(Candidate{URL: url, From: from, Depth: 1}, nil)
	})
}

// newWatch returns a watch that follows only the redirects which the scope and allows permit. pass may be nil.
func (c *siteClient) newWatch(pass *walk.Pass, allows func(from, url string) bool) *session.Watch {
	return session.NewWatch(func(ctx context.Context, witness string) (_ []*record.Record, err error) {
		defer pool.Recover(&err)
		walker := c.newWalker() // It remembers no answer, and asks for no 304.
		walker.Visitor.Analyzers = nil
		if pass != nil {
			walker.Pass = *pass
		}
		return walker.Walk(ctx, witness, c.cookies, func(url string) *fetch.Failure {
			failure := c.scope.admit(url)
			if failure == nil && !allows(witness, url) {
				return skippedByFollow()
			}
			return failure
		})
	})
}

// recall takes note of a page that was stored before the crawl was interrupted.
func (r *run) recall(page *storage.Page) {
	r.remember(page)
	if r.session != nil {
		r.session.Restore(page)
	}
}

// checkStartSession returns errSignedOut if the start URL gives a login form. Any other refusal is left to fail the crawl.
func (r *run) checkStartSession(url string, records []*record.Record) error {
	if r.session == nil {
		return nil
	}
	if !session.TurnsAway(records) {
		r.session.Note(records)
		return nil
	}
	r.journal.RecordUnread(storage.ReasonSignedOut)
	if records[len(records)-1].Page.Outcome != storage.OutcomeOK {
		return nil
	}
	r.frontier.skip(url, fetch.Failf(storage.ReasonSignedOut, "it leads to a login form"))
	return errSignedOut
}

// checkSession returns errSignedOut if a result is that of a visitor who is signed out.
func (r *run) checkSession(ctx context.Context, result visited) error {
	if r.session == nil {
		return nil
	}
	return signedOutIf(r.session.EndedAt(ctx, result.records))
}

// reviewSession returns errSignedOut if a crawl that has run out of URLs has done so for want of a session.
func (r *run) reviewSession(ctx context.Context) error {
	crawl := &r.journal.Crawl
	if r.session == nil || crawl.Home == "" {
		return nil
	}
	isWithheld := func(file storage.SitemapFile) bool { return file.Reason != "" && !fetch.MeansGone(file.Status) }
	if i := slices.IndexFunc(crawl.Sitemaps, isWithheld); i >= 0 {
		r.session.Doubt(crawl.Sitemaps[i].URL)
	}
	if err := signedOutIf(r.session.Ended(ctx)); err != nil {
		return err
	}
	earlier, err := storeio.Newest(ctx, r.store, r.site, func(other *storage.Crawl) bool {
		return other.Fingerprint == crawl.Fingerprint && assess.IsSound(other)
	})
	if err != nil {
		return err
	}
	if earlier == nil {
		earlier = new(storage.Crawl)
	}
	contents := storeio.Crawl{Store: r.store, Site: r.site, ID: earlier.ID}
	return signedOutIf(r.session.NeverBegan(earlier.Counts.OK, func(url string) (bool, error) {
		page, err := contents.Page(ctx, url)
		return page != nil && page.Outcome == storage.OutcomeOK, err
	}))
}

func signedOutIf(ended bool, err error) error {
	if ended {
		return errSignedOut
	}
	return err
}
