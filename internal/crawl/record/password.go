package record

import (
	"bytes"
	"regexp"
)

var passwordField = regexp.MustCompile(`(?i)^<input\s[^>]*\btype\s*=\s*["']?password\b`)

// hasPasswordField reports whether HTML has an input for a password.
func hasPasswordField(html []byte) bool {
	for {
		i := bytes.IndexByte(html, '<')
		if i < 0 {
			return false
		}
		const tag, longest = "<input", 2048
		html = html[i:]
		if len(html) > len(tag) && bytes.EqualFold(html[:len(tag)], []byte(tag)) && passwordField.Match(html[:min(len(html), longest)]) {
			return true
		}
		html = html[1:]
	}
}
