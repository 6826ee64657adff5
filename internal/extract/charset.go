package extract

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding/htmlindex"
)

// Decoded is a page in UTF-8.
type Decoded struct {
	HTML    []byte
	Charset string
	// Declared is false if the charset was guessed.
	Declared bool
}

// Decode converts a body to valid UTF-8, copying it only if it has to. As in a
// browser, a byte order mark outranks the Content-Type, and that a meta tag.
func Decode(body []byte, contentType string) Decoded {
	name, body := cutByteOrderMark(body)
	if name == "" {
		name = charsetIn(contentType)
	}
	if name == "" {
		// A page that could be read this far as ASCII is not the UTF-16 it claims.
		if name = declaredCharset(body); strings.HasPrefix(name, "utf-16") {
			name = "utf-8"
		}
	}
	decoded := Decoded{HTML: body, Charset: name, Declared: name != ""}
	if (name == "" || name == "utf-8") && utf8.Valid(body) {
		decoded.Charset = "utf-8"
		return decoded
	}
	if name == "" {
		decoded.Charset = "windows-1252"
	}
	// The name is a known one, and decoders replace what they cannot read.
	encoding, _ := htmlindex.Get(decoded.Charset)
	decoded.HTML, _ = encoding.NewDecoder().Bytes(body)
	return decoded
}

func cutByteOrderMark(body []byte) (charset string, rest []byte) {
	for _, mark := range [...]struct{ bytes, charset string }{{"\xef\xbb\xbf", "utf-8"}, {"\xff\xfe", "utf-16le"}, {"\xfe\xff", "utf-16be"}} {
		if rest, ok := bytes.CutPrefix(body, []byte(mark.bytes)); ok {
			return mark.charset, rest
		}
	}
	return "", body
}

var charsetParameter = regexp.MustCompile(`(?i)(?:charset|encoding)\s*=\s*["']?\s*([\w.:-]+)`)

// charsetIn returns the known charset that a Content-Type or XML declaration names.
func charsetIn(text string) string {
	if match := charsetParameter.FindStringSubmatch(text); match != nil {
		return knownCharset(match[1])
	}
	return ""
}

// knownCharset returns the standard name for a label, or "".
func knownCharset(label string) string {
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return ""
	}
	name, _ := htmlindex.Name(encoding) // What Get returns has a name.
	return name
}

// declaredCharset looks for a meta tag through the whole head, and through the
// first kilobyte whatever that holds. It falls back on an XML declaration.
func declaredCharset(body []byte) string {
	fallback := ""
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for offset, inBody := 0, false; !inBody || offset < 1024; {
		token := tokens.Next()
		raw := tokens.Raw()
		offset += len(raw)
		switch token {
		case html.ErrorToken:
			return fallback
		case html.CommentToken:
			if bytes.HasPrefix(raw, []byte("<?xml ")) {
				fallback = charsetIn(string(raw))
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name, _ := tagName(raw[1:])
			tag := lookup(name)
			inBody = inBody || tag == atom.Body
			if tag == atom.Meta {
				if charset := metaCharset(tokens.Token().Attr); charset != "" {
					return charset
				}
			}
		default:
		}
	}
	return fallback
}

func metaCharset(attrs []html.Attribute) string {
	content, isContentType := "", false
	for _, attr := range attrs {
		switch attr.Key {
		case "charset":
			return knownCharset(attr.Val)
		case "content":
			content = attr.Val
		case "http-equiv":
			isContentType = strings.EqualFold(attr.Val, "content-type")
		}
	}
	if isContentType {
		return charsetIn(content)
	}
	return ""
}
