package urls

import (
	"regexp"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// pathSession matches a session id as a path parameter, and the segment in which
// ASP.NET keeps one for clients without cookies.
var pathSession = regexp.MustCompile(`(?i:;(?:jsessionid|phpsessid|sessionid)=[^/;]*)|/\((?:X\(1\))?(?:[ASF]\([\w-]{16,}\))+\)(/)`)

// MaskedCookie starts what stands for a session cookie that a page has repeated.
const MaskedCookie = "***cookie_"

// clean removes tracking parameters and session ids from a serialised web URL,
// and leaves every other byte as it is.
func clean(url string) string {
	path, query, hasQuery := strings.Cut(url, "?")
	if strings.ContainsAny(path, ";(") {
		if origin := Origin(path); pathSession.MatchString(path[len(origin):]) {
			path = origin + pathSession.ReplaceAllString(path[len(origin):], "$1")
			if hasQuery {
				path += "?" + query
			}
			// Taking the id out can leave a dot segment behind.
			if parsed, err := whatwg.Parse(path); err == nil {
				return clean(serialize(parsed))
			}
			return url
		}
	}
	if query == "" {
		return url
	}
	pairs := strings.Split(query, "&")
	kept := slices.DeleteFunc(pairs, isTrackingParameter)
	if len(kept) == len(pairs) {
		return url
	}
	query = strings.Join(kept, "&")
	if query == "" {
		return path
	}
	return path + "?" + query
}

// isTrackingParameter reports whether a query parameter says who is asking, not what for.
func isTrackingParameter(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	name = strings.ToLower(name)
	switch name {
	case "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "twclid", "ttclid", "yclid", "li_fat_id",
		"mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp", "hsctatracking",
		"jsessionid", "phpsessid", "oscsid", "zenid", "cfid", "cftoken":
		return true
	case "sid", "sessid", "sessionid", "session_id":
		// These also name stories and conference sessions, whose ids are shorter, or UUIDs.
		return len(value) >= 26 && !strings.Contains(value, "-") || strings.HasPrefix(value, MaskedCookie)
	}
	return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "aspsessionid")
}
