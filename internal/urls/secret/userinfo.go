package secret

import (
	"bytes"
	"regexp"
	"strings"
)

var (
	// These tell credentials from what else can lie between a "//" and an "@", as in
	// "?from=https://host:8443&to=me@host" and "['https://host','mailto:me@host']".
	userAndPassword = regexp.MustCompile(`^[\w.~%+@*-]*:`)
	hostAndPort     = regexp.MustCompile(`^[^:]*:\d{2,5}(?:[&,;']|[^\x00-\x7f])`)
	token           = regexp.MustCompile(`^[\w.~%+-]{16,}$`)

	// slashes are a URL's two, as text, JSON and templates write them.
	slashes = []string{"//", `\/\/`, "&#x2F;&#x2F;", "&#x2f;&#x2f;", "&#47;&#47;"}
)

// maskURLs overwrites what comes between the "//" and the "@" of each URL in a text, if
// it has a password or is long enough for a token. So "ssh://git@host" stays as it is.
func maskURLs(text []byte, fill byte) (found bool) {
	for from := 0; ; {
		i := bytes.IndexByte(text[from:], '@')
		if i < 0 {
			return found
		}
		start, end := from+i, from+i
		for start > from && inAuthority(text[start-1]) {
			start--
		}
		for end < len(text) && inAuthority(text[end]) && text[end] != '\'' && text[end] < 0x80 {
			end++
		}
		if start > 0 && text[start-1] == '#' { // It may be inside an escaped slash.
			start += bytes.IndexByte(text[start:from+i], ';') + 1
		}
		user := text[start : start+bytes.LastIndexByte(text[start:end], '@')]
		if startsURL(text[:start]) && isCredential(user) {
			copy(user, bytes.Repeat([]byte{fill}, len(user)))
			found = true
		}
		from = end
	}
}

func inAuthority(c byte) bool { return c > ' ' && strings.IndexByte("\"#/<>?\\`|", c) < 0 }

func isCredential(user []byte) bool {
	return token.Match(user) || userAndPassword.Match(user) && !hostAndPort.Match(user)
}

// startsURL reports whether a text ends as a URL does before its host. One without a scheme
// must start a value, or it may be a script's comment.
func startsURL(text []byte) bool {
	for _, written := range slashes {
		if rest, ok := bytes.CutSuffix(text, []byte(written)); ok {
			return len(rest) == 0 || strings.IndexByte(`:"'=(<`, rest[len(rest)-1]) >= 0
		}
	}
	return false
}
