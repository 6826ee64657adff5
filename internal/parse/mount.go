package parse

import (
	"bytes"
	"regexp"
)

var idAttribute = regexp.MustCompile(`id=["']?([\w-]+)`)

// HasMount reports whether a page seems to have an element that a JavaScript framework renders into, filled or not.
func HasMount(html []byte) bool {
	for _, match := range idAttribute.FindAllSubmatch(html, -1) {
		if isMountID(match[1]) {
			return true
		}
	}
	return bytes.Contains(html, []byte("<app-root"))
}
