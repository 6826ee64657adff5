// Package preview shows the stored crawl of a staging site as if it had been made at the live address, so that it can be
// audited, and compared with a crawl of the live site. It makes no request, and changes neither site's crawls or audits.
package preview

import (
	"context"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Live says where a preview is to be published. It needs at least one of its fields.
type Live struct {
	// URL is what the preview's start URL will be. Default: the start URL of Crawl.
	URL string
	// Crawl is the live site's crawl to compare with. Default: none.
	Crawl *archive.Crawl
}

// View is a preview at its live address.
type View struct {
	// Store has the two crawls, under the preview's site key, and the waivers of both sites. Give it to audit.New,
	// inventory.New and report.Write. What they write to it stays in memory.
	Store storage.Storage
	// Crawl is the preview. Its [storage.Crawl.Preview] says what was set aside.
	Crawl *archive.Crawl
	// Baseline is the live site's crawl, or nil.
	Baseline *archive.Crawl
}

// Open returns the view of a finished crawl. The error for a wrong [Live] matches [sitewalk.ErrInvalid].
func Open(ctx context.Context, store storage.Storage, crawl *archive.Crawl, live Live) (*View, error) {
	if err := checkCrawls(crawl, live.Crawl); err != nil {
		return nil, err
	}
	target, err := live.target(&crawl.Crawl)
	if err != nil {
		return nil, err
	}
	staged, err := newCopy(ctx, store, crawl, target)
	if err != nil {
		return nil, err
	}
	view := &View{Store: staged.store}
	if live.Crawl != nil {
		liveTarget := target
		if live.URL == "" {
			liveTarget = baseOf(&live.Crawl.Crawl)
		}
		if view.Baseline, err = staged.addBaseline(ctx, live.Crawl, liveTarget); err != nil {
			return nil, fmt.Errorf("crawl %d of %s: %w", live.Crawl.ID, live.Crawl.Site, err)
		}
	}
	if view.Crawl, err = staged.publish(ctx); err != nil {
		return nil, fmt.Errorf("showing crawl %d of %s at %s: %w", crawl.ID, crawl.Site, target, err)
	}
	return view, nil
}

func checkCrawls(crawl, live *archive.Crawl) error {
	if crawl == nil {
		return fmt.Errorf("%w preview: it is nil", sitewalk.ErrInvalid)
	}
	for _, one := range []*archive.Crawl{crawl, live} {
		if one != nil && one.State != storage.CrawlFinished {
			return fmt.Errorf("%w crawl %d of %s: it is %s, not finished", sitewalk.ErrInvalid, one.ID, one.Site, one.State)
		}
	}
	if live != nil && live.Site == crawl.Site && live.ID == crawl.ID {
		return fmt.Errorf("%w live crawl: it is the preview itself", sitewalk.ErrInvalid)
	}
	return nil
}

// addBaseline puts the live site's crawl in the view. It is moved as the preview is, so that a mention of the preview's
// address which both sites have is no difference.
func (c *crawlCopy) addBaseline(ctx context.Context, crawl *archive.Crawl, target string) (*archive.Crawl, error) {
	crawl, err := assessed.Crawl(ctx, c.store.real, crawl)
	if err != nil {
		return nil, err
	}
	live := &crawlCopy{store: c.store, source: crawl, own: newMove(baseOf(&crawl.Crawl), target)}
	if live.own.from != live.own.to {
		c.store.moves = append(c.store.moves, live.own)
	}
	c.store.sites = append(c.store.sites, crawl.Site)
	if err := live.read(ctx); err != nil {
		return nil, err
	}
	gaps, err := assess.LoadGaps(ctx, c.store.real, &crawl.Crawl)
	if err != nil {
		return nil, err
	}
	c.store.moves.walk(&gaps)
	baseline, err := live.write(ctx, &gaps)
	if err != nil {
		return nil, err
	}
	c.live = baseline
	c.against = crawl.Site
	c.livePages, err = model.Of(ctx, baseline)
	return baseline, err
}

// publish puts the preview in the view, and assesses it against the baseline.
func (c *crawlCopy) publish(ctx context.Context) (*archive.Crawl, error) {
	if err := c.findBlanket(ctx); err != nil {
		return nil, err
	}
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	c.record.Preview = &storage.Preview{Crawl: c.source.ID, URL: c.own.from, LiveURL: c.own.to, Against: c.against}
	c.record.Preview.SetAside = c.blanket.names()
	for _, step := range []func(context.Context) error{c.settleRobots, c.settleSitemaps, c.settleOptions, c.settleUnread} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if c.live != nil {
		c.record.ID = max(c.record.ID, c.live.ID+1)
	}
	if c.live != nil || assess.IsSound(&c.record) {
		c.record.Assessment = storage.Assessment{}
	}
	if err := c.store.copySettings(ctx); err != nil {
		return nil, err
	}
	crawl, err := c.write(ctx, &assess.Gaps{})
	if err != nil || !c.source.Assessment.Accepted {
		return crawl, err
	}
	return sitewalk.Accept(ctx, c.store, crawl.Site, crawl.ID)
}
