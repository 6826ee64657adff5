package parse

import (
	"bytes"
	"cmp"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const maxDates = 10

type pendingHeading struct {
	level int
	text  textRange
	label string
}

func (p *parser) readElement(open *element, name []byte) {
	details := &p.doc.Details
	if open.outer.foreign && open.tag != atom.A {
		if open.tag == atom.Title {
			open.onClose |= closeLabel
		}
		if open.tag == atom.Image || string(name) == "use" {
			p.readDrawingPart()
		}
		return
	}
	switch open.tag {
	case atom.A:
		p.readAnchor(open)
	case atom.Area:
		if href, ok := p.attrs.find("href"); ok {
			p.addLink(storage.LinkArea, "href", href, p.attrs.get("alt"))
		}
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if p.reserve(headingList) {
			open.onClose |= closeHeading
			open.heading = len(p.headings)
			p.headings = append(p.headings, pendingHeading{level: headingLevel(open.tag), label: p.attrs.get("aria-label")})
			p.headingOpen = true
			if p.unseen || p.isPresentational() {
				details.HiddenHeadings = append(details.HiddenHeadings, open.heading)
			}
		}
	case atom.Title:
		open.onClose |= closeTitle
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
		p.readImage(open)
	case atom.Source:
		p.readSource()
	case atom.Video, atom.Audio, atom.Track:
		p.readPlayer()
	case atom.Iframe:
		p.readInlineFrame()
	case atom.Frame:
		p.addResource(storage.ResourceFrame, "src")
		p.addReference(reference{list: frameList, attribute: "src"}, p.attrs.trimmed("src"))
	case atom.Object, atom.Embed:
		if len(p.attrs.trimmed("data")) > 0 {
			p.addResource(storage.ResourceObject, "data")
		} else {
			p.addResource(storage.ResourceObject, "src")
		}
	case atom.Time:
		if date := p.attrs.get("datetime"); date != "" && len(details.Dates) < maxDates {
			details.Dates = append(details.Dates, textutil.Truncate(date, maxAnchor))
		}
	case atom.Form:
		form := reference{list: formList, attribute: "action", kind: cmp.Or(p.attrs.keyword("method"), "get")}
		if p.addReference(form, p.attrs.trimmed("action")) {
			p.form = len(p.references)
		}
	case atom.Input:
		if is(p.attrs.trimmed("type"), "image") {
			p.addResource(storage.ResourceImage, "src")
		}
		if p.form > 0 && p.attrs.keyword("type") == "password" {
			p.references[p.form-1].password = true
		}
	default:
		if string(name) == "app-root" {
			open.mount = "app-root"
			open.onClose |= closeMount
		}
	}
}

// addRoleHeading notes an element that is a heading only by its role. Without a level, it has the second.
func (p *parser) addRoleHeading() {
	const deepest = 6
	heading := storage.RoleHeading{Level: 2, After: len(p.headings)}
	if p.attrs.has("aria-level") {
		heading.Level = p.attrs.number("aria-level", 1, deepest)
	}
	if len(p.doc.Details.RoleHeadings) < maxListed {
		p.doc.Details.RoleHeadings = append(p.doc.Details.RoleHeadings, heading)
	}
}

func (p *parser) readAnchor(open *element) {
	if name, ok := p.attrs.find("name"); ok {
		p.addID(name)
	}
	attribute := "href"
	if open.outer.foreign && !p.attrs.has(attribute) {
		attribute = "xlink:href"
	}
	href, hasHref := p.attrs.find(attribute)
	kind := storage.LinkAnchor
	written := bytes.TrimSpace(href)
	isScript := len(written) >= 11 && bytes.EqualFold(written[:11], []byte("javascript:"))
	p.target = xxhash.Sum64(href)
	if isScript || !hasHref || string(written) == "#" {
		p.target += uint64(len(p.tokens.Rest())) // Only a script knows where it leads.
		// Beside an href of "#", a handler counts only if it plainly goes somewhere.
		onclick, ok := p.attrs.find("onclick")
		if ok && (isScript || !hasHref || bytes.Contains(onclick, []byte("location"))) {
			attribute, href = "onclick", onclick
			isScript = true
		}
	}
	if isScript {
		kind = storage.LinkScript
	} else if !hasHref {
		return
	}
	if p.addLink(kind, attribute, href, p.ariaLabelOr("title")) {
		p.endLink() // In SVG one can be inside another.
		p.link = len(p.references) - 1
		p.references[p.link].text = p.text.toEnd(open.text)
		p.references[p.link].labelledBy = p.addIDs("aria-labelledby")
		open.onClose |= closeLink
		if p.blockOpen && p.channel == visible && p.references[p.link].rel == "alternate" && p.attrs.has("hreflang") {
			p.blocks[len(p.blocks)-1].offersTranslation = true
		}
	}
}

func (p *parser) addLink(kind storage.LinkKind, attribute string, href []byte, label string) bool {
	link := reference{list: linkList, kind: string(kind), attribute: attribute, label: label, rel: p.attrs.keyword("rel")}
	link.hidden = p.unseen || p.isPlaceholder()
	link.control = bytes.IndexByte(href, '#') >= 0 && p.isControl()
	return p.addReference(link, href)
}

func (p *parser) endLink() {
	if p.link >= 0 {
		text := &p.references[p.link].text
		text.end = len(p.text[text.channel])
		p.link = -1
	}
}
