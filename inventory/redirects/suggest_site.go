package redirects

import (
	"context"
	"fmt"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/inventory/internal/successor"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// newSite is the crawl in which targets are sought. Its methods take and give URLs as they will be once it is published.
type newSite struct {
	*snapshot.Snapshot
	// root is the folder that was crawled, and liveRoot where that is published.
	root, liveRoot string
	home           string
	// hiddenPreview is true for a preview that is noindex as a whole.
	hiddenPreview bool
	// pages are by address. queried has the address of each path that has a page under some query.
	pages   map[string]*model.Row
	queried map[string]bool
	// files are by name.
	files map[string][]*model.Row
}

func openNewSite(ctx context.Context, store storage.Storage, crawl *archive.Crawl, asLive string) (*newSite, error) {
	if crawl.State != storage.CrawlFinished {
		return nil, fmt.Errorf("crawl %d of %s is %s, so its pages are %w", crawl.ID, crawl.Site, crawl.State, storage.ErrNotFound)
	}
	s, err := openSnapshot(ctx, store, &crawl.Crawl)
	if err != nil {
		return nil, err
	}
	if s.Report.Standing == storage.StandingSuspect {
		return nil, fmt.Errorf("crawl %d is not taken for the site, as %s; accept it if the site is so now", crawl.ID, s.Report.Reason)
	}
	n := &newSite{Snapshot: s, root: rootOf(s), liveRoot: rootOf(s), pages: map[string]*model.Row{}, queried: map[string]bool{}}
	if asLive != "" {
		typed, err := urls.ParseTyped(asLive)
		if err != nil {
			return nil, fmt.Errorf("%w live URL: %w", sitewalk.ErrInvalid, err)
		}
		n.liveRoot = urls.Origin(typed.URL) + strings.TrimSuffix(urls.Path(typed.URL), "/") + "/"
		home := s.Landing(crawl.Home)
		n.hiddenPreview = home != nil && home.NotIndexable == storage.ReasonNoindex
	}
	n.home = n.live(crawl.Home)
	n.files = lists.GroupBy(model.Filter(s.Rows, isFile), fileName)
	for _, page := range model.Filter(s.Pages, func(page *model.Row) bool { return !saysNotFound(page) }) {
		address := addressOf(n.live(page.URL))
		if !n.canBeTarget(n.pages[address]) {
			n.pages[address] = page
		}
		if path, _, hasQuery := strings.Cut(address, "?"); hasQuery {
			n.queried[path] = true
		}
	}
	return n, nil
}

// openSnapshot reads a crawl afresh, so that its model is freed with the snapshot. One that has only lost pages is believed.
func openSnapshot(ctx context.Context, store storage.Storage, record *storage.Crawl) (*snapshot.Snapshot, error) {
	crawl, err := archive.New(store).Crawl(ctx, record.Site, record.ID)
	if err != nil {
		return nil, err
	}
	s, err := snapshot.New(ctx, store, crawl)
	if err == nil && s.Report.Standing == storage.StandingSuspect && onlyLostPages(s) {
		s.Report.Assessment = storage.Assessment{Standing: storage.StandingSound, Narrow: s.Report.Narrow}
	}
	return s, err
}

// onlyLostPages reports whether a suspect crawl has a site's real pages, only fewer, as a migration often leaves.
// One of a notice, a sign-in form or a lone homepage has not.
func onlyLostPages(s *snapshot.Snapshot) bool {
	standIns := len(model.Filter(s.Pages, func(page *model.Row) bool { return s.Report.IsStandIn(page.URL) }))
	return !assess.IsSignedOut(&s.Crawl.Crawl) && len(s.Pages)-standIns >= max(2, standIns)
}

// rootOf returns the folder in which a crawl started, on the host to which that led.
func rootOf(s *snapshot.Snapshot) string {
	start := s.Crawl.StartURL
	if s.Crawl.Home == "" {
		return urls.Folder(start)
	}
	if urls.Path(s.Crawl.Home) == urls.Path(start)+"/" {
		return urls.Folder(s.Crawl.Home)
	}
	return urls.Origin(s.Crawl.Home) + urls.Path(urls.Folder(start))
}

func saysNotFound(page *model.Row) bool { return pagekind.NotFoundIn(page.Page, "") != "" }

// isMasked reports whether a URL has a placeholder for a credential, and so is not what a visitor asks for.
func isMasked(url string) bool { return secret.Set{}.StillMasked(url) }

// live returns where a crawled URL is published.
func (n *newSite) live(url string) string {
	if rest, ok := strings.CutPrefix(url, n.root); ok {
		return n.liveRoot + rest
	}
	return url
}

func (n *newSite) has(url string) bool { return n.pages[addressOf(url)] != nil }

func (n *newSite) isTarget(url string) bool { return n.canBeTarget(n.pages[addressOf(url)]) }

// isHome reports whether a URL has the homepage, or a copy of it.
func (n *newSite) isHome(url string) bool {
	page := n.pages[addressOf(url)]
	return page != nil && showsHomepage(n.Snapshot, page)
}

func showsHomepage(s *snapshot.Snapshot, page *model.Row) bool {
	return s.IsHome(page) || page.WordCount >= pagekind.ShellWords && !s.Minimal && s.IsHome(s.Original(page))
}

func (n *newSite) canBeTarget(page *model.Row) bool {
	if !n.Shows(page) || isMasked(page.URL) {
		return false
	}
	// A preview's canonicals often name the live site already.
	isCanonical := page.Canonical == "" || n.live(page.Canonical) == n.live(page.URL)
	setAside := page.NotIndexable == storage.ReasonCanonicalized || n.hiddenPreview && page.NotIndexable == storage.ReasonNoindex
	return page.Indexable || isCanonical && setAside
}

// readTargets profiles the pages that may be proposed. oldest has the age of the oldest crawl with a page at each address.
func (n *newSite) readTargets(ctx context.Context, oldest map[string]int) ([]*successor.Page, error) {
	rows := model.Filter(n.Content, func(page *model.Row) bool {
		return n.pages[addressOf(n.live(page.URL))] == page && n.canBeTarget(page) && !showsHomepage(n.Snapshot, page)
	})
	profiles, err := successor.Read(ctx, n.Snapshot, rows, n.root)
	var targets []*successor.Page
	for _, page := range profiles {
		page.URL = n.live(page.URL)
		page.Oldest = oldest[addressOf(page.URL)]
		if !page.Hollow {
			targets = append(targets, page)
		}
	}
	return targets, err
}
