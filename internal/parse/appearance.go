package parse

import (
	"bytes"
	"regexp"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/storage"
)

// No style sheet is read. What is known of an element's looks comes from its attributes, its inline style, and the classes
// that mean the same on every site. None of it changes the page's text, which is what a crawler is served.

// inlineStyle is what a style attribute says of whether an element shows, and of the room that it takes.
type inlineStyle struct {
	hides bool
	// keepsRoom is true if the element's height is known before its content has loaded, or moves nothing else.
	keepsRoom     bool
	width, height []byte
}

func parseStyle(declarations []byte) (style inlineStyle) {
	for declaration := range bytes.SplitSeq(declarations, []byte(";")) {
		name, value, _ := bytes.Cut(declaration, []byte(":"))
		value, _, _ = bytes.Cut(value, []byte("!"))
		name, value = bytes.TrimSpace(name), bytes.TrimSpace(value)
		switch {
		case is(name, "display") && is(value, "none"), is(name, "visibility") && is(value, "hidden"):
			style.hides = true
		case is(name, "position") && (is(value, "absolute") || is(value, "fixed")), is(name, "aspect-ratio") && !is(value, "auto"):
			style.keepsRoom = true
		case (is(name, "padding-bottom") || is(name, "padding-top")) && bytes.HasSuffix(value, []byte("%")):
			style.keepsRoom = true // The older way to set an aspect ratio.
		case is(name, "object-fit"):
			style.keepsRoom = true // It fits an image to a box that has its size from elsewhere.
		case is(name, "width") && isLength(value):
			style.width = value
		case is(name, "height") && isLength(value):
			style.height = value
			style.keepsRoom = style.keepsRoom || !bytes.HasSuffix(value, []byte("%"))
		}
	}
	return style
}

// is reports whether some bytes are a keyword in any case.
func is(value []byte, keyword string) bool {
	return len(value) == len(keyword) && bytes.EqualFold(value, []byte(keyword))
}

// isLength tells a number or a calculation from a keyword such as auto.
func isLength(value []byte) bool {
	return len(value) > 0 && ('0' <= value[0] && value[0] <= '9' || value[0] == '.' || value[len(value)-1] == ')')
}

// showingClass matches the classes that show a hidden element on some screens or in some state.
var showingClass = regexp.MustCompile(`^(?:\S+:!?|d-\w+-)(?:block|flex|grid|inline|table|contents)`)

// isNamespace tells the short prefix that a library gives its classes, as in "u-hidden", from a condition such as a screen's size.
func isNamespace(prefix []byte) bool {
	const longest = 3
	switch string(prefix) {
	case "xs", "sm", "md", "lg", "xl", "xxl", "mob", "sp", "pc", "no", "not", "sr", "x", "y", "o", "of", "ov":
		return false
	}
	return len(prefix) <= longest
}

// printOnly matches the classes that show an element on paper alone.
var printOnly = regexp.MustCompile(`(?i)(?:^|\s)(?:\w-|is-)?(?:print[-_]?(?:only|show)|(?:only|show|visible)-(?:for-|on-)?print)` +
	`(?:-block|-inline)*(?:\s|$)`)

// mayHide rules out most classes in one pass: those without the start of "hidden", "none", "modal" or "print".
func mayHide(classes []byte) bool {
	var last uint32
	for _, c := range classes {
		last = last<<8&0xffffff | uint32(c)
		switch last {
		case 'h'<<16 | 'i'<<8 | 'd', 'n'<<16 | 'o'<<8 | 'n', 'm'<<16 | 'o'<<8 | 'd', 'p'<<16 | 'r'<<8 | 'i':
			return true
		}
	}
	return false
}

func classHides(classes []byte) bool {
	if !mayHide(classes) {
		return false
	}
	if bytes.Contains(classes, []byte("print")) && printOnly.Match(classes) {
		return true
	}
	hides := false
	for class := range bytes.FieldsSeq(classes) {
		switch string(class) {
		case "hidden", "hide", "d-none", "display-none", "modal", "!hidden":
			hides = true
		default:
			prefix, isHiding := bytes.CutSuffix(class, []byte("-hidden"))
			hides = hides || isHiding && isNamespace(prefix)
		}
	}
	if !hides {
		return false
	}
	for class := range bytes.FieldsSeq(classes) {
		mayShow := bytes.IndexByte(class, ':') >= 0 || bytes.HasPrefix(class, []byte("d-"))
		if mayShow && showingClass.Match(class) && !bytes.Contains(class, []byte("print")) {
			return false
		}
	}
	return true
}

// appearance is what an element's own attributes say of whether a visitor meets it.
type appearance struct {
	style inlineStyle
	// hidden keeps it from everyone, and ariaHidden from screen readers.
	hidden, ariaHidden bool
}

// readAppearance notes whether a visitor meets the element being read. A page that hides its body shows it once it has loaded.
func (p *parser) readAppearance(open *element, role string) {
	open.keepsRoom = p.looks.style.keepsRoom || open.tag == atom.Img && p.isSizedByName()
	// A name is too weak a sign to hide all that is in a layer, but enough to doubt that an h1 there names the page.
	isDialog := role == "dialog" || role == "alertdialog" || open.tag == atom.Dialog || open.tag == atom.H1 && p.isSetApart()
	p.looks.hidden = p.looks.hidden || p.looks.style.hides || isDialog || open.tag == atom.Noscript
	if (p.looks.hidden || p.looks.ariaHidden) && !p.unseen && open.tag != atom.Body {
		p.unseen = true
		open.onClose |= closeUnseen
	}
}

// addHiddenText notes the part of the page's text that an element hides.
func (p *parser) addHiddenText(content textRange) {
	if content.channel == visible && content.end > content.start && len(p.doc.Details.HiddenText) < maxListed {
		p.doc.Details.HiddenText = append(p.doc.Details.HiddenText, storage.Span{Start: content.start, End: content.end})
	}
}

// isPlaceholder reports whether the a element being read has no content and no styling, and so takes no room, and has
// an id, a slot or a rel by which a program finds it.
func (p *parser) isPlaceholder() bool {
	return (p.attrs.has("id") || p.attrs.has("slot") || p.attrs.keyword("rel") == "me") &&
		!p.attrs.has("class") && !p.attrs.has("style") && bytes.HasPrefix(p.tokens.Rest(), []byte("</a>"))
}

// isPresentational reports whether the role of the element being read takes away what its tag means.
func (p *parser) isPresentational() bool {
	role := p.attrs.trimmed("role")
	return is(role, "presentation") || is(role, "none")
}
