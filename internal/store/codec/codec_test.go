package codec

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

func content(t testing.TB, blob storage.Blob) []byte {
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
	for kind, want := range map[storage.BlobKind]storage.Hash{
		storage.BlobHTML: "-pO9aYkiPL5mqxix9jxPkw", storage.BlobText: "vIEKzRkuiow-KW6HkqsKhw",
	} {
		if got := Blob(kind, []byte("x")).Hash; got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
}

var links = []storage.Link{
	{
		URL: "https://a.test/", Fragment: "f", Href: "/?utm_a#f", Anchor: "é", Text: storage.Span{Start: 3, End: 5},
		Rel: "nofollow", Region: storage.RegionNav, Kind: storage.LinkAnchor, Internal: true,
	},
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
	if diff := cmp.Diff([]storage.LinkTarget{{URL: "https://a.test/"}, {URL: "https://b.test/", Nofollow: true}},
		blob.Targets); diff != "" {
		t.Errorf("targets (-want +got):\n%s", diff)
	}
}

// A string is left out when it is the link before's, and a URL's start when it is the target before's.
func TestLinksThatRepeatTheOneBeforeComeBack(t *testing.T) {
	long := "https://a.test/" + strings.Repeat("é", maxShared)
	var repeating []storage.Link
	for _, url := range []string{"", "", long + "a", long + "b", long, long[:maxShared], "https://a.test/é", "https://a.test/è", long, ""} {
		full := storage.Link{URL: url, Fragment: "f", Href: "h", Anchor: "a", Rel: "r", Region: storage.RegionNav, Kind: storage.LinkAnchor}
		repeating = append(repeating, full, full)
		for i := range stringsOf(&full) {
			lacking := full
			*stringsOf(&lacking)[i] = ""
			repeating = append(repeating, lacking)
		}
	}
	blob, _ := Links(repeating, nil)
	got, err := ReadLinks(content(t, blob))
	if diff := cmp.Diff(repeating, got); diff != "" || err != nil {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestPackedLinksOutliveTheNextPage(t *testing.T) {
	one := []storage.Link{{URL: "https://a.test/"}} // Too short to be compressed.
	blob, outline := Links(one, nil)
	Links(links[1:], nil)
	if got, err := ReadLinks(content(t, blob)); !cmp.Equal(got, one) ||
		!cmp.Equal(outline.Targets, []Target{{URL: one[0].URL}}) || err != nil {
		t.Errorf("got %+v and the outline %+v, %v", got, outline, err)
	}
}

var details = storage.Details{
	IDs:            []string{"top", "", strings.Repeat("é", 200)},
	Headings:       []storage.Heading{{Level: 1, Text: `"<A>"`}, {Level: 6}},
	Resources:      []storage.Resource{{Kind: "script", URL: "https://a.test/a.js"}, {Kind: "frame"}},
	Titles:         []string{"A & B"},
	Images:         []storage.Image{{Alt: new("")}, {URL: "https://a.test/a.png"}},
	StructuredData: []storage.StructuredData{{Format: "json-ld", JSON: []byte(`{"@type":"Thing"}`)}},
	Main:           &storage.Span{},
	Doctype:        true,
}

func TestDetailsComeBack(t *testing.T) {
	for _, want := range []storage.Details{details, {}, {Headings: details.Headings}, {Lang: "de"}} {
		got, err := ReadDetails(content(t, Details(want)))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("error %v (-want +got):\n%s", err, diff)
		}
	}
}

func TestDamagedDetailsGiveNothing(t *testing.T) {
	whole := content(t, Details(details))
	damaged := [][]byte{append(slices.Clone(whole), '}'), bytes.Replace(whole, []byte("true"), []byte("1234"), 1)}
	for n := range whole {
		damaged = append(damaged, whole[:n])
	}
	for _, content := range damaged {
		if got, err := ReadDetails(content); !errors.Is(err, errDamaged) || !cmp.Equal(got, storage.Details{}) {
			t.Fatalf("%q gave %+v, error %v", content, got, err)
		}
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
	_, newerDetails := ReadDetails([]byte{9})
	_, sharesTooMuch := ReadOutline([]byte{listVersion, 1, 1, 0, 0, 0})
	if !errors.Is(sharesTooMuch, errDamaged) {
		t.Errorf("a first target that starts as the one before it gave the error %v", sharesTooMuch)
	}
	for err, want := range map[error]string{
		damaged: "damaged", newerMethod: "newer sitewalk", newerList: "newer sitewalk", newerDetails: "newer sitewalk",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

// Damaged data gives an error and never a panic, and a sitemap or details that are accepted survive repacking.
func FuzzRead(f *testing.F) {
	var sitemap Sitemap
	sitemap.Add(storage.SitemapEntry{URL: "https://example.test/", LastModified: time.Unix(0, 0).UTC()})
	sitemap.Add(storage.SitemapEntry{
		URL: "https://example.test/a", Translations: []storage.Translation{{Hreflang: "de", URL: "https://example.test/b"}},
	})
	links, _ := Links([]storage.Link{{URL: "https://example.test/", Text: storage.Span{Start: 1, End: 2}}}, []string{"a"})
	f.Add([]byte(sitemap))
	f.Add(content(f, links))
	f.Add(content(f, Details(details)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, outlineErr := ReadOutline(data)
		if _, err := ReadLinks(data); err == nil && outlineErr != nil {
			t.Errorf("the links can be read, and their outline gives %v", outlineErr)
		}
		if read, err := ReadDetails(data); err == nil {
			packed := Details(read)
			if again, err := ReadDetails(content(t, packed)); err != nil || Details(again).Hash != packed.Hash {
				t.Errorf("the details %+v became %+v, error %v", read, again, err)
			}
		}
		read, _ := ReadSitemap(data)
		var again Sitemap
		for entry := range read.All() {
			again.Add(entry)
		}
		if got, want := len(slices.Collect(again.All())), len(slices.Collect(read.All())); got != want {
			t.Errorf("%d entries became %d", want, got)
		}
	})
}
