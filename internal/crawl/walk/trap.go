package walk

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxRepeats is how often a path segment or a parameter may occur in one URL. What
// honest URLs repeat, as /1/1/1/1 and ?tag=a&tag=b do, may occur twice as often.
const maxRepeats = 3

// CheckTrap returns why a URL looks like the next of an endless series, or nil. That takes growth: it repeats something too
// often, and more often than the URL that led to it, which repeats it too.
func CheckTrap(from, url string) *fetch.Failure {
	var before map[part]int
	counts := map[part]int{}
	for part := range partsOf(url) {
		counts[part]++
		if counts[part] <= part.limit {
			continue
		}
		if before == nil {
			before = countParts(from)
		}
		if before[part] > 1 && counts[part] > before[part] {
			return fetch.Failf(storage.ReasonTrap, "the %s repeats %q", part.place, part.text)
		}
	}
	return nil
}

// part is something that a URL may have up to limit times.
type part struct {
	place, text string
	limit       int
}

// partsOf yields a URL's segments, and its parameters with and without their values.
func partsOf(url string) iter.Seq[part] {
	return func(yield func(part) bool) {
		path, query, _ := strings.Cut(urls.RequestURI(url), "?")
		for segment := range strings.SplitSeq(path[1:], "/") {
			limit := maxRepeats
			if len(segment) <= 2 && strings.Trim(segment, "0123456789") == "" {
				limit *= 2
			}
			if !yield(part{"path", segment, limit}) {
				return
			}
		}
		for pair := range strings.SplitSeq(query, "&") {
			name, _, _ := strings.Cut(pair, "=")
			if !yield(part{"query", pair, maxRepeats}) || !yield(part{"query", name, 2 * maxRepeats}) {
				return
			}
		}
	}
}

func countParts(url string) map[part]int {
	counts := map[part]int{}
	for part := range partsOf(url) {
		counts[part]++
	}
	return counts
}

// FolderTraps finds a server that answers any path with the same page. Each relative link of
// that page leads to another copy, one folder down, and no segment need repeat.
type FolderTraps map[uint64]struct{}

// Add notes an ok page.
func (t FolderTraps) Add(page *storage.Page) { t[copyKey(page, urls.Folder(page.URL))] = struct{}{} }

// Check returns why not to follow a page's links into its own folder, or nil. The page must
// have two copies in the folders above, and a link that repeats the step down from the
// nearer one. So "/", "/en/" and "/en/latest/" may be the same page.
func (t FolderTraps) Check(page *storage.Page, targets []codec.Target) *fetch.Failure {
	folder, copies, step := urls.Folder(page.URL), 0, ""
	for end := len(urls.Origin(folder)); end < len(folder)-1; end++ {
		if folder[end] != '/' {
			continue
		}
		if _, found := t[copyKey(page, folder[:end+1])]; found {
			copies++
			step = folder[end+1:]
		}
	}
	if copies < 2 || !slices.ContainsFunc(targets, func(target codec.Target) bool { return strings.HasPrefix(target.URL, folder+step) }) {
		return nil
	}
	return fetch.Failf(storage.ReasonTrap, "the same page is served one folder down after another, as at %s", page.URL)
}

// copyKey goes by a page's words where it can, as its markup may have a token or its own URL.
func copyKey(page *storage.Page, folder string) uint64 {
	return xxhash.Sum64String(cmp.Or(shape.SignatureKey(page.Blobs.Signature), page.ContentHash) + folder)
}
