package references

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// spareReading is the first [storage.Page.Reading] that tells which of a page's resources are spare.
const spareReading = 4

// embedded yields what a page shows or runs.
func (f *Finder) embedded(page *storage.Page, details *storage.Details) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for i := range details.Images {
			image := &details.Images[i]
			reference := Reference{Role: storage.RoleImage, Region: image.Region}
			if image.Alt != nil {
				reference.Text = *image.Alt
			}
			for _, url := range [...]string{image.URL, image.LazyURL} {
				reference.URL = url
				reference.Loaded = !image.Unloaded && !image.Replaced && url == cmp.Or(image.LazyURL, image.URL)
				if url != "" && url != page.URL && !f.isBeacon(url, image) && !yield(reference) {
					return
				}
			}
		}
		for _, resource := range details.Resources {
			role, ok := f.roleOfResource(resource)
			reference := Reference{URL: resource.URL, Role: role, Text: resource.Alt, Region: resource.Region}
			reference.Loaded = isLoaded(page, resource)
			if ok && resource.URL != page.URL && !yield(reference) {
				return
			}
		}
	}
}

func (f *Finder) roleOfResource(resource storage.Resource) (storage.Role, bool) {
	switch {
	case resource.Hidden, resource.Kind == storage.ResourceImage && isCounter(resource.URL):
		return "", false
	case resource.Icon:
		return storage.RoleIcon, true
	case resource.Kind != storage.ResourceFrame:
		return storage.Role(resource.Kind), true
	case f.OnSite(resource.URL):
		return storage.RoleObject, f.isUnreadOrNoPage(resource.URL)
	}
	return storage.RoleFrame, true
}

func isLoaded(page *storage.Page, resource storage.Resource) bool {
	switch resource.Kind {
	case storage.ResourceScript, storage.ResourceStylesheet, storage.ResourceFont:
		return !resource.Spare
	case storage.ResourceImage:
		return !resource.Spare && page.Reading >= spareReading
	default:
		return false
	}
}

// isBeacon reports whether an address of an image is there to count a visit, which a request for it would do.
func (f *Finder) isBeacon(url string, image *storage.Image) bool {
	isPlainFile := urls.IsAsset(url) && !strings.Contains(url, "?")
	switch {
	case isCounter(url):
		return true
	case !image.Hidden || isPlainFile && f.OnSite(url):
		return false
	case image.Pixel && image.LazyURL == "":
		return true
	}
	isPicture := urls.IsAsset(url) && !strings.EqualFold(path.Ext(urls.Path(url)), ".gif")
	return !isPicture && (image.Alt == nil || *image.Alt == "" || image.Unloaded && image.Region == "")
}

// counterName matches the GIFs that count visits, whatever size their markup gives them.
var counterName = regexp.MustCompile(`(?i)//(?:pixel|beacon|ping|stats)\.|/(?:pixel|beacon|collector)/|` +
	`/(?:\w|_*utm|\w*(?:blank|pixel|beacon))\.gif\?`)

func isCounter(url string) bool {
	return strings.HasSuffix(urls.Path(url), ".gif") && counterName.MatchString(url)
}

// shareImages yields the pictures that a page offers to social networks.
func shareImages(page *storage.Page, details *storage.Details) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for _, tag := range details.Meta {
			switch tag.Name {
			case "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src":
				if !strings.ContainsAny(tag.Content, "./") {
					continue
				}
				target := resolve(page, details, tag.Content)
				if target.Web && !yield(Reference{URL: target.URL, Exact: target.Exact, Role: storage.RoleShareImage}) {
					return
				}
			}
		}
	}
}

// resolve resolves what a page has written. The result is zero if that is no URL.
func resolve(page *storage.Page, details *storage.Details, href string) urls.Target {
	base := urls.NewBase(page.URL)
	if len(details.Bases) > 0 {
		base = urls.NewBase(cmp.Or(base.ResolveWeb(details.Bases[0]), page.URL))
	}
	target, _ := base.Resolve(href)
	return target
}

// isService reports whether a URL is one of Cloudflare's endpoints, other than those that serve the site's own pictures and videos.
func isService(url string) bool {
	if !urls.IsEndpoint(url) {
		return false
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(urls.Path(url), "/cdn-cgi/"), "/")
	return name != "image" && name != "imagedelivery" && name != "media"
}

// placeholder matches the likes of {width}, {{url}}, ${id} and <%= src %> in a normalised URL, but neither JSON nor a GUID in braces.
var placeholder = regexp.MustCompile(`(?i)(?:\{|%7B)(?:\{|%7B|[a-z_.][\w.:]*(?:\}|%7D))|\$(?:\{|%7B)|%3C%(?:25)?(?:=|%3D|%20|-)`)

// isTemplate reports whether a URL has a part that a script is to fill in.
func isTemplate(url string) bool {
	return strings.ContainsAny(url, "{%") && placeholder.MatchString(url)
}
