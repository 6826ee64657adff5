package parse

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// identified is an element with an id, by which aria-labelledby can make its text the name of another.
type identified struct {
	id    string
	text  textRange
	label string // stands in for text
}

// identify keeps the text of the element being read, whose id is the last of the page's.
func (p *parser) identify(open *element) {
	open.identified = len(p.identified)
	open.onClose |= closeIdentified
	label := p.ariaLabelOr("alt")
	p.identified = append(p.identified, identified{id: p.ids[len(p.ids)-1], label: label})
}

// ariaLabelOr returns the aria-label of the element being read, or else another of its attributes.
func (p *parser) ariaLabelOr(attribute string) string {
	label := p.attrs.trimmed("aria-label")
	if len(label) == 0 {
		label = p.attrs.trimmed(attribute)
	}
	return p.keep(label)
}

// keep returns a value as a string. A page has hundreds of short ones, so they share their memory.
func (p *parser) keep(value []byte) string {
	const chunk = 512
	if len(value) == 0 {
		return ""
	}
	if p.kept.Cap()-p.kept.Len() < len(value) {
		p.kept.Reset()
		p.kept.Grow(max(chunk, len(value)))
	}
	p.kept.Write(value)
	return p.kept.String()[p.kept.Len()-len(value):]
}

// label offers a picture's description to the link and heading around it, in case they have no text.
func (p *parser) label(text string) {
	if text == "" {
		return
	}
	if p.link >= 0 {
		p.references[p.link].label = text
	}
	if n := len(p.headings); n > 0 && p.headingOpen {
		p.headings[n-1].label = text
	}
}

// offerName gives the name of the element being read to the link and heading around it, if they have no label yet.
func (p *parser) offerName() {
	if p.link < 0 && !p.headingOpen {
		return
	}
	name := p.ariaLabelOr("title")
	if p.link >= 0 {
		link := &p.references[p.link]
		link.label = cmp.Or(link.label, name)
		if link.labelledBy == (span{}) {
			link.labelledBy = p.addIDs("aria-labelledby")
		}
	}
	if n := len(p.headings); n > 0 && p.headingOpen {
		p.headings[n-1].label = cmp.Or(p.headings[n-1].label, name)
	}
}

// addIDs keeps an attribute that lists ids, and returns zero if there is none.
func (p *parser) addIDs(attribute string) span {
	if ids := p.attrs.trimmed(attribute); len(ids) > 0 {
		return p.addHref(ids)
	}
	return span{}
}

// nameOf returns what a link is called where it has no text. The elements that name it may have come after it.
func (r *resolver) nameOf(link *reference) string {
	if link.labelledBy == (span{}) {
		return link.label
	}
	if r.byID == nil {
		r.byID = make(map[string]*identified, len(r.identified))
		for i := range slices.Backward(r.identified) { // The first with an id has it.
			r.byID[r.identified[i].id] = &r.identified[i]
		}
	}
	name := ""
	for id := range strings.FieldsSeq(r.doc.hrefs[link.labelledBy.start:link.labelledBy.end]) {
		if element := r.byID[id]; element != nil && len(name) < maxAnchor {
			name += " " + r.doc.texts.of(element.text, textutil.Truncate(element.label, maxAnchor), maxAnchor)
		}
	}
	return cmp.Or(strings.TrimSpace(name), link.label)
}

// isControl reports whether the markup of the a element being read says that a script takes its clicks, or that nothing does.
func (p *parser) isControl() bool {
	if p.isDisabled() {
		return true
	}
	for _, attr := range p.attrs {
		switch name := attr.Name; string(name) {
		case "onclick", "aria-controls", "aria-expanded", "aria-haspopup":
			return true
		case "role":
			if is(attr.Value, "button") || is(attr.Value, "tab") {
				return true
			}
		case "class":
			if bytes.HasPrefix(attr.Value, []byte("js-")) || bytes.Contains(attr.Value, []byte(" js-")) || namesLayer(attr.Value) {
				return true
			}
		default:
			if bytes.HasPrefix(name, []byte("data-")) && opensWidget(name) {
				return true
			}
		}
	}
	return false
}

// isDisabled reports whether the a element being read, or the entry of a menu that it is in, is marked as out of use.
func (p *parser) isDisabled() bool {
	for i := max(len(p.stack)-2, 0); i < len(p.stack); i++ {
		open := &p.stack[i]
		names := p.names[open.names.start:open.names.end]
		if open.tag != atom.A && open.tag != atom.Li || !bytes.Contains(names, []byte("disabled")) {
			continue
		}
		for name := range bytes.FieldsSeq(names) {
			if string(name) == "disabled" || bytes.HasSuffix(name, []byte("-disabled")) {
				return true
			}
		}
	}
	return is(p.attrs.trimmed("aria-disabled"), "true")
}

// opensWidget reports whether a data attribute's name is like those by which libraries bind a click.
func opensWidget(name []byte) bool {
	for word := range bytes.SplitSeq(name, []byte("-")) {
		switch string(word) {
		case "toggle", "dismiss", "modal", "popup", "open", "close", "tab", "lightbox", "command":
			return true
		}
	}
	return false
}
