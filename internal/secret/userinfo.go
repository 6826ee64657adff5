package secret

import (
	"bytes"
	"strings"
)

// maskURLs overwrites what comes between the "//" and the "@" of each URL in a text, if
// it has a password or the URL is a web one. So "ssh://git@host" stays as it is.
func maskURLs(text []byte) (found bool) {
	for from := 0; ; {
		i := bytes.IndexByte(text[from:], '@')
		if i < 0 {
			return found
		}
		start, end := from+i, from+i
		for start > from && inAuthority(text[start-1]) {
			start--
		}
		for end < len(text) && inAuthority(text[end]) {
			end++
		}
		at := start + bytes.LastIndexByte(text[start:end], '@')
		scheme, isURL := schemeBefore(text[:start])
		// In "?from=https://host&to=me@host" the URL has ended before the "@".
		user, web := text[start:at], scheme == "" || scheme == "http" || scheme == "https"
		if isURL && len(user) > 0 && (bytes.ContainsRune(user, ':') || web && !bytes.ContainsAny(user, "&=,;")) {
			blank(user)
			found = true
		}
		from = end
	}
}

func inAuthority(c byte) bool { return c > ' ' && c < 0x7f && strings.IndexByte("\"#'/<>?\\`|", c) < 0 }

// schemeBefore reports whether a text ends as a URL does before its host, and returns that
// URL's scheme. Without a scheme it must start a value, or it may be a script's comment.
func schemeBefore(text []byte) (scheme string, ok bool) {
	rest, ok := bytes.CutSuffix(text, []byte("//"))
	if !ok {
		if rest, ok = bytes.CutSuffix(text, []byte(`\/\/`)); !ok { // As JSON has it.
			return "", false
		}
	}
	name, ok := bytes.CutSuffix(rest, []byte(":"))
	if !ok {
		return "", len(rest) == 0 || strings.IndexByte(`"'=(<`, rest[len(rest)-1]) >= 0
	}
	letters := bytes.TrimRight(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	return strings.ToLower(string(name[len(letters):])), true
}
