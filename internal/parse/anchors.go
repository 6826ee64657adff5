package parse

import (
	"bytes"
	"net/url"
	"regexp"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func (s blockShape) hasAnchor() bool { return s.kind == layout.Heading || s.kind == layout.Term }

func (p *parser) addID(id []byte) {
	if len(id) == 0 {
		return
	}
	p.ids = append(p.ids, p.keep(id))
	if p.channel == visible && !p.foreign && len(id) <= maxAnchor {
		p.offerAnchor(p.ids[len(p.ids)-1])
	}
}

// offerAnchor gives a heading or a term the first id in it, or else the last that came after the text before it.
func (p *parser) offerAnchor(id string) {
	switch {
	case !p.shape.hasAnchor():
		p.anchor = id
	case p.hasOwnAnchor:
	case p.blockOpen:
		if block := &p.blocks[len(p.blocks)-1]; block.anchor == "" {
			block.anchor = id
		}
	default:
		p.anchor = id
		p.hasOwnAnchor = true
	}
}

// PermalinkMarks are what a link to a heading's own place has for its text, with the marks of zero width.
const PermalinkMarks = "¶§#🔗⚓\u200b\ufe0e\ufe0f"

// unseenClass matches the classes that keep text for screen readers.
const unseenClass = `(?:sr-only|visually-?hidden|screen-reader-text)`

var (
	isUnseen = regexp.MustCompile(`(?:^|\s)` + unseenClass + `(?:\s|$)`).Match
	// endOfLink matches what is left of a link that has no more text to see.
	endOfLink = regexp.MustCompile(`(?i)^(?:\s|</[a-z]+>|<span [^<>]*` + unseenClass + `[^<>]*>[^<]*</span>){0,20}?</a\s*>`)
)

// labelsPermalink reports whether the span being read is what screen readers say for a link within the page.
func (p *parser) labelsPermalink() bool {
	if p.link < 0 {
		return false
	}
	href := p.references[p.link].href
	return href.end > href.start+1 && p.hrefs[href.start] == '#' && isUnseen(p.attrs.trimmed("class"))
}

// readPermalink takes some text that is all of a permalink, such as "¶", and reports whether it was one.
func (p *parser) readPermalink(text []byte) bool {
	const longest = 8
	mark := bytes.TrimSpace(text)
	if len(mark) == 0 || len(mark) > longest || mark[0] < utf8.RuneSelf && mark[0] != '#' || len(bytes.Trim(mark, PermalinkMarks)) > 0 {
		return false
	}
	link := &p.references[p.link]
	hasText := len(bytes.TrimSpace(p.text[link.text.channel][link.text.start:])) > 0
	if hasText || p.inCode() || p.styled[layout.InlineCode] || !endOfLink.Match(p.tokens.Rest()) {
		return false
	}
	before, fragment, hasFragment := bytes.Cut(p.hrefs[link.href.start:link.href.end], []byte("#"))
	if !hasFragment {
		return false
	}
	link.label = string(mark)
	id, err := url.PathUnescape(string(fragment))
	if err == nil && id != "" && len(before) == 0 && len(id) <= maxAnchor && p.blockOpen && p.channel == visible {
		p.blocks[len(p.blocks)-1].anchor = textutil.Storable(id)
	}
	return true
}
