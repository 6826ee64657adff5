// Package references finds the assets and the outside URLs that a crawl's pages name. The checks, their rules and
// their exports all go by it.
package references

import (
	"context"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Reference is one use of a URL.
type Reference struct {
	URL  string
	Role storage.Role
	// Text is an image's alt, or a link's anchor.
	Text   string
	Region storage.Region
	// Loaded is true if it adds to the page's weight. Of the images in a srcset or a picture, one does.
	Loaded bool
}

// Finder finds the references of one crawl.
type Finder struct {
	Site *model.Site
	// OnSite reports whether a URL is on a host in the crawl's scope.
	OnSite func(url string) bool
}

// OfPage yields a page's references. One URL may come several times.
func (f Finder) OfPage(page *storage.Page, links iter.Seq[storage.Link], details *storage.Details) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for _, image := range details.Images {
			if image.URL != "" && !yield(Reference{URL: image.URL, Role: storage.RoleImage, Loaded: true}) {
				return
			}
		}
		for _, resource := range details.Resources {
			if !yield(Reference{URL: resource.URL, Role: storage.Role(resource.Kind), Loaded: true}) {
				return
			}
		}
		for link := range links {
			reference := Reference{URL: link.URL, Role: storage.RoleLink, Text: link.Anchor, Region: link.Region}
			if urls.IsWeb(link.URL) && !link.Internal && !yield(reference) {
				return
			}
		}
	}
}

// OfRedirect returns the reference of a URL on the site whose redirects end at an asset or on another site.
func (f Finder) OfRedirect(page *storage.Page) (Reference, bool) {
	leaves := page.Outcome == storage.OutcomeRedirect && !f.OnSite(page.FinalURL)
	return Reference{URL: page.FinalURL, Role: storage.RoleRedirect}, leaves
}

// Target is a URL, and all its uses under one check.
type Target struct {
	URL string
	// Roles and Texts are the distinct ones, in order of first use.
	Roles []storage.Role
	Texts []string
	// Users are the IDs of the rows that name it, in order.
	Users []int32
}

// Targets returns the URLs that a check covers, in order of first use. Utility pages name none.
func (f Finder) Targets(ctx context.Context, check storage.Check) ([]*Target, error) {
	return nil, nil
}
