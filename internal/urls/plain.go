package urls

import "strings"

// resolvePlain resolves, by joining strings, a reference that the full parser
// would change in no other way. Nearly every link is one, and the parser
// would cost more than all the rest of a crawl. ref has no fragment.
func (b *Base) resolvePlain(ref string) (url string, ok bool) {
	switch {
	case b.origin == "":
		return "", false
	case ref == "":
		return b.url, true
	case IsWeb(ref):
		origin := Origin(ref)
		rest := ref[len(origin):]
		return ref, (origin == b.origin || plainHost(Host(ref))) && rest != "" && plainPath(rest)
	case strings.HasPrefix(ref, "//"), ref[0] == '?':
		return "", false
	case ref[0] == '/':
		return b.origin + ref, plainPath(ref)
	}
	if i := strings.IndexAny(ref, ":/?"); i >= 0 && ref[i] == ':' {
		return "", false
	}
	dir := b.dir
	for {
		if rest, ok := strings.CutPrefix(ref, "../"); ok {
			ref = rest
			if dir != "/" {
				dir = dir[:strings.LastIndexByte(dir[:len(dir)-1], '/')+1]
			}
		} else if rest, ok := strings.CutPrefix(ref, "./"); ok {
			ref = rest
		} else {
			return b.origin + dir + ref, plainPath(ref)
		}
	}
}

// verbatim marks the bytes that the parser copies unchanged in a path and in a query.
var verbatim = func() (set [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&()*+,;=:@/%?") {
		set[c] = true
	}
	return set
}()

// plainPath reports whether a path and query have only verbatim bytes, and no
// segment that starts with what might be a dot.
func plainPath(s string) bool {
	previous := byte('/')
	for i := range len(s) {
		c := s[i]
		if !verbatim[c] || previous == '/' && (c == '.' || c == '%' && strings.HasPrefix(s[i:], "%2")) {
			return false
		}
		previous = c
	}
	return true
}

// plainHost reports whether a host is a lower-case ASCII name without a port,
// that is neither Punycode nor a way to write an IP address.
func plainHost(host string) bool {
	var label string
	for label = range strings.SplitSeq(host, ".") {
		if label == "" || strings.Contains(label, "--") || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return false
		}
	}
	return label[0] >= 'a'
}
