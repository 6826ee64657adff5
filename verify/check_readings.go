package verify

import (
	"bytes"
	"regexp"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/parse"
)

// textRun is the text between two tags.
type textRun struct {
	text       []byte
	isSupOrSub bool
}

// reading is one way to turn a page's markup into text. It returns what separates two runs, and whether the second is kept.
type reading func(before, after textRun) (separator string, keep bool)

// asShown keeps a superscript out of the number beside it: $15¹ is not $151, and $15⁹⁹ is $15.99.
func asShown(before, after textRun) (string, bool) {
	switch {
	case before.isSupOrSub == after.isSupOrSub || !adjoin(before, after, unicode.IsDigit):
		return "", true
	case after.isSupOrSub && cents.Match(after.text):
		return ".", true
	}
	return " ", true
}

// otherReadings are those that a style sheet, or the sense of a superscript, could make the right one.
var otherReadings = []reading{withElementsApart, withCents, withoutFootnotes}

func withElementsApart(before, after textRun) (string, bool) {
	if adjoin(before, after, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return " ", true
	}
	return "", true
}

func withCents(before, after textRun) (string, bool) {
	if adjoin(before, after, unicode.IsDigit) && cents.Match(after.text) {
		return ".", true
	}
	return asShown(before, after)
}

func withoutFootnotes(_, after textRun) (string, bool) { return "", !after.isSupOrSub }

var cents = regexp.MustCompile(`^\d\d\s*$`)

// adjoin reports whether one run ends, and the next starts, with a character of a class.
func adjoin(before, after textRun, is func(rune) bool) bool {
	last, _ := utf8.DecodeLastRune(before.text)
	first, _ := utf8.DecodeRune(after.text)
	return is(last) && is(first)
}

// read parses a page again, with its text rewritten in this way.
func (r reading) read(page *sitewalk.PageContent) *parse.Document {
	var rewritten bytes.Buffer
	var before textRun
	isSupOrSub := false
	tokens := html.NewTokenizer(bytes.NewReader(page.HTML))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.TextToken {
			rewritten.Write(tokens.Raw())
			name, _ := tokens.TagName()
			if tag := atom.Lookup(name); tag == atom.Sup || tag == atom.Sub {
				isSupOrSub = kind == html.StartTagToken
			}
			continue
		}
		raw := bytes.Clone(tokens.Raw()) // Text decodes it in place.
		run := textRun{bytes.Clone(tokens.Text()), isSupOrSub}
		if separator, keep := r(before, run); keep {
			rewritten.WriteString(separator)
			rewritten.Write(raw)
			before = run
		}
	}
	return parse.Read(parse.Input{
		URL: page.Page.URL, HTML: rewritten.Bytes(), Charset: page.Page.Charset,
		XHTML: page.Page.ContentType == "application/xhtml+xml", MaxLinks: -1,
	})
}
