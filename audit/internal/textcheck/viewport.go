package textcheck

import (
	"regexp"
	"strconv"
	"strings"
)

// widestPhone is the most CSS pixels across a phone that is held upright.
const widestPhone = 480

var (
	viewportWidth = regexp.MustCompile(`(?:^|[\s,;])width\s*=\s*(\d+|device-)`)
	viewportScale = regexp.MustCompile(`(?:^|[\s,;])initial-scale\s*=\s*[\d.]`)
)

// ViewportFault says what keeps the content of a viewport tag from fitting a page to a phone, or is empty.
func ViewportFault(content string) string {
	content = strings.ToLower(content)
	width := viewportWidth.FindStringSubmatch(content)
	if width == nil {
		if viewportScale.MatchString(content) { // Browsers work the width out from it.
			return ""
		}
		return "sets neither a width nor a scale"
	}
	if pixels, _ := strconv.Atoi(width[1]); pixels > widestPhone {
		return "is fixed at a width that no phone has"
	}
	return ""
}
