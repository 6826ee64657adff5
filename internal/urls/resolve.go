// Package urls resolves and normalises URLs as a browser does, and takes apart
// the normalised strings that the rest of sitewalk passes around.
package urls

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"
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
	recent      *Recent
}

// Recent is room for the references that a [Base] has last resolved. A page links to many places in one other, and to some many times.
type Recent [128]struct{ ref, url, exact string }

// Remember has the base use some room, which no other may use meanwhile. Its Charset must not change afterwards.
func (b *Base) Remember(room *Recent) {
	clear(room[:])
	b.recent = room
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
	end, fragment := len(ref), ""
	if mark := strings.IndexByte(ref, '#'); mark >= 0 {
		end, fragment = mark, strings.TrimSpace(ref[mark+1:])
		ref = ref[:mark+1] // Spaces before a fragment are not trailing ones, and must be kept.
	}
	if end > maxReference {
		target, err := b.Resolve(textutil.Truncate(ref[:end], maxReference))
		if target.Web {
			target = Target{URL: markCut(target.URL), Web: true}
		}
		return target, err
	}
	url, exact, err := b.recall(ref)
	if err != nil {
		return Target{}, err
	}
	return Target{URL: url, Fragment: fragment, Web: IsWeb(url), Exact: exact}, nil
}

// recall is resolveAnew, unless the answer is remembered.
func (b *Base) recall(ref string) (url, exact string, err error) {
	if b.recent == nil {
		return b.resolveAnew(ref)
	}
	known := &b.recent[xxhash.Sum64String(ref)%uint64(len(b.recent))]
	if known.ref != ref || known.url == "" {
		known.ref = ref
		known.url, known.exact, err = b.resolveAnew(ref)
	}
	return known.url, known.exact, err
}

// resolveAnew gives a [Target]'s URL and Exact. Of a fragment, ref has only the "#".
func (b *Base) resolveAnew(ref string) (url, exact string, err error) {
	url, ok := b.resolvePlain(strings.TrimSuffix(ref, "#"))
	if !ok {
		if url, err = b.resolveFully(ref); err != nil {
			return "", "", err
		}
	}
	if IsWeb(url) {
		if cleaned := clean(url); cleaned != url {
			return cleaned, url, nil
		}
	}
	return url, "", nil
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
	if url, ok := plainWeb(raw, ""); ok {
		return clean(url), nil
	}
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
