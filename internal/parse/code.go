package parse

import (
	"bytes"
	"regexp"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/classify"
)

func isPreformatted(tag atom.Atom) bool {
	return tag == atom.Pre || tag == atom.Listing || tag == atom.Xmp || tag == atom.Plaintext
}

// addCode appends preformatted text. White space waits until more follows it, so that none ends a block.
func (p *parser) addCode(text []byte) {
	for i := 0; i < len(text); i++ {
		b := text[i]
		switch {
		case b == 0xc2 && i+1 < len(text) && text[i+1] == 0xad: // A soft hyphen.
			i++
		case b == 0xc2 && i+1 < len(text) && text[i+1] == 0xa0: // A no-break space.
			i++
			p.space = append(p.space, ' ')
		case b == '\r' && (i+1 == len(text) || text[i+1] != '\n'), b == '\n':
			p.endLine()
		case b == ' ' || b == '\t':
			p.space = append(p.space, b)
		case b > ' ':
			if len(p.space) > 0 || !p.blockOpen {
				p.flushSpace()
			}
			p.text[visible] = append(p.text[visible], b)
		}
	}
}

// flushSpace writes the white space that waits, less the blank lines at the start of a block.
func (p *parser) flushSpace() {
	space := p.space
	if !p.blockOpen {
		space = space[bytes.LastIndexByte(space, '\n')+1:]
		p.openBlock()
	}
	p.text[visible] = append(p.text[visible], space...)
	p.space, p.lineEnded = p.space[:0], false
}

// separateCode starts a line where an element inside preformatted text does, as some highlighters give one to each line.
func (p *parser) separateCode(tag atom.Atom, traits traits) {
	if traits&block != 0 || tag == atom.Tr {
		p.startLine()
	}
}

// startLine ends the line of code, unless it has been ended.
func (p *parser) startLine() {
	if !p.lineEnded {
		p.space = p.space[:0]
		p.endLine()
	}
}

func (p *parser) endLine() {
	p.space = append(p.space, '\n')
	p.lineEnded = true
}

// readCodeMarkup notes what highlighters mean by an element inside code.
func (p *parser) readCodeMarkup(tag atom.Atom) {
	switch tag {
	case atom.Br:
		p.endLine()
	case atom.Button: // It offers to copy the code.
		p.leaveOut()
	case atom.Span, atom.A:
		if classes := p.attrs.trimmed("class"); isLineNumber(classes) {
			p.leaveOut()
		} else if isLine(classes) {
			p.startLine()
		}
	}
}

// isLineNumber reports whether the classes of an element in code are those that highlighters give to a line's number.
func isLineNumber(classes []byte) bool {
	for class := range bytes.FieldsSeq(classes) {
		switch string(class) {
		case "lineno", "linenos", "linenumber", "line-number", "ln", "lnt", "source-line-no":
			return true
		}
	}
	return false
}

// isLine reports whether they are those of a whole line. Only the first counts, since "comment line" is a token's.
func isLine(classes []byte) bool {
	first, _, _ := bytes.Cut(classes, []byte(" "))
	return string(first) == "line" || string(first) == "code-line" || string(first) == "token-line"
}

var keepsLines = regexp.MustCompile(`white-space:\s*pre\s*(;|$)`)

// isStyledAsCode reports whether a style attribute does what a pre element would, as in code pasted from an editor.
func isStyledAsCode(style []byte) bool {
	return bytes.Contains(style, []byte("monospace")) && keepsLines.Match(style)
}

// languageOf returns the language that a block of code has by the classes of its first element, or of those around that.
func languageOf(boxes []classify.Box, box classify.BoxID) string {
	const wrappers = 2 // Sphinx and Jekyll name it on the second element around the pre.
	left := wrappers + 1
	inside := true
	for ; box != 0 && left > 0; box = boxes[box].Parent {
		for name := range strings.FieldsSeq(strings.Replace(boxes[box].Names, "brush: ", "lang-", 1)) {
			isToken := inside && boxes[box].Tag == atom.Span // Its class, such as "highlight-keyword", names no language.
			if language := languageIn(name); language != "" && !isToken {
				return language
			}
		}
		inside = inside && !isPreformatted(boxes[box].Tag)
		if !inside {
			left--
		}
	}
	return ""
}

func languageIn(class string) string {
	const longest = 20
	for _, prefix := range [...]string{"language-", "lang-", "highlight-source-", "mw-highlight-lang-", "highlight-"} {
		name, found := strings.CutPrefix(class, prefix)
		name = strings.ToLower(strings.TrimSuffix(name, ";"))
		if !found || len(name) > longest || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789+#-") != "" {
			continue
		}
		switch name {
		case "default", "none", "plain", "plaintext", "text", "txt", "line", "lines", "wrap", "wrapper", "container":
			return ""
		}
		return name
	}
	return ""
}
