package parse

import "bytes"

const idCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

// HasMount reports whether a page seems to have an element that a JavaScript framework renders into, filled or not.
func HasMount(html []byte) bool {
	for _, rest, found := bytes.Cut(html, []byte("id=")); found; _, rest, found = bytes.Cut(rest, []byte("id=")) {
		if len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'') {
			rest = rest[1:]
		}
		after := bytes.TrimLeft(rest, idCharacters)
		if isMountID(rest[:len(rest)-len(after)]) {
			return true
		}
		rest = after
	}
	return bytes.Contains(html, []byte("<app-root"))
}
