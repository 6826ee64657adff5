package sitemapfile

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// Warnings that several places give.
const (
	notUTF8    = "the encoding is not UTF-8"
	unbalanced = "malformed XML: its tags do not match"
)

var (
	anyEntity = regexp.MustCompile(`&#?\w{1,32};`)
	xmlEntity = regexp.MustCompile(`^(?:amp|lt|gt|quot|apos|#\d{1,8}|#x[[:xdigit:]]{1,8});`)
)

func checkAmpersands(raw []byte, warn func(string)) {
	for found := true; found; {
		_, raw, found = bytes.Cut(raw, []byte("&"))
		if found && !xmlEntity.Match(raw[:min(len(raw), 12)]) {
			warn(`malformed XML: an "&" is not escaped, or starts an entity that XML lacks`)
			return
		}
	}
}

func checkCharacters(text []byte, warn func(string)) {
	if slices.ContainsFunc(text, isControl) {
		warn("malformed XML: it has control characters")
	}
	if !utf8.Valid(text) {
		warn(notUTF8)
	}
}

func isControl(c byte) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' }

// unescape replaces XML's entities and HTML's. Unlike HTML it wants a whole name and its
// semicolon, so that "?a=1&copy=2" stays as it is.
func unescape(text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return text
	}
	return anyEntity.ReplaceAllFunc(text, func(entity []byte) []byte {
		plain := html.UnescapeString(string(entity))
		if len(plain) > 1 && strings.HasSuffix(plain, ";") {
			return entity
		}
		return []byte(plain)
	})
}
