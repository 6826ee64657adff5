package parse

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// nowhere stands in for a URL that is not known, so that relative links still count as links when the main content is told.
const nowhere = "https://nowhere.invalid/"

// Alone lays out a body in any charset that came without a header. The URL is normalised, or empty for the one that
// the page states. If it states none, whatever has a relative address is taken out of the layout.
func Alone(url string, body []byte) (*layout.Page, *storage.Details) {
	decoded := Decode(body, "")
	read := func(url string) (*layout.Page, *storage.Details) {
		doc := Read(Input{URL: url, HTML: decoded.HTML, Charset: decoded.Charset, MaxLinks: -1})
		defer doc.Release()
		return doc.Layout(), &doc.Details
	}
	if url != "" {
		return read(url)
	}
	page, details := read(nowhere)
	if stated := statedURL(details); stated != "" {
		return read(stated)
	}
	dropRelative(page)
	return page, details
}

func leadsNowhere(url string) bool { return urls.IsWeb(url) && urls.Host(url) == urls.Host(nowhere) }

// statedURL returns a page's canonical URL or else its base, if that is absolute.
func statedURL(details *storage.Details) string {
	for _, relation := range details.Relations {
		if relation.Rel == "canonical" && urls.IsWeb(relation.URL) && !leadsNowhere(relation.URL) {
			return relation.URL
		}
	}
	if len(details.Bases) == 0 {
		return ""
	}
	if base := urls.NewBase(nowhere).ResolveWeb(details.Bases[0]); !leadsNowhere(base) {
		return base
	}
	return ""
}

func dropRelative(page *layout.Page) {
	page.URL = ""
	page.Links = slices.DeleteFunc(page.Links, func(link storage.Link) bool { return leadsNowhere(link.URL) })
	page.Images = slices.DeleteFunc(page.Images, func(image layout.Image) bool { return leadsNowhere(image.URL) })
	for i := range page.Images {
		if leadsNowhere(page.Images[i].Link) {
			page.Images[i].Link = ""
		}
	}
}
