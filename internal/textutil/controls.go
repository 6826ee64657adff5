package textutil

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// isControl reports whether a character can steer a terminal, or reorder the text beyond its own. The
// joiners and the marks of direction, which Persian, Hebrew and emoji need, can do neither.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || setsDirection(r)
}

// setsDirection reports whether a character starts or ends an embedding, an override or an isolate.
func setsDirection(r rune) bool {
	return '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// Printable keeps a site's text on one line, and from controlling a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return ' '
		}
		return r
	}, text)
}

// WithoutControls is for text of several lines in a format that has no escapes. Tabs stay, and every line
// end becomes a line feed. Embeddings and isolates, which ordinary right-to-left text has, are dropped.
// Any other control, an override too, becomes U+FFFD.
func WithoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || !isControl(r):
			return r
		case r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
			return '\n'
		case setsDirection(r) && r != '\u202d' && r != '\u202e':
			return -1
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// EscapeJSON returns a writer that escapes the controls that JSON allows raw, so that the same values
// are safe to print. Each write must end between characters, as those of a json.Encoder do.
func EscapeJSON(w io.Writer) io.Writer { return jsonEscaper{w} }

type jsonEscaper struct{ w io.Writer }

func (e jsonEscaper) Write(encoded []byte) (int, error) {
	// Those below a space are escaped already, or are the layout.
	isRaw := func(r rune) bool { return r > '~' && isControl(r) }
	var escaped []byte
	rest := encoded
	for i := bytes.IndexFunc(rest, isRaw); i >= 0; i = bytes.IndexFunc(rest, isRaw) {
		r, size := utf8.DecodeRune(rest[i:])
		escaped = fmt.Appendf(append(escaped, rest[:i]...), `\u%04x`, r)
		rest = rest[i+size:]
	}
	if escaped != nil {
		rest = append(escaped, rest...)
	}
	if _, err := e.w.Write(rest); err != nil {
		return 0, err
	}
	return len(encoded), nil
}

// Storable makes a string from outside fit for any database: valid UTF-8, no NUL.
func Storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// DecodeBOM returns a file that starts with a byte order mark in UTF-8 and without the mark, and the charset that
// the mark names: "utf-8", "utf-16le" or "utf-16be". It returns any other file as it is, with no charset.
func DecodeBOM(file []byte) (text []byte, charset string) {
	for mark, charset := range map[string]string{BOM: "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"} {
		if bytes.HasPrefix(file, []byte(mark)) {
			text, _, _ = transform.Bytes(utf.BOMOverride(transform.Nop), file) // It replaces what it cannot read.
			return text, charset
		}
	}
	return file, ""
}

// ToUTF16 returns a text in UTF-16 with a byte order mark, as Windows programs write it.
func ToUTF16(text []byte) []byte {
	file, _ := utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().Bytes(text) // It replaces what it cannot read.
	return file
}
