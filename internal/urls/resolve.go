// Package urls resolves and normalises URLs as a browser does, and takes apart
// the normalised strings that the rest of sitewalk passes around.
package urls

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/encoding"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Target is a resolved reference.
type Target struct {
	// URL has no fragment. If Web is true it is normalised.
	URL string
	// Fragment is what followed the "#", as written.
	Fragment string
	// Web is true for http and https.
	Web bool
	// Exact is URL with its tracking parameters and session ids, if it had any.
	Exact string
}

// Base resolves references against one URL. It is not safe for concurrent use.
type Base struct {
	// Charset is that of a page not in Unicode. Browsers write its links' queries in it.
	Charset encoding.Encoding

	url string
	// origin and dir, the path up to its last slash, are set for a web URL.
	origin, dir string
	parsed      *whatwg.Url // made when a reference first needs the full parser
}

// NewBase returns the base for a normalised URL.
func NewBase(url string) *Base {
	base := &Base{url: url}
	if IsWeb(url) {
		base.origin, base.dir = Origin(url), RequestURI(Folder(url))
	}
	return base
}

// Resolve resolves and normalises a reference. One over 8 KiB is cut short; see [TooLong].
func (b *Base) Resolve(ref string) (Target, error) {
	ref, fragment, hasFragment := strings.Cut(ref, "#")
	if len(ref) > maxReference {
		target, err := b.Resolve(textutil.Truncate(ref, maxReference))
		if target.Web {
			target = Target{URL: markCut(target.URL), Web: true}
		}
		return target, err
	}
	url, ok := b.resolvePlain(ref)
	if !ok {
		if hasFragment {
			ref += "#" // Spaces before a fragment are not trailing ones, and must be kept.
		}
		var err error
		if url, err = b.resolveFully(ref); err != nil {
			return Target{}, err
		}
	}
	target := Target{URL: url, Fragment: strings.TrimSpace(fragment), Web: IsWeb(url)}
	if target.Web {
		target.URL = clean(url)
		if target.URL != url {
			target.Exact = url
		}
	}
	return target, nil
}

// ResolveWeb is Resolve for http(s) URLs. It returns "" for any other reference.
func (b *Base) ResolveWeb(ref string) string {
	if target, err := b.Resolve(ref); err == nil && target.Web {
		return target.URL
	}
	return ""
}

func (b *Base) resolveFully(ref string) (url string, err error) {
	if hasLongAuthority(ref) {
		return "", errNoHost
	}
	if b.parsed == nil {
		if b.parsed, err = whatwg.Parse(b.url); err != nil {
			return "", err
		}
	}
	ref = EscapeInvalid(ref)
	parsed, err := b.parsed.Parse(ref)
	if err == nil && b.Charset != nil && IsWeb(parsed.Scheme()+"://") {
		if legacy := encodeQuery(ref, b.Charset); legacy != ref {
			parsed, err = b.parsed.Parse(legacy)
		}
	}
	if err != nil {
		return "", err
	}
	return serialize(parsed), nil
}

func serialize(url *whatwg.Url) string {
	if url.Username() != "" || url.Password() != "" {
		url.SetUsername("")
		url.SetPassword("")
	}
	return url.Href(true)
}

// Normalize normalises an absolute http(s) URL.
func Normalize(raw string) (string, error) {
	parsed, err := parseWeb(raw)
	if err != nil {
		return "", notWeb(raw, err)
	}
	return clean(serialize(parsed)), nil
}

// ErrNotWeb is the error for what is not an absolute http(s) URL.
var ErrNotWeb = errors.New("not a web address")

// errNoHost stands in for the parser's message, which repeats any credentials.
var errNoHost = errors.New("its host or port is not valid")

func notWeb(raw string, cause error) error {
	if errors.Is(cause, errNoHost) && Redact(raw) != raw {
		cause = fmt.Errorf(`%w, or its password has a "/", "?" or "#" that is not percent-encoded`, cause)
	}
	return fmt.Errorf("%q is %w: %w", Redact(raw), ErrNotWeb, cause)
}

func parseWeb(raw string) (*whatwg.Url, error) {
	parsed, err := whatwg.Parse(EscapeInvalid(raw))
	switch {
	case strings.TrimSpace(raw) == "":
		return nil, errors.New("it is empty")
	case err != nil && !strings.Contains(raw, "://"):
		return nil, errors.New("it does not start with http:// or https://")
	case err != nil:
		return nil, errNoHost
	case parsed.Scheme() != "http" && parsed.Scheme() != "https":
		return nil, fmt.Errorf("its scheme is %s, not http or https", parsed.Scheme())
	}
	return parsed, nil
}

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

// plainPath reports whether a path and query are verbatim, with no segment that may start with a dot.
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

// plainHost reports whether a host is a lower-case ASCII name: no port, Punycode or form of IP address.
func plainHost(host string) bool {
	var label string
	for label = range strings.SplitSeq(host, ".") {
		if label == "" || strings.Contains(label, "--") || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return false
		}
	}
	return label[0] >= 'a'
}

// The parser takes quadratic time over a path's segments, and worse over a host or a
// password, so it is given no more than this of a page's reference.
const (
	maxReference = 8 << 10
	maxAuthority = 1 << 10
)

// cutMark ends a URL that has been cut. A normalised one is all ASCII.
const cutMark = "…"

// TooLong reports whether a normalised URL is longer than a store need take, or has been cut.
func TooLong(url string) bool {
	return len(url) > storage.MaxKeyBytes || IsCut(url)
}

// IsCut reports whether a URL is only the start of one.
func IsCut(url string) bool { return strings.HasSuffix(url, cutMark) }

// Cut shortens a normalised URL that is too long, and marks it so.
func Cut(url string) string {
	if len(url) > storage.MaxKeyBytes {
		return markCut(url)
	}
	return url
}

func markCut(url string) string {
	return url[:min(len(url), storage.MaxKeyBytes-len(cutMark))] + cutMark
}

var (
	beforeAuthority = regexp.MustCompile(`(?i)^[\x00- ]*(?:(?:[a-z][a-z\d+.-]*:)?[/\\]{2,}|(?:https?|ftp|wss?):[/\\]?)`)
	ignoredSpace    = strings.NewReplacer("\t", "", "\n", "", "\r", "")
)

func hasLongAuthority(ref string) bool {
	if len(ref) <= maxAuthority {
		return false
	}
	ref = ignoredSpace.Replace(ref)
	start := len(beforeAuthority.FindString(ref))
	return start > 0 && strings.IndexAny(ref[start:]+"/", "/?") > maxAuthority
}
