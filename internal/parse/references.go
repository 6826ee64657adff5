package parse

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A short reference grows when it is resolved against a long URL, and nested headings share
// their text. So maxListed bounds each such list of Details, and maxURLBytes the URLs of a
// page's links and, once more, those of its Details.
const (
	maxListed   = 10_000
	maxURLBytes = 16 << 20
)

// list is one of a document's lists of bounded length.
type list uint8

const (
	linkList list = iota
	refreshList
	relationList
	imageList
	resourceList
	formList
	frameList
	headingList
	listCount
)

// listNames are those of [storage.Details.Truncated].
var listNames = [listCount]string{
	relationList: "relations", imageList: "images", resourceList: "resources",
	formList: "forms", frameList: "frames", headingList: "headings",
}

// reserve counts one more entry of a list, and reports whether it is within the limit.
func (p *parser) reserve(l list) bool {
	switch {
	case l == linkList && p.lengths[l] == p.MaxLinks:
		p.doc.LinksOmitted++
	case l != linkList && p.lengths[l] == maxListed:
		addOnce(&p.doc.Details.Truncated, listNames[l])
	default:
		p.lengths[l]++
		return true
	}
	return false
}

func addOnce(names *[]string, name string) {
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
}

// reference is a URL that a page names. The stored links, images, resources, relations and forms are all made from these.
// A base element applies even to what comes before it, so none is resolved until the page has been read.
type reference struct {
	list    list
	element atom.Atom // 0 in a header
	// These are for an image, a relation and a form.
	hasAlt, needsNoAlt, sized, qualified, password bool
	// These are as in a [storage.Link], a [storage.Image] and a [storage.Resource]. An image that is spare is Replaced.
	hidden, control, unloaded, pixel, icon, spare bool

	attribute string
	href      span // in buffers.hrefs
	// lazy is an image's other address, and labelledBy has the ids that name a link. Both are in buffers.hrefs too.
	lazy, labelledBy span
	url              string
	source           storage.Source
	region           storage.Region
	text             textRange
	label            string // stands in for text
	rel              string
	// kind is a link's or resource's kind, a relation's hreflang or a form's method.
	kind string
}

// addReference adds one for the element being read, or for a header. It reports whether its list took it.
func (p *parser) addReference(ref reference, href []byte) bool {
	if !p.reserve(ref.list) {
		return false
	}
	p.references = extend(p.references, ref)
	added := &p.references[len(p.references)-1]
	added.href = p.addHref(href)
	added.source = p.source()
	added.region = p.region
	if len(p.stack) > 0 {
		added.element = p.stack[len(p.stack)-1].tag
	}
	return true
}

func (p *parser) addHref(href []byte) span {
	p.hrefs = append(p.hrefs, href...)
	return span{len(p.hrefs) - len(href), len(p.hrefs)}
}

func (p *parser) listed(l list) iter.Seq2[*reference, string] {
	return func(yield func(*reference, string) bool) {
		for i, left := 0, p.lengths[l]; left > 0; i++ {
			if ref := &p.references[i]; ref.list == l {
				left--
				if !yield(ref, p.doc.hrefs[ref.href.start:ref.href.end]) {
					return
				}
			}
		}
	}
}

// References returns the URLs that the page names, in order.
func (d *Document) References() (all []storage.Reference) {
	if d.buffers == nil {
		return nil
	}
	for _, ref := range d.buffers.references {
		if ref.list == frameList && ref.element == atom.Frame {
			continue // It is a resource too.
		}
		all = append(all, storage.Reference{
			URL: ref.url, Href: urls.Redact(d.hrefs[ref.href.start:ref.href.end]), Element: ref.element.String(), Attribute: ref.attribute,
			Rel: ref.rel, Anchor: d.texts.of(ref.text, ref.label, maxAnchor), Text: d.texts.span(ref.text),
			Region: ref.region, Source: ref.source,
		})
	}
	return all
}

type resolver struct {
	*parser
	// own is the page's URL, for its headers, and base is that or its base element's.
	own, base *urls.Base
	used      int                    // of maxURLBytes
	byID      map[string]*identified // nil until a link needs it
}

func (p *parser) newResolver() resolver {
	r := resolver{parser: p, own: urls.NewBase(p.URL), base: urls.NewBase(p.URL)}
	if bases := p.doc.Details.Bases; len(bases) > 0 {
		// One that is too long to crawl would be copied into every link.
		if url := r.own.ResolveWeb(bases[0]); url != "" && !urls.TooLong(url) {
			r.base = urls.NewBase(url)
		}
	}
	r.base.Charset = legacyCharset(p.Charset)
	r.base.Remember(p.recent)
	return r
}

func (r *resolver) baseOf(ref *reference) *urls.Base {
	if ref.source == storage.SourceHeader {
		return r.own
	}
	return r.base
}

func (r *resolver) makeLinks() {
	doc, used := r.doc, 0
	doc.Links = take(&doc.room().links, r.lengths[linkList]+r.lengths[refreshList])
	for ref, href := range r.listed(linkList) {
		if used > maxURLBytes && r.MaxLinks >= 0 {
			doc.LinksOmitted++
			continue
		}
		link := storage.Link{Rel: ref.rel, Region: ref.region, Kind: storage.LinkKind(ref.kind)}
		link.Hidden, link.Control = ref.hidden, ref.control
		ref.label = r.nameOf(ref)
		link.Anchor = doc.texts.of(ref.text, ref.label, maxAnchor)
		link.Described = len(ref.label) > len(link.Anchor) && textutil.IsStockPhrase(link.Anchor) && !textutil.IsStockPhrase(ref.label)
		link.Text = doc.texts.span(ref.text)
		if link.Kind == storage.LinkScript {
			link.Href = textutil.Truncate(collapse(urls.Redact(href)), maxAnchor)
		} else {
			target, err := r.base.Resolve(href)
			link.URL, link.Fragment = target.URL, target.Fragment
			if !target.Web {
				link.URL = textutil.Truncate(link.URL, maxValue) // A data: URL can be a whole file.
			}
			if err != nil || target.Exact != "" {
				link.Href = textutil.Truncate(urls.Redact(href), maxValue)
			}
		}
		ref.url = link.URL
		used += len(link.URL)
		doc.Links = append(doc.Links, link)
	}
	for ref, href := range r.listed(refreshList) {
		ref.url = r.baseOf(ref).ResolveWeb(href)
		if ref.url != "" && ref.url != r.URL {
			doc.Details.Refresh = &storage.Refresh{URL: ref.url, Seconds: r.refreshSeconds, Source: ref.source}
			doc.Links = append(doc.Links, storage.Link{URL: ref.url, Kind: storage.LinkRefresh})
		}
	}
}

// resolve sets and returns the URL of a reference for Details. It is empty unless it is a web URL.
func (r *resolver) resolve(ref *reference, href string) string {
	switch {
	case href == "" || strings.HasPrefix(href, "data:"): // An empty one would resolve to the page itself.
	case r.used > maxURLBytes:
		addOnce(&r.doc.Details.Truncated, "urls")
	default:
		if target, err := r.baseOf(ref).Resolve(href); err == nil && target.Web {
			ref.url = target.URL
			r.used += len(target.URL) + len(target.Exact)
			if ref.list != formList && ref.list != frameList {
				r.doc.NoteExact(target)
			}
		}
	}
	return ref.url
}

// NoteExact keeps what a browser would ask for in place of a normalised URL, if that differs.
func (d *Document) NoteExact(target urls.Target) {
	if target.Exact == "" || d.Details.Exact[target.URL] != "" {
		return
	}
	if d.Details.Exact == nil {
		d.Details.Exact = map[string]string{}
	}
	d.Details.Exact[target.URL] = target.Exact
}

func (r *resolver) makeDetails() {
	details := &r.doc.Details
	for ref, href := range r.listed(relationList) {
		details.Relations = append(details.Relations, storage.Relation{
			Rel: ref.rel, Href: urls.Redact(href), URL: r.resolve(ref, href),
			Hreflang: ref.kind, Qualified: ref.qualified, Source: ref.source,
		})
	}
	details.Images = slices.Grow(details.Images, r.lengths[imageList])
	for ref, href := range r.listed(imageList) {
		image := storage.Image{NeedsNoAlt: ref.needsNoAlt, Sized: ref.sized, Hidden: ref.hidden, Unloaded: ref.unloaded}
		image.Replaced, image.Pixel, image.Region = ref.spare, ref.pixel, ref.region
		image.URL = r.resolve(ref, href)
		image.LazyURL = r.resolve(&reference{}, r.doc.hrefs[ref.lazy.start:ref.lazy.end])
		if ref.hasAlt {
			image.Alt = new(ref.label)
		}
		details.Images = append(details.Images, image)
	}
	for ref, href := range r.listed(resourceList) {
		if r.resolve(ref, href) != "" && !ref.unloaded {
			if details.Resources == nil {
				details.Resources = make([]storage.Resource, 0, r.lengths[resourceList])
			}
			details.Resources = append(details.Resources, storage.Resource{
				Kind: storage.ResourceKind(ref.kind), URL: ref.url,
				Icon: ref.icon, Alt: ref.label, Region: ref.region, Spare: ref.spare, Hidden: ref.hidden,
			})
		}
	}
	for ref, href := range r.listed(formList) {
		action := cmp.Or(r.resolve(ref, href), href, r.URL)
		details.Forms = append(details.Forms, storage.Form{Action: action, Method: ref.kind, Password: ref.password})
	}
	for ref, href := range r.listed(frameList) {
		if r.resolve(ref, href) != "" {
			r.doc.Frames = append(r.doc.Frames, ref.url)
		}
	}
}
