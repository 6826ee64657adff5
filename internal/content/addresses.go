package content

import (
	"fmt"
	"strings"
)

// isSafe reports whether a link only leads somewhere. One of another scheme may run a script or open a file.
func isSafe(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	return scheme == "https" || scheme == "http" || scheme == "mailto" || scheme == "tel"
}

// appendDestination appends a link's address in parentheses.
func appendDestination(out []byte, url, fragment string) []byte {
	out = appendAddress(append(out, '('), url)
	if fragment != "" {
		out = appendAddress(append(out, '#'), fragment)
	}
	return append(out, ')')
}

var mayEndAddress = setOf("<>`\\|\"()&\x7f")

func appendAddress(out []byte, address string) []byte {
	written := 0
	closer := -1 // the index of the parenthesis that closes the last
	for i := range len(address) {
		c := address[i]
		if c > ' ' && !mayEndAddress[c] || i == closer || c == '&' && !startsEntity(address[i+1:]) {
			continue
		}
		if c == '(' {
			if next := i + 1 + strings.IndexAny(address[i+1:], "()"); address[next] == ')' {
				closer = next
				continue
			}
		}
		out = append(out, address[written:i]...)
		written = i + 1
		switch c {
		case '(', ')':
			out = append(out, '\\', c)
		case '&':
			out = append(out, "&amp;"...)
		default:
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return append(out, address[written:]...)
}
