package urls

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// EscapeInvalid percent-encodes the bytes that are not UTF-8, as browsers do with a
// Location header in a legacy charset. The parser would replace them.
func EscapeInvalid(ref string) string {
	if utf8.ValidString(ref) {
		return ref
	}
	var escaped []byte
	for ref != "" {
		r, size := utf8.DecodeRuneInString(ref)
		if r == utf8.RuneError && size == 1 {
			escaped = fmt.Appendf(escaped, "%%%02X", ref[0])
		} else {
			escaped = append(escaped, ref[:size]...)
		}
		ref = ref[size:]
	}
	return string(escaped)
}

var nonASCII = regexp.MustCompile(`[^\x00-\x7f]+`)

// encodeQuery writes a reference's query in a legacy charset. A character that the
// charset lacks becomes an HTML character reference.
func encodeQuery(ref string, charset encoding.Encoding) string {
	start := strings.IndexByte(ref, '?')
	if start < 0 {
		return ref
	}
	return ref[:start] + nonASCII.ReplaceAllStringFunc(ref[start:], func(text string) string {
		var escaped []byte
		encoder := charset.NewEncoder()
		from := 0
		flush := func(to int) {
			encoded, _ := encoder.String(text[from:to]) // Each character has been tried.
			for _, c := range []byte(encoded) {
				if c <= ' ' || c == '#' || c > '~' {
					escaped = fmt.Appendf(escaped, "%%%02X", c)
				} else {
					escaped = append(escaped, c)
				}
			}
		}
		for i, r := range text {
			if _, err := encoder.String(string(r)); err != nil {
				flush(i)
				escaped = fmt.Appendf(escaped, "%%26%%23%d%%3B", r)
				from = i + utf8.RuneLen(r)
			}
		}
		flush(len(text))
		return string(escaped)
	})
}
