package pack

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

func content(t *testing.T, blob storage.Blob) []byte {
	t.Helper()
	content, err := Content(blob.Data)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestBlobsComeBackAndAreNeverMuchLarger(t *testing.T) {
	for text, limit := range map[string]int{"": 1, "x": 2, strings.Repeat("<p>text</p>", 100_000): 2000} {
		blob := Blob(storage.BlobHTML, []byte(text))
		if string(content(t, blob)) != text || len(blob.Data) > limit {
			t.Errorf("%d bytes were packed into %d, or came back changed", len(text), len(blob.Data))
		}
	}
}

// The values were computed apart from this package, by the rule in its comment.
func TestHashesAreOfKindAndContent(t *testing.T) {
	for kind, want := range map[storage.BlobKind]storage.Hash{storage.BlobHTML: "-pO9aYkiPL5mqxix9jxPkw", storage.BlobText: "vIEKzRkuiow-KW6HkqsKhw"} {
		if got := Blob(kind, []byte("x")).Hash; got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}

var links = []storage.Link{
	{URL: "https://a.test/", Fragment: "f", Href: "/?utm_a#f", Anchor: "é", Text: storage.Span{Start: 3, End: 5}, Rel: "nofollow", Region: storage.RegionNav, Kind: storage.LinkAnchor, Internal: true},
	{URL: "https://b.test/", Rel: "ugc", Kind: storage.LinkArea},
	{URL: "https://a.test/", Kind: storage.LinkRefresh, Internal: true},
	{URL: "mailto:x@a.test", Text: storage.Span{Start: 300, End: 301}, Kind: storage.LinkAnchor},
	{Href: "http://[", Kind: storage.LinkAnchor},
}

func TestLinksComeBack(t *testing.T) {
	blob, outline := Links(links, []string{"https://a.test/canonical"})
	got, err := ReadLinks(content(t, blob))
	if diff := cmp.Diff(links, got); diff != "" || err != nil {
		t.Errorf("links, error %v (-want +got):\n%s", err, diff)
	}
	if got, err := ReadOutline(content(t, blob)); !cmp.Equal(got, outline) || len(got.References) != 1 || err != nil {
		t.Errorf("got the outline %+v, %v; want %+v", got, err, outline)
	}
	if diff := cmp.Diff([]storage.LinkTarget{{URL: "https://a.test/"}, {URL: "https://b.test/", Nofollow: true}}, blob.Targets); diff != "" {
		t.Errorf("targets (-want +got):\n%s", diff)
	}
}

func TestDamagedAndNewerDataAreErrors(t *testing.T) {
	blob, _ := Links(links, nil)
	whole := content(t, blob)
	for n := range whole {
		if _, err := ReadLinks(whole[:n]); err == nil {
			t.Errorf("the first %d of %d bytes were read as links", n, len(whole))
		}
	}
	zipped := Blob(storage.BlobText, bytes.Repeat([]byte("text "), 100)).Data
	zipped[len(zipped)-6]++
	_, damaged := Content(zipped)
	_, newerMethod := Content([]byte{9})
	_, newerList := ReadSitemap([]byte{9})
	for err, want := range map[error]string{damaged: "damaged", newerMethod: "newer sitewalk", newerList: "newer sitewalk"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

// Damaged data gives an error and never a panic, and a sitemap that is accepted survives repacking.
func FuzzRead(f *testing.F) {
	var sitemap Sitemap
	sitemap.Add(storage.SitemapEntry{URL: "https://example.test/", LastModified: time.Unix(0, 0).UTC()})
	sitemap.Add(storage.SitemapEntry{URL: "https://example.test/a", Translations: []storage.Translation{{Hreflang: "de", URL: "https://example.test/b"}}})
	links, _ := Links([]storage.Link{{URL: "https://example.test/", Text: storage.Span{Start: 1, End: 2}}}, []string{"a"})
	f.Add([]byte(sitemap))
	f.Add(links.Data[1:])
	f.Fuzz(func(t *testing.T, content []byte) {
		_, outlineErr := ReadOutline(content)
		if _, err := ReadLinks(content); err == nil && outlineErr != nil {
			t.Errorf("the links can be read, and their outline gives %v", outlineErr)
		}
		read, _ := ReadSitemap(content)
		var again Sitemap
		for entry := range read.All() {
			again.Add(entry)
		}
		if got, want := len(slices.Collect(again.All())), len(slices.Collect(read.All())); got != want {
			t.Errorf("%d entries became %d", want, got)
		}
	})
}
