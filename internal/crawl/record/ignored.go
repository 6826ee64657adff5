package record

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// clean drops the ignored parameters from a URL of the site. It leaves any other as it is.
func (v *Visitor) clean(url string) string {
	if len(v.Ignored) > 0 && urls.IsWeb(url) && v.Internal(url) {
		return v.Ignored.Drop(url)
	}
	return url
}

// dropIgnored cleans every URL by which the document of the page self names a page.
func (v *Visitor) dropIgnored(self string, doc *parse.Document) {
	if len(v.Ignored) == 0 {
		return
	}
	for i := range doc.Links {
		written := doc.Links[i].URL
		doc.Links[i].URL = v.clean(written)
		if doc.Links[i].URL != written && urls.IsFile(written) { // A file may need what no page does.
			doc.NoteExact(urls.Target{URL: doc.Links[i].URL, Exact: written})
		}
	}
	for i := range doc.Details.Relations {
		doc.Details.Relations[i].URL = v.clean(doc.Details.Relations[i].URL)
	}
	for i, url := range doc.Frames {
		doc.Frames[i] = v.clean(url)
	}
	if refresh := doc.Details.Refresh; refresh != nil {
		refresh.URL = v.clean(refresh.URL)
		if refresh.URL == self { // It only reloads.
			doc.Details.Refresh = nil
			doc.Links = slices.DeleteFunc(doc.Links, func(link storage.Link) bool { return link.Kind == storage.LinkRefresh })
		}
	}
}
