package preview

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// The steps in this file deal with what differs only because a site is a preview.

func (c *crawlCopy) setAside(name storage.Blanket) {
	c.record.Preview.SetAside = append(c.record.Preview.SetAside, name)
}

// settleRobots puts the live site's robots.txt, or none, in place of one that shuts search engines out or is not the preview's own.
func (c *crawlCopy) settleRobots(ctx context.Context) error {
	origin := urls.Origin(c.own.to)
	for i := range c.record.Robots { // That of a host's root does not move to a folder.
		if file := &c.record.Robots[i]; file.URL == c.own.to+"robots.txt" {
			file.URL = origin + "/robots.txt"
		}
	}
	isHomes := func(file storage.RobotsFile) bool { return urls.Origin(file.URL) == origin }
	i := slices.IndexFunc(c.record.Robots, isHomes)
	if i < 0 {
		return nil
	}
	robots, err := c.parseRobots(ctx, c.record.Robots[i])
	if err != nil {
		return err
	}
	isLocked := c.record.Robots[i].Status == http.StatusUnauthorized
	if isLocked || c.own.fromPath != c.own.toPath || !robots.Check("Googlebot", c.record.Home).Allowed {
		c.setAside(storage.BlanketRobots)
		c.record.Robots[i] = storage.RobotsFile{URL: origin + "/robots.txt"}
		if c.live != nil {
			if k := slices.IndexFunc(c.live.Robots, isHomes); k >= 0 {
				c.record.Robots[i] = c.live.Robots[k]
			}
		}
	}
	return c.obey(ctx, c.record.Robots[i])
}

func (c *crawlCopy) robotsText(ctx context.Context, file storage.RobotsFile) ([]byte, error) {
	return storeio.Fetch(ctx, storeio.Crawl{Store: c.store}, file.Body, storeio.Bytes)
}

func (c *crawlCopy) parseRobots(ctx context.Context, file storage.RobotsFile) (*sitewalk.Robots, error) {
	text, err := c.robotsText(ctx, file)
	return sitewalk.ParseRobots(text), err
}

// obey forgets what the preview's crawl read only because it was not held to the robots.txt that will be published.
func (c *crawlCopy) obey(ctx context.Context, file storage.RobotsFile) error {
	options, err := c.liveOptions()
	if err != nil || options.IgnoreRobots {
		return err
	}
	robots, err := c.parseRobots(ctx, file)
	if err != nil {
		return err
	}
	for url := range c.pages {
		if urls.Origin(url) == urls.Origin(file.URL) && !robots.Check(options.UserAgent.Name, url).Allowed {
			c.pages[url] = &storage.Page{
				URL: url, FinalURL: url, Outcome: storage.OutcomeDisallowed, Reason: storage.ReasonRobots, Detail: "robots.txt forbids it",
			}
			c.record.Hidden = withReason(c.record.Hidden, storage.ReasonRobots)
		}
	}
	return nil
}

func withReason(reasons []storage.Reason, reason storage.Reason) []storage.Reason {
	return slices.Compact(slices.Sorted(slices.Values(append(reasons, reason))))
}

// liveOptions returns those of the live crawl, or else those that the preview's would have had on the live site.
func (c *crawlCopy) liveOptions() (sitewalk.Options, error) {
	if c.live != nil {
		return storeio.Options[sitewalk.Options](&c.live.Crawl)
	}
	options, err := storeio.Options[sitewalk.Options](&c.record)
	options.Include = nil
	return options, err
}

// settleSitemaps takes the live site's sitemaps, or none, for a preview that has them switched off or names the live ones.
func (c *crawlCopy) settleSitemaps(ctx context.Context) error {
	files := c.record.Sitemaps
	isLives := func(file storage.SitemapFile) bool {
		return file.Reason == storage.ReasonOutOfScope && c.isOnSite(cmp.Or(file.FinalURL, file.URL))
	}
	isThere := func(file storage.SitemapFile) bool {
		return file.URLs > 0 || file.Status >= http.StatusInternalServerError
	}
	if len(files) == 0 || slices.ContainsFunc(files, isThere) || c.record.Preview.SetAside == nil && !slices.ContainsFunc(files, isLives) {
		return nil
	}
	c.setAside(storage.BlanketSitemap)
	c.record.Sitemaps = nil
	if c.live == nil {
		return nil
	}
	c.record.Sitemaps = c.live.Sitemaps
	for _, row := range c.livePages.Rows {
		if row.Graph.InSitemap && row.Graph.Depth == nil { // Only the sitemap could have led to it.
			c.named[row.URL] = true
		}
	}
	return c.nameLiveSitemaps(ctx)
}

// nameLiveSitemaps takes the live robots.txt for a preview's that differs only in the sitemaps that it names.
func (c *crawlCopy) nameLiveSitemaps(ctx context.Context) error {
	for i, own := range c.record.Robots {
		k := slices.IndexFunc(c.live.Robots, func(file storage.RobotsFile) bool { return file.URL == own.URL })
		if k < 0 {
			continue
		}
		ours, errOurs := c.robotsText(ctx, own)
		theirs, errTheirs := c.robotsText(ctx, c.live.Robots[k])
		if err := cmp.Or(errOurs, errTheirs); err != nil {
			return err
		}
		if slices.Equal(wordsBesideSitemaps(ours), wordsBesideSitemaps(theirs)) {
			c.record.Robots[i] = c.live.Robots[k]
		}
	}
	return nil
}

var sitemapLine = regexp.MustCompile(`(?im)^\s*sitemap\s*:.*`)

func wordsBesideSitemaps(robots []byte) []string {
	return strings.Fields(string(sitemapLine.ReplaceAll(robots, nil)))
}

// settleOptions gives the preview the live crawl's options where its own only served to reach it.
func (c *crawlCopy) settleOptions(context.Context) error {
	options, errOwn := storeio.Options[sitewalk.Options](&c.record)
	stored, errStored := storeio.Options[sitewalk.Options](&c.source.Crawl)
	live, errLive := c.liveOptions()
	if err := cmp.Or(errOwn, errStored, errLive); err != nil {
		return err
	}
	options.IgnoreRobots = live.IgnoreRobots && options.IgnoreRobots
	options.AllowPrivate = live.AllowPrivate
	coversAll := func(pattern string) bool {
		matched, _ := regexp.MatchString(pattern, c.own.from+"any") // The crawl has checked it.
		return matched
	}
	if slices.ContainsFunc(stored.Include, coversAll) {
		options.Include = live.Include
		if len(options.Include)+len(options.Exclude) == 0 && !c.record.Steered {
			c.record.Hidden = slices.DeleteFunc(c.record.Hidden, func(reason storage.Reason) bool { return reason == storage.ReasonExcluded })
		}
	}
	if c.live != nil {
		c.record.SignedIn = c.live.SignedIn
		c.record.Fingerprint = c.live.Fingerprint
		if c.record.Home == c.live.Home {
			c.record.StartURL = c.live.StartURL
			c.named[c.live.StartURL] = true
		}
	}
	var err error
	c.record.Options, err = json.Marshal(options)
	return err
}
