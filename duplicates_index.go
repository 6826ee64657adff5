package sitewalk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// DuplicateIndex holds the signatures of pages in memory, and finds those that are at least as alike as its threshold.
// It is safe for concurrent use. Make one with [NewDuplicateIndex].
type DuplicateIndex struct {
	matcher matcher

	mu    sync.RWMutex
	pages map[string]*indexedPage
	// buckets has, for each band, the first page in the list of each bucket.
	buckets []map[uint64]*indexedPage
}

type indexedPage struct {
	SignedPage
	*profile
	// lists are its places in its buckets, by band. They let it leave a crowded one without a search.
	lists []struct{ previous, next *indexedPage }
}

// NearPage is a page that [DuplicateIndex.Near] found.
type NearPage struct {
	URL string `json:"url"`
	// Similarity is as [Signature.Similarity] gives it.
	Similarity float64 `json:"similarity"`
}

// NewDuplicateIndex returns an empty index for a [Signature.Similarity] from 0.1 to 1. A crawl and [NearDuplicates] use 0.9.
// A lower threshold takes more time and memory. The error matches [ErrInvalid].
func NewDuplicateIndex(threshold float64) (*DuplicateIndex, error) {
	if inRange := minThreshold <= threshold && threshold <= 1; !inRange {
		return nil, fmt.Errorf("%w threshold %v: it must be from %v to 1", ErrInvalid, threshold, minThreshold)
	}
	x := &DuplicateIndex{matcher: newMatcher(threshold), pages: map[string]*indexedPage{}}
	for range x.matcher.bands {
		x.buckets = append(x.buckets, map[uint64]*indexedPage{})
	}
	return x, nil
}

// Add gives a URL a copy of a signature, in place of any that it had. Any string will do for the URL. The empty signature of
// a text without words is near nothing, and so removes it. A signature that [Sign] did not make is an [ErrInvalid], and
// changes nothing.
func (x *DuplicateIndex) Add(url string, signature Signature) error {
	hashes, err := signature.checkedHashes()
	if err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	if len(hashes) == 0 {
		x.Remove(url)
		return nil
	}
	page := &indexedPage{SignedPage: SignedPage{url, slices.Clone(signature)}, profile: x.matcher.profile(hashes)}
	page.lists = make([]struct{ previous, next *indexedPage }, len(x.buckets))

	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(url)
	x.pages[url] = page
	for band, firsts := range x.buckets {
		bucket := x.matcher.bucket(page.profile, band)
		if first := firsts[bucket]; first != nil {
			page.lists[band].next = first
			first.lists[band].previous = page
		}
		firsts[bucket] = page
	}
	return nil
}

// Remove takes a URL out, if it is there.
func (x *DuplicateIndex) Remove(url string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(url)
}

func (x *DuplicateIndex) remove(url string) {
	page := x.pages[url]
	if page == nil {
		return
	}
	delete(x.pages, url)
	for band, place := range page.lists {
		if place.next != nil {
			place.next.lists[band].previous = place.previous
		}
		switch bucket := x.matcher.bucket(page.profile, band); {
		case place.previous != nil:
			place.previous.lists[band].next = place.next
		case place.next != nil:
			x.buckets[band][bucket] = place.next
		default:
			delete(x.buckets[band], bucket)
		}
	}
}

// Near returns the pages whose similarity to a signature reaches the threshold, the nearest first and then by URL.
// A page that was added with that signature is among them. The error is that of [DuplicateIndex.Add].
func (x *DuplicateIndex) Near(signature Signature) ([]NearPage, error) {
	hashes, err := signature.checkedHashes()
	if len(hashes) == 0 {
		return nil, err
	}
	sought := x.matcher.profile(hashes)
	var near []NearPage
	var theirs []uint32
	for page := range x.candidates(sought) {
		if x.matcher.unlike(sought, page.profile) {
			continue
		}
		theirs = page.Signature.hashes(theirs)
		if similarity := jaccard(hashes, theirs); similarity >= x.matcher.threshold {
			near = append(near, NearPage{URL: page.URL, Similarity: similarity})
		}
	}
	slices.SortFunc(near, func(a, b NearPage) int {
		return cmp.Or(cmp.Compare(b.Similarity, a.Similarity), strings.Compare(a.URL, b.URL))
	})
	return near, nil
}

// candidates returns the pages that share a bucket with a profile. All but their lists may be read without the lock.
func (x *DuplicateIndex) candidates(sought *profile) map[*indexedPage]bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	found := map[*indexedPage]bool{}
	for band, firsts := range x.buckets {
		for page := firsts[x.matcher.bucket(sought, band)]; page != nil; page = page.lists[band].next {
			found[page] = true
		}
	}
	return found
}

// Groups is [NearDuplicates] of the pages that the index has now, at its threshold. Each call works them out afresh,
// and holds up no other call meanwhile.
func (x *DuplicateIndex) Groups() [][]string {
	x.mu.RLock()
	signed := make([]SignedPage, 0, len(x.pages))
	for _, page := range x.pages {
		signed = append(signed, page.SignedPage)
	}
	x.mu.RUnlock()
	return groupPages(signed, x.matcher.threshold)
}
