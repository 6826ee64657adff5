package dashboard

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/segment"
)

// address returns that of a route for a site. The pairs are as for [withQuery].
func address(route, key string, pairs ...string) string {
	return withQuery(route+"?key="+url.QueryEscape(key), pairs...)
}

// withQuery adds pairs of a name and a value to an address that has a query. It leaves out those without a value.
func withQuery(address string, pairs ...string) string {
	parts := []string{address}
	for i := 1; i < len(pairs); i += 2 {
		if pairs[i] != "" {
			parts = append(parts, pairs[i-1]+"="+url.QueryEscape(pairs[i]))
		}
	}
	return strings.Join(parts, "&")
}

// withFilter adds a template and a segment, which [visit.queriedFilter] reads.
func withFilter(address string, filter segment.Filter) string {
	return withQuery(address, "template", filter.Template, "segment", filter.Segment)
}

// withOutcome has the page at an address say what a change did.
func withOutcome(address string, done outcome) string {
	return withQuery(address, "done", string(done))
}

// after returns the address of the page that follows a change.
func (s *site) after(route string, done outcome, pairs ...string) string {
	return withQuery(withOutcome(address(route, s.Key), done), pairs...)
}

// crawlParam writes a crawl's ID as a value for [withQuery]. Zero is none.
func crawlParam(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}
