package parse

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A base element applies even to what comes before it, so until finish every URL
// field holds the reference as written.

const maxDates = 10

type pendingLink struct {
	href   span // in parser.hrefs
	start  mark
	text   stretch
	label  string // what stands in for text
	rel    string
	region storage.Region
	kind   storage.LinkKind
}

type pendingHeading struct {
	level int
	text  stretch
	label string
}

// readElement reads what is particular to the element just opened.
func (p *parser) readElement(open *element, name []byte) {
	details := &p.page.Details
	if open.outer.foreign && open.tag != atom.A {
		if open.tag == atom.Title {
			open.duties |= closeLabel
		}
		return
	}
	switch open.tag {
	case atom.A:
		p.readAnchor(open)
	case atom.Area:
		if href, ok := p.attrs.find("href"); ok {
			p.addLink(storage.LinkArea, href, p.attrs.get("alt"))
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if list(p, "headings", &p.headings, pendingHeading{level: headingLevel(open.tag)}) {
			open.duties, open.heading, p.headingOpen = open.duties|closeHeading, len(p.headings)-1, true
		}
	case atom.Title:
		open.duties |= closeTitle
		p.checkInHead("title")
	case atom.Base:
		if p.attrs.has("href") {
			details.Bases = append(details.Bases, p.attrs.get("href"))
		}
	case atom.Meta:
		p.readMeta()
	case atom.Link:
		p.readLinkElement()
	case atom.Script:
		p.readScript(open)
	case atom.Img, atom.Image:
		p.readImage()
	case atom.Source:
		p.addResource(storage.ResourceMedia, p.attrs.get("src"))
		p.addSourceSet()
	case atom.Video, atom.Audio, atom.Track:
		p.addResource(storage.ResourceMedia, p.attrs.get("src"))
		p.addResource(storage.ResourceImage, p.attrs.get("poster"))
	case atom.Iframe:
		p.addResource(storage.ResourceFrame, p.attrs.get("src"))
	case atom.Frame:
		p.addResource(storage.ResourceFrame, p.attrs.get("src"))
		list(p, "frames", &p.page.Frames, p.attrs.get("src"))
	case atom.Object, atom.Embed:
		p.addResource(storage.ResourceObject, cmp.Or(p.attrs.get("data"), p.attrs.get("src")))
	case atom.Time:
		if date := p.attrs.get("datetime"); date != "" && len(details.Dates) < maxDates {
			details.Dates = append(details.Dates, textutil.Truncate(date, maxAnchor))
		}
	case atom.Form:
		if list(p, "forms", &details.Forms, storage.Form{Action: p.attrs.get("action"), Method: cmp.Or(p.attrs.keyword("method"), "get")}) {
			p.form = len(details.Forms)
		}
	case atom.Input:
		if p.form > 0 && p.attrs.keyword("type") == "password" {
			details.Forms[p.form-1].Password = true
		}
	default:
		if string(name) == "app-root" {
			open.duties, open.mount = open.duties|closeMount, "app-root"
		}
	}
}

func (p *parser) readAnchor(open *element) {
	if name, ok := p.attrs.find("name"); ok {
		p.addID(name)
	}
	href, hasHref := p.attrs.find("href")
	if !hasHref && open.outer.foreign {
		href, hasHref = p.attrs.find("xlink:href")
	}
	kind := storage.LinkAnchor
	written := bytes.TrimSpace(href)
	isScript := len(written) >= 11 && bytes.EqualFold(written[:11], []byte("javascript:"))
	if isScript || !hasHref || string(written) == "#" {
		// Beside an href of "#", a handler counts only if it plainly goes somewhere.
		if onclick, ok := p.attrs.find("onclick"); ok && (isScript || !hasHref || bytes.Contains(onclick, []byte("location"))) {
			href, isScript = onclick, true
		}
	}
	if isScript {
		kind = storage.LinkScript
	} else if !hasHref {
		return
	}
	if p.addLink(kind, href, cmp.Or(p.attrs.get("aria-label"), p.attrs.get("title"))) {
		p.endLink() // In SVG one can be inside another.
		p.link = len(p.links) - 1
		p.links[p.link].start = open.start
		open.duties |= closeLink
	}
}

func (p *parser) addLink(kind storage.LinkKind, href []byte, label string) bool {
	if len(p.links) == p.MaxLinks {
		p.page.LinksOmitted++
		return false
	}
	start := len(p.hrefs)
	p.hrefs = append(p.hrefs, href...)
	p.links = append(p.links, pendingLink{
		href: span{start, len(p.hrefs)}, label: label, rel: p.attrs.keyword("rel"), region: p.region, kind: kind,
	})
	return true
}

func (p *parser) endLink() {
	if p.link >= 0 {
		link := &p.links[p.link]
		link.text, p.link = p.text.since(link.start), -1
	}
}

// label offers a picture's description to the link and heading around it, for
// use if they have no text.
func (p *parser) label(text string) {
	if text == "" {
		return
	}
	if p.link >= 0 {
		p.links[p.link].label = text
	}
	if n := len(p.headings); n > 0 && p.headingOpen {
		p.headings[n-1].label = text
	}
}

func (p *parser) readImage() {
	image := storage.Image{URL: p.attrs.get("src"), Sized: p.attrs.has("width") && p.attrs.has("height")}
	if p.attrs.has("alt") {
		image.Alt = new(textutil.Truncate(collapse(p.attrs.get("alt")), maxAnchor))
		p.label(*image.Alt)
	}
	if isPixel := p.noscript && (p.attrs.get("width") == "1" || p.attrs.get("width") == "0"); isPixel || p.head != inBody {
		p.addResource(storage.ResourceImage, image.URL) // A tracking pixel, not a picture on the page.
		return
	}
	if p.page.Images++; image.Alt == nil {
		p.page.ImagesWithoutAlt++
	}
	list(p, "images", &p.page.Details.Images, image)
	p.addSourceSet()
}

// addSourceSet adds the URLs of a srcset. Each ends at white space, not at a comma.
func (p *parser) addSourceSet() {
	for set := collapse(p.attrs.get("srcset")); set != ""; {
		var url string
		url, set, _ = strings.Cut(strings.TrimLeft(set, ", "), " ")
		if !strings.HasSuffix(url, ",") {
			_, set, _ = strings.Cut(set, ",")
		}
		p.addResource(storage.ResourceImage, strings.TrimRight(url, ","))
	}
}

func (p *parser) addResource(kind storage.ResourceKind, url string) {
	if url != "" {
		list(p, "resources", &p.page.Details.Resources, storage.Resource{Kind: kind, URL: url})
	}
}

func (p *parser) readScript(open *element) {
	switch kind, _, _ := strings.Cut(p.attrs.keyword("type"), ";"); {
	case strings.TrimSpace(kind) == "application/ld+json":
		open.duties |= readJSONLD
	case kind == "" || kind == "module" || strings.HasSuffix(kind, "script"):
		p.page.Details.Scripts++
		p.addResource(storage.ResourceScript, p.attrs.get("src"))
	}
}
