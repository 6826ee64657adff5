package walk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxRepeats is how often a path segment or a parameter may occur in one URL. What
// honest URLs repeat, as /1/1/1/1 and ?tag=a&tag=b do, may occur twice as often.
const maxRepeats = 3

// CheckTrap returns why a URL looks like one of an endless series, or nil.
func CheckTrap(url string) *fetch.Failure {
	path, query, _ := strings.Cut(urls.RequestURI(url), "?")
	segments := map[string]int{}
	for segment := range strings.SplitSeq(path[1:], "/") {
		shortNumber := len(segment) <= 2 && strings.Trim(segment, "0123456789") == ""
		segments[segment]++
		if segments[segment] > 2*maxRepeats || segments[segment] > maxRepeats && !shortNumber {
			return fetch.Failf(storage.ReasonTrap, "the path repeats %q", segment)
		}
	}
	pairs, names := map[string]int{}, map[string]int{}
	for pair := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(pair, "=")
		pairs[pair]++
		if pairs[pair] > maxRepeats {
			return fetch.Failf(storage.ReasonTrap, "the query repeats %q", pair)
		}
		names[name]++
		if names[name] > 2*maxRepeats {
			return fetch.Failf(storage.ReasonTrap, "the query repeats %q", name)
		}
	}
	return nil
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
	return xxhash.Sum64String(cmp.Or(string(page.Blobs.Signature), page.ContentHash) + folder)
}
