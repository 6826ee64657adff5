package urls

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"
)

// pathSession matches a session id as a path parameter, or in ASP.NET's cookieless segment.
var pathSession = regexp.MustCompile(`(?i:;(?:jsessionid|phpsessid|sessionid)=[^/;]*)|/\((?:X\(1\))?(?:[ASF]\([\w-]{16,}\))+\)(/)`)

// MaskedCookie starts what stands for a session cookie that a page has repeated.
const MaskedCookie = "***cookie_"

// clean removes tracking parameters and session ids from a serialised web URL, and no other byte.
func clean(url string) string {
	path, query, hasQuery := strings.Cut(url, "?")
	if strings.IndexByte(path, ';') >= 0 || strings.IndexByte(path, '(') >= 0 {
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
	if !hasQuery {
		return url
	}
	return dropParameters(url, isTrackingParameter)
}

// dropParameters removes the chosen pairs from a URL's query, and no other byte.
func dropParameters(url string, chosen func(pair string) bool) string {
	path, query, _ := strings.Cut(url, "?")
	if query == "" {
		return url
	}
	const usualPairs = 8
	pairs := slices.AppendSeq(make([]string, 0, usualPairs), strings.SplitSeq(query, "&"))
	kept := slices.DeleteFunc(pairs, chosen)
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

// Escape percent-encodes the chosen bytes.
func Escape(s string, chosen func(byte) bool) string {
	var escaped []byte
	for _, c := range []byte(s) {
		if chosen(c) {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}

// EscapeInvalid percent-encodes the bytes that are not UTF-8, as browsers do with a
// Location header in a legacy charset. The parser would replace them.
func EscapeInvalid(ref string) string {
	if utf8.ValidString(ref) {
		return ref
	}
	var escaped []byte
	for ref != "" {
		r, size := utf8.DecodeRuneInString(ref)
		if r == utf8.RuneError && size == 1 {
			escaped = fmt.Appendf(escaped, "%%%02X", ref[0])
		} else {
			escaped = append(escaped, ref[:size]...)
		}
		ref = ref[size:]
	}
	return string(escaped)
}

var nonASCII = regexp.MustCompile(`[^\x00-\x7f]+`)

// encodeQuery writes a reference's query in a legacy charset, with HTML references for what that lacks.
func encodeQuery(ref string, charset encoding.Encoding) string {
	start := strings.IndexByte(ref, '?')
	if start < 0 {
		return ref
	}
	return ref[:start] + nonASCII.ReplaceAllStringFunc(ref[start:], func(text string) string {
		var escaped strings.Builder
		encoder := charset.NewEncoder()
		from := 0
		flush := func(to int) {
			encoded, _ := encoder.String(text[from:to]) // Each character has been tried.
			escaped.WriteString(Escape(encoded, func(c byte) bool { return c <= ' ' || c == '#' || c > '~' }))
		}
		for i, r := range text {
			if _, err := encoder.String(string(r)); err != nil {
				flush(i)
				fmt.Fprintf(&escaped, "%%26%%23%d%%3B", r)
				from = i + utf8.RuneLen(r)
			}
		}
		flush(len(text))
		return escaped.String()
	})
}
