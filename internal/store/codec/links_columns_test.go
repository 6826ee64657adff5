package codec

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/storage"
)

func randomLinks(random *rand.Rand) []storage.Link {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	list, start := make([]storage.Link, random.IntN(30)), 0
	for i := range list {
		link := &list[i]
		link.URL = pick("", "https://a.test/", "https://a.test/Map.html", "https://a.test/b/get", "mailto:x@a.test")
		link.Internal = len(link.URL) > 15
		link.Fragment, link.Anchor = pick("", "", "get(int)", "top"), pick("", "Map", "get", "Read more")
		link.Href, link.Rel = pick("", "", "", "/?utm_source=a"), pick("", "", "", "nofollow")
		link.Region, link.Hidden = storage.Region(pick("", "", "nav")), random.IntN(4) == 0
		start += random.IntN(8) // So some overlap.
		if length := []int{0, len(link.Anchor), 200}[random.IntN(3)]; length > 0 {
			link.Text = storage.Span{Start: start, End: start + length}
		}
	}
	return list
}

func TestLinksInColumnsAndInRowsReadAlikeAndHaveOneHash(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		want := randomLinks(random)
		columns, outline := Links(want, nil)
		b := linkBuffers{indexes: map[string]int{}}
		b.packItems(want)
		rows := Blob(storage.BlobLinks, append(appendOutline([]byte{listVersion}, outline), b.items...))
		if rows.Hash != columns.Hash {
			t.Fatalf("the hash is %s in columns and %s in rows", columns.Hash, rows.Hash)
		}
		for _, blob := range []storage.Blob{columns, rows} {
			got, err := ReadLinks(content(t, blob))
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Fatalf("links, error %v (-want +got):\n%s", err, diff)
			}
		}
	}
}

func TestABriefHasItsOwnHashAndItsSignaturesKey(t *testing.T) {
	whole := storage.PageBlobs{Signature: Blob(storage.BlobSignature, []byte("one")).Hash}
	brief := storage.PageBlobs{Signature: Brief([]byte("one"), []byte("b")).Hash}
	other := storage.PageBlobs{Signature: Brief([]byte("two"), []byte("b")).Hash}
	if IsBrief(whole.Signature) || !IsBrief(brief.Signature) || !SameSignature(whole, brief) || SameSignature(brief, other) {
		t.Errorf("whole %s, brief %s, another's %s", whole.Signature, brief.Signature, other.Signature)
	}
}
