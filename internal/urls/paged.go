package urls

import (
	"regexp"
	"strings"
)

var pageNumber = regexp.MustCompile(`/page/\d+/?$|([?&])paged?=\d+(?:&|$)`)

// Unpaged returns a URL less the part that numbers a page of a listing, such as "/page/2" or "?page=2".
func Unpaged(url string) string {
	if !strings.Contains(url, "page") || !pageNumber.MatchString(url) {
		return url
	}
	return strings.TrimRight(pageNumber.ReplaceAllString(url, "$1"), "?&")
}
