// Package references finds the assets and the outside URLs that a crawl's pages name. The checks, their rules and
// their exports all go by it.
package references

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Reference is one use of a URL.
type Reference struct {
	// URL is normalised. Exact is what a browser asks for, if normalising took parameters out of that.
	URL, Exact string
	Role       storage.Role
	// Text is an image's alt, or a link's anchor.
	Text   string
	Region storage.Region
	// Loaded is true if it adds to the page's weight. Of the images in a srcset or a picture, one does.
	Loaded bool
	// InSitemap is true for an hreflang that a sitemap gives the page.
	InSitemap bool
}

// Finder finds the references of one crawl. It is safe for concurrent use.
//
// The crawl's Exclude patterns leave references out, on any host. Its Include patterns only choose pages.
type Finder struct {
	Site  *model.Site
	scope urls.Scope
	// assetHosts are those from which pages load anything, and pageFolders the patterns of [storage.Probe] that are pages.
	assetHosts, pageFolders map[string]bool
	// translations are the hreflang targets on other sites that sitemaps give, by page.
	translations map[string][]string
}

// New returns the finder for a crawl and its model. It reads every page's details once, so keep it.
func New(ctx context.Context, crawl *storage.Crawl, site *model.Site) (*Finder, error) {
	f := &Finder{
		Site: site, scope: storeio.Scope(crawl),
		assetHosts: map[string]bool{}, pageFolders: map[string]bool{}, translations: map[string][]string{},
	}
	for _, probe := range crawl.Probes {
		f.pageFolders[probe.Pattern] = probe.Pages
	}
	if err := f.readAssetHosts(ctx); err != nil {
		return nil, err
	}
	if err := f.readTranslations(ctx, crawl.Sitemaps); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Finder) readAssetHosts(ctx context.Context) error {
	for page, err := range f.Site.Read(ctx, f.Site.ContentPages(), model.Details) {
		if err != nil {
			return err
		}
		for reference := range f.embedded(page.Page, &page.Details) {
			if host := urls.Host(reference.URL); reference.Role != storage.RoleFrame && !f.assetHosts[host] {
				f.assetHosts[strings.Clone(host)] = true
			}
		}
	}
	return nil
}

func (f *Finder) readTranslations(ctx context.Context, sitemaps []storage.SitemapFile) error {
	for _, file := range sitemaps {
		if file.Translated == 0 {
			continue
		}
		entries, err := model.Fetch(ctx, f.Site, file.Entries, codec.ReadSitemap)
		if err != nil {
			return err
		}
		for entry := range entries.All() {
			for _, translation := range entry.Translations {
				if f.isOutside(translation.URL) && f.Site.Row(entry.URL).OK() {
					f.translations[entry.URL] = append(f.translations[entry.URL], translation.URL)
				}
			}
		}
	}
	return nil
}

// OnSite reports whether a web URL is on a host in the crawl's scope.
func (f *Finder) OnSite(url string) bool { return f.scope.HasHost(url) }

func (f *Finder) isOutside(url string) bool { return urls.IsWeb(url) && !f.OnSite(url) }

// OfPage yields a page's references. One URL may come several times.
func (f *Finder) OfPage(page *storage.Page, links iter.Seq[storage.Link], details *storage.Details) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for _, references := range [...]iter.Seq[Reference]{
			f.embedded(page, details), shareImages(page, details), f.linked(page, links, details), f.related(page, details),
		} {
			for reference := range references {
				if reference.Exact == "" {
					reference.Exact = details.Exact[reference.URL]
				}
				if f.covers(reference.URL) && !yield(reference) {
					return
				}
			}
		}
	}
}

// OfRedirect returns the reference of a URL on the site whose redirects end at a file or on another site.
func (f *Finder) OfRedirect(page *storage.Page) (Reference, bool) {
	if page.Outcome != storage.OutcomeRedirect {
		return Reference{}, false
	}
	role, ok := f.roleOfTarget(page.FinalURL, storage.RoleRedirect)
	return Reference{URL: page.FinalURL, Role: role}, ok && f.covers(page.FinalURL)
}

func (f *Finder) covers(url string) bool {
	return !urls.IsCut(url) && !isService(url) && !isTemplate(url) && !f.scope.MatchesExclude(url) && !f.Site.Row(url).LeftOut()
}

// Target is a URL, and all its uses under one check.
type Target struct {
	// Exact is the first [Reference.Exact] that it has.
	URL, Exact string
	// Roles and Texts are the distinct ones, in order of first use. There are at most [MaxTexts] texts.
	Roles []storage.Role
	Texts []string
	// Users are the IDs of the rows that name it, in order.
	Users []int32
}

// MaxTexts bounds [Target.Texts], as a stock picture can have another alt on every page.
const MaxTexts = 20

// Targets returns the URLs that a check covers, in order of first use. Utility URLs name none.
func (f *Finder) Targets(ctx context.Context, check storage.Check) ([]*Target, error) {
	var targets []*Target
	byURL := map[string]*Target{}
	add := func(user *model.Row, reference Reference) {
		if reference.Role.Check() != check {
			return
		}
		target := byURL[reference.URL]
		if target == nil {
			target = &Target{URL: strings.Clone(reference.URL)} // Or it would keep its page's blob in memory.
			byURL[target.URL] = target
			targets = append(targets, target)
		}
		target.add(int32(user.ID), reference)
	}
	users := model.Filter(f.Site.Rows, func(row *model.Row) bool {
		return !row.Utility() && (row.OK() || row.Outcome == storage.OutcomeRedirect)
	})
	for user, err := range f.Site.Read(ctx, users, model.Links|model.Details) {
		if err != nil {
			return nil, err
		}
		if user.OK() {
			for reference := range f.OfPage(user.Page, slices.Values(user.Links), &user.Details) {
				add(user.Row, reference)
			}
		} else if reference, ok := f.OfRedirect(user.Page); ok {
			add(user.Row, reference)
		}
	}
	return targets, nil
}

func (t *Target) add(user int32, reference Reference) {
	if t.Exact == "" {
		t.Exact = strings.Clone(reference.Exact)
	}
	if !slices.Contains(t.Roles, reference.Role) {
		t.Roles = append(t.Roles, reference.Role)
	}
	if reference.Text != "" && len(t.Texts) < MaxTexts && !slices.Contains(t.Texts, reference.Text) {
		t.Texts = append(t.Texts, strings.Clone(reference.Text))
	}
	if len(t.Users) == 0 || t.Users[len(t.Users)-1] != user {
		t.Users = append(t.Users, user)
	}
}
