// Package successor finds, for each page that is gone, the live page that has taken its place.
package successor

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// Page is what identifies a page. Its size does not depend on the page's.
type Page struct {
	URL string
	// Newest and Oldest are the ages of the crawls that had it. The live pages' crawl is of age 0.
	Newest, Oldest int
	// Hollow is true if it only says that it was not found, sends visitors on, or is blank.
	Hollow bool

	text sketch
	// These are sorted hashes of words. title has the H1's too, and folders those of the whole path.
	title, slug, folders []uint32
	// place is its URL below the site's root.
	place    string
	language string
	isList   bool
}

// Read profiles some pages of a crawl, in order. root is the URL of the site's top folder.
func Read(ctx context.Context, s *snapshot.Snapshot, rows []*model.Row, root string) ([]*Page, error) {
	pages := make([]*Page, 0, len(rows))
	if s.Minimal {
		for _, row := range rows {
			pages = append(pages, newPage(row, root))
		}
		return pages, nil
	}
	boilerplate, err := s.Boilerplate(ctx)
	if err != nil {
		return nil, err
	}
	profile := func(read *model.LaidOut) *Page {
		page := newPage(read.Row, root)
		page.text = newSketch(boilerplate.OwnText(&read.Page))
		page.title = words(boilerplate.OwnTitle(read.Row))
		kind := pagekind.Of(read.Row.Page, &read.Details, read.Text, len(read.Links), pagekind.ShellWords)
		page.Hollow = kind != pagekind.Ordinary && kind != pagekind.EmptyShell
		return page
	}
	for page, err := range model.ScanMain(ctx, s.Site, rows, model.Details, profile) {
		if err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}

func newPage(row *model.Row, root string) *Page {
	place := strings.TrimPrefix(row.URL, root)
	return &Page{
		URL: row.URL, place: place, slug: urlWords(slugOf(row.URL)), folders: urlWords(place),
		language: model.PrimaryLanguage(row.Language), isList: row.IsListPage(),
	}
}

// slugOf returns the part of a URL that names its page: the values in its query, or else the last segment of its path.
func slugOf(url string) string {
	url, _ = urls.Paged(url)
	file, query, _ := strings.Cut(urls.RequestURI(url), "?")
	if query == "" {
		return path.Base(strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/index"))
	}
	var values []string
	for pair := range strings.SplitSeq(query, "&") {
		values = append(values, pair[strings.IndexByte(pair, '=')+1:])
	}
	return strings.Join(values, " ")
}

func urlWords(part string) []uint32 { return words(strings.ReplaceAll(urls.Unescape(part), "_", " ")) }

func words(text string) (hashes []uint32) {
	const longest = 500
	for hash := range textutil.Hashes(textutil.Truncate(text, longest)) {
		hashes = append(hashes, mix(hash))
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

const odd = 0x9e3779b97f4a7c15

func mix(hash uint64) uint32 { return uint32((hash ^ hash>>32) * odd >> 32) }

// keys returns what the page is looked up by: some of its word pairs, the words of its names, and those names whole.
func (p *Page) keys() []uint32 {
	const textKeys = 64
	keys := slices.Concat(p.text.lowest[:min(textKeys, len(p.text.lowest))], p.title, p.slug)
	keys = append(keys, mix(xxhash.Sum64String(p.place)))
	for _, name := range [][]uint32{p.title, p.slug} {
		whole := uint64(0)
		for _, word := range name {
			whole = (whole + uint64(word)) * odd
		}
		if name != nil {
			keys = append(keys, mix(whole))
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// livedWith reports whether some crawl had both pages, so that neither is just a later address of the other.
func (p *Page) livedWith(other *Page) bool {
	return p.Newest <= other.Oldest && other.Newest <= p.Oldest
}

const (
	sketchSize = 256
	// minPairs is how many word pairs it takes to know a page by its text.
	minPairs = 8
)

// sketch stands for a text by the lowest hashes of its word pairs. Unlike a signature it is exact for a short text, tells
// how much of one text lies in another, and can be looked up.
type sketch struct {
	lowest []uint32
	pairs  int
}

func newSketch(text string) sketch {
	var hashes []uint32
	previous := uint64(0)
	for word := range textutil.Hashes(text) {
		hashes = append(hashes, mix(previous*odd+word))
		previous = word
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	if len(hashes) < minPairs {
		return sketch{}
	}
	return sketch{slices.Clone(hashes[:min(len(hashes), sketchSize)]), len(hashes)}
}

// compare estimates the share of their word pairs that two texts have in common, and the share of the first's that the second has.
func (s sketch) compare(other sketch) (alike, kept float64) {
	a, b := s.lowest, other.lowest
	i, j, shared := 0, 0, 0
	for i < len(a) && j < len(b) {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			i++
			j++
			shared++
		}
	}
	if shared == 0 {
		return 0, 0
	}
	// Past the end of a sketch that is only a sample, nothing is known.
	if i == s.pairs {
		j = len(b)
	} else if j == other.pairs {
		i = len(a)
	}
	return 2 * float64(shared) / float64(i+j), float64(shared) / float64(i)
}
