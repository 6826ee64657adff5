package urls

import (
	"regexp"
	"strings"
)

// pageNumber is the part of a URL that may number a page of a listing. The number is in one of its groups.
var pageNumber = regexp.MustCompile(`(?i)/page[/-]?(\d+)(?:/|\.html?)?$|[?&](?:paged?|pg)=(\d+)(?:&|$)`)

// Paged reads a URL such as "/blog/page/7" or "/blog?page=7" as a page of a listing. It returns the URL without its
// number, and that of the listing's second page. Only if the site has that one is it a listing, since a number may
// as well name a page. A URL without a number is returned as it is, with no second.
func Paged(url string) (unnumbered, second string) {
	if !strings.ContainsAny(url, "0123456789") {
		return url, ""
	}
	at := pageNumber.FindStringSubmatchIndex(url)
	if at == nil {
		return url, ""
	}
	unnumbered = url[:at[0]]
	if at[1] < len(url) { // Other parameters follow.
		unnumbered = url[:at[0]+1] + url[at[1]:]
	}
	return unnumbered, url[:max(at[2], at[4])] + "2" + url[max(at[3], at[5]):]
}
