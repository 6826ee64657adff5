// Package tokens is the HTML tokenizer, kept to linear time.
package tokens

import (
	"bytes"
	"io"
	"regexp"

	"golang.org/x/net/html"
)

// longTag is the length from which a tag may have a harmful number of attributes.
const longTag = 4096

// Tokenizer is an [html.Tokenizer] that starts afresh after a long tag.
//
// That tokenizer clears a set of attribute names at every tag, at a cost that grows with
// the most that the set has ever held. A megabyte of text that strays into one tag would
// make each later tag take as long as a whole page.
type Tokenizer struct {
	*html.Tokenizer
	source io.Reader
	cdata  bool
	// worn is true from a long tag to the next fresh start, which waits while raw text,
	// such as a script's, is due.
	worn, rawDue bool
}

// New returns a tokenizer for UTF-8 text.
func New(r io.Reader) *Tokenizer { return &Tokenizer{Tokenizer: html.NewTokenizer(r), source: r} }

var startsRawText = regexp.MustCompile(`(?i)^<(?:iframe|noembed|noframes|noscript|plaintext|script|style|textarea|title|xmp)[\s/>]`)

// Next scans the next token.
func (t *Tokenizer) Next() html.TokenType {
	if t.worn && !t.rawDue {
		t.source = io.MultiReader(bytes.NewReader(t.Buffered()), t.source)
		t.Tokenizer, t.worn = html.NewTokenizer(t.source), false
		t.Tokenizer.AllowCDATA(t.cdata)
	}
	token := t.Tokenizer.Next()
	if t.worn || len(t.Raw()) >= longTag {
		isStart := token == html.StartTagToken || token == html.SelfClosingTagToken
		t.worn, t.rawDue = t.worn || isStart, isStart && startsRawText.Match(t.Raw()[:min(len(t.Raw()), 16)])
	}
	return token
}

// NextIsNotRawText has the content of the element just started read as markup.
func (t *Tokenizer) NextIsNotRawText() {
	t.rawDue = false
	t.Tokenizer.NextIsNotRawText()
}

// AllowCDATA sets whether a CDATA section is text, and not a comment.
func (t *Tokenizer) AllowCDATA(allow bool) {
	t.cdata = allow
	t.Tokenizer.AllowCDATA(allow)
}
