package urls

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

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
