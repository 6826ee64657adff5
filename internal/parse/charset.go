package parse

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/sitewalk-go/sitewalk/internal/parse/htmltoken"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Decoded is a page in UTF-8.
type Decoded struct {
	HTML    []byte
	Charset string
	// Declared is false if the charset was guessed.
	Declared bool
}

// Decode converts a body to valid UTF-8, copying it only if it has to. As in a
// browser, a byte order mark outranks the Content-Type, and that a meta tag. With none
// of them, a page is UTF-8 if most of it can be read so, and otherwise Windows-1252.
func Decode(body []byte, contentType string) Decoded { return decode(body, contentType, true) }

// DecodeText is [Decode] for plain text, in which a meta tag means nothing.
func DecodeText(body []byte, contentType string) (text []byte, charset string) {
	decoded := decode(body, contentType, false)
	return decoded.HTML, decoded.Charset
}

func decode(body []byte, contentType string, isHTML bool) Decoded {
	body, name := textutil.DecodeBOM(body)
	if strings.HasPrefix(name, "utf-16") {
		return Decoded{HTML: body, Charset: name, Declared: true}
	}
	if name == "" {
		name = charsetIn(contentType)
	}
	valid := utf8.Valid(body)
	if name == "" && isHTML {
		// A page that could be read this far as ASCII is not in these, whatever it claims.
		name = declaredCharset(body, !valid)
		switch name {
		case "utf-16le", "utf-16be":
			name = "utf-8"
		case "x-user-defined":
			name = "windows-1252"
		}
	}
	declared := name != ""
	if !declared && !valid && !mostlyUTF8(body) {
		name = "windows-1252"
	}
	name = cmp.Or(name, "utf-8")
	if name != "utf-8" || !valid {
		// The name is a known one, and decoders replace what they cannot read.
		charset, _ := htmlindex.Get(name)
		body, _ = charset.NewDecoder().Bytes(body)
	}
	return Decoded{HTML: body, Charset: name, Declared: declared}
}

// mostlyUTF8 tells flawed UTF-8, such as a cut excerpt, from a legacy charset, which is seldom valid by chance.
func mostlyUTF8(body []byte) bool {
	balance := 0
	for len(body) > 0 {
		r, size := utf8.DecodeRune(body)
		body = body[size:]
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
	}
	return balance > 0
}

// legacyCharset returns the encoding of a charset's name, or nil if it is one of Unicode's.
func legacyCharset(name string) encoding.Encoding {
	if name == "" || name == "replacement" || strings.HasPrefix(name, "utf-") {
		return nil
	}
	charset, _ := htmlindex.Get(name) // It came from Decode.
	return charset
}

var charsetParameter = regexp.MustCompile(`(?i)(?:charset|encoding)\s*=\s*["']?\s*([\w.:-]+)`)

func charsetIn(text string) string {
	if match := charsetParameter.FindStringSubmatch(text); match != nil {
		return knownCharset(match[1])
	}
	return ""
}

func knownCharset(label string) string {
	charset, _ := htmlindex.Get(label)
	name, _ := htmlindex.Name(charset)
	return name
}

// declaredCharset looks for a meta tag through the whole head and the first kilobyte,
// or anywhere if the page cannot be read without one. It falls back on an XML declaration.
func declaredCharset(body []byte, anywhere bool) string {
	fallback := ""
	scanner := htmltoken.New(body)
	for offset, inBody := 0, false; anywhere || !inBody || offset < 1024; {
		token := scanner.Next()
		raw := scanner.Raw()
		offset += len(raw)
		switch token {
		case html.ErrorToken:
			return fallback
		case html.CommentToken:
			if bytes.HasPrefix(raw, []byte("<?xml ")) {
				fallback = charsetIn(string(raw))
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			tag := lookup(scanner.Name())
			inBody = inBody || tag == atom.Body
			if tag == atom.Meta {
				if charset := metaCharset(scanner.Attributes()); charset != "" {
					return charset
				}
			}
		default:
		}
	}
	return fallback
}

func metaCharset(attrs attributes) string {
	if label, ok := attrs.find("charset"); ok {
		return knownCharset(string(label))
	}
	if header, _ := attrs.find("http-equiv"); bytes.EqualFold(header, []byte("content-type")) {
		return charsetIn(attrs.get("content"))
	}
	return ""
}
