package parse

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/storage"
)

// landmark is the best candidate so far for the page's main content.
type landmark struct {
	span
	rank int // 0 none, 1 article, 2 main
	open bool
}

// readCommonAttributes reads those that any element may have.
func (p *parser) readCommonAttributes(open *element) {
	var id []byte
	role, structured, named, hasBackground := "", false, false, false
	p.looks = appearance{}
	open.names.start = len(p.names)
	for i := range p.attrs {
		attr := &p.attrs[i]
		p.addName(attr)
		switch string(attr.Name) {
		case "id":
			id = attr.Value
			if isMountID(attr.Value) {
				open.mount = string(attr.Value)
				open.onClose |= closeMount
			}
		case "hidden":
			if p.attrs.keyword("role") == "tabpanel" { // A click on its tab shows it.
				p.doc.Reworded = true
			} else if !bytes.EqualFold(attr.Value, []byte("until-found")) {
				p.channel = hidden
				p.looks.hidden = true
			}
		case "class":
			p.looks.hidden = p.looks.hidden || classHides(attr.Value)
		case "style":
			p.looks.style = parseStyle(attr.Value)
			hasBackground = hasBackground || bytes.IndexByte(attr.Value, '(') >= 0
		case "aria-hidden":
			p.looks.ariaHidden = is(attr.Value, "true")
		case "aria-label", "aria-labelledby", "title":
			named = true
		case "role":
			role, _, _ = strings.Cut(p.attrs.keyword("role"), " ")
		case "itemscope", "itemprop", "typeof", "property":
			structured = true
		default:
			hasBackground = hasBackground || namesBackground(attr.Name)
		}
	}
	open.names.end = len(p.names)
	if p.channel == visible && !open.outer.foreign {
		p.readMarkup(open, role)
	} else if p.channel == visible {
		p.readFormula(open)
	}
	p.readAppearance(open, role)
	if named && open.tag != atom.A {
		p.offerName()
	}
	if role == "heading" && headingLevel(open.tag) == 0 {
		p.addRoleHeading()
	}
	if len(id) > 0 {
		p.addID(id)
		p.identify(open)
	}
	open.text = textRange{span{start: len(p.text[p.channel])}, p.channel}
	p.enterLandmark(open, role)
	if hasBackground {
		p.readBackgrounds()
	}
	if structured {
		p.readItem(open)
	}
}

// isMountID reports whether an id is one that JavaScript frameworks render into.
func isMountID(id []byte) bool {
	switch string(id) {
	case "root", "app", "__next", "__nuxt", "___gatsby", "svelte", "q-app", "react-root":
		return true
	}
	return false
}

func (p *parser) enterLandmark(open *element, role string) {
	tag, rank := open.tag, 0
	pageLevel := !p.section && p.region == ""
	switch {
	case role == "navigation" || role == "" && tag == atom.Nav:
		p.region = storage.RegionNav
		if p.channel == visible {
			open.onClose |= closeMenu
			p.menuDepth++
		}
	case role == "main" || role == "" && tag == atom.Main:
		p.region, rank = storage.RegionMain, 2
	case role == "complementary" || role == "" && tag == atom.Aside:
		p.region = storage.RegionAside
	case role == "banner" || role == "" && tag == atom.Header && pageLevel:
		p.region = storage.RegionHeader
	case role == "contentinfo" || role == "" && tag == atom.Footer && pageLevel:
		p.region = storage.RegionFooter
	case role == "article" || tag == atom.Article:
		p.section, rank = true, 1
	case tag == atom.Section:
		p.section = true
	}
	if rank > p.main.rank && p.channel == visible {
		p.main = landmark{rank: rank, open: true, span: open.text.span}
		open.onClose |= closeMain
	}
}
