package audittest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/crawl/hostqueue"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/references"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// checkConfig refuses a check that a test cannot run, and a rule that would pass for lack of its check.
func checkConfig(config Config) error {
	if slices.Contains(config.Crawl.Check, storage.CheckOutside) {
		return errors.New("the outside check requests other sites, and a test reaches only its handler; use sitewalk crawl --check outside")
	}
	for _, rule := range config.Rules {
		if rule.NeedsCheck != "" && !slices.Contains(config.Crawl.Check, rule.NeedsCheck) && !slices.Contains(config.Audit.Disable, rule.ID) {
			return fmt.Errorf("the rule %s needs the %s check, which Crawl.Check does not name", rule.ID, rule.NeedsCheck)
		}
	}
	return nil
}

// checkOwnAssets checks the assets on the site's own hosts. The handler would answer for any other as if that were the site.
func checkOwnAssets(
	ctx context.Context, store storage.Storage, crawl *archive.Crawl, options sitewalk.Options, wiring sitewalk.Wiring,
) (*archive.Crawl, error) {
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return nil, err
	}
	finder, err := references.New(ctx, &crawl.Crawl, site)
	if err != nil {
		return nil, err
	}
	targets, err := finder.Targets(ctx, storage.CheckAssets)
	if err != nil {
		return nil, err
	}
	own := map[string]bool{}
	for _, target := range targets {
		if finder.OnSite(target.URL) {
			own[target.URL] = true
		}
	}
	crawler, err := sitewalk.New(hostqueue.Scratch{Storage: store, Kept: store, Only: own}, options)
	if err != nil {
		return nil, err
	}
	wiring.Authorize = onlyOnSite(finder, wiring.Authorize)
	if crawl, err = crawler.With(wiring).Check(ctx, crawl.Site, crawl.ID); err != nil {
		return nil, err
	}
	if summary := crawl.Checked(storage.CheckAssets); summary.Unasked > len(targets)-len(own) {
		return nil, fmt.Errorf("the assets check stopped early (%s), and may hide a fault", summary.Stopped)
	}
	return crawl, nil
}

// onlyOnSite keeps a redirect to another host from being followed.
func onlyOnSite(finder *references.Finder, next func(context.Context, string, string) error) func(context.Context, string, string) error {
	return func(ctx context.Context, site, url string) error {
		switch {
		case !finder.OnSite(url):
			return errors.New("a test reaches only its handler")
		case next != nil:
			return next(ctx, site, url)
		}
		return nil
	}
}
