package parse

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func listingOf(name string, rows int) []byte {
	var page strings.Builder
	for i := range rows {
		fmt.Fprintf(&page, `<ul class="%s"><li id="r%d">Row <a class="link" href="/%[1]s/%[2]d">%[1]s <b>%[2]d</b></a></li></ul>`, name, i)
	}
	return []byte(page.String())
}

func TestPagesOfAnySizeReadTheSameInUsedMemory(t *testing.T) {
	const tagsPerRow = 8
	sizes := []int{3, largeTags / tagsPerRow * 3, largeTags / tagsPerRow * 2, 40, 2}
	for i, rows := range sizes {
		in := Input{URL: "https://example.com/", HTML: listingOf(fmt.Sprint("list", i), rows), MaxLinks: -1}
		want := Read(in)
		in.Transient = true
		got := Read(in)
		if len(got.Links) != rows || !reflect.DeepEqual(got.Marked(), want.Marked()) {
			t.Errorf("%d rows: %d links, or another layout", rows, len(got.Links))
		}
		if string(got.TextBytes()) != want.Text {
			t.Errorf("%d rows: the bytes of the text differ from it", rows)
		}
		if names := string(got.buffers.names); strings.Contains(names, "link") {
			t.Errorf("%d rows: the names of an element without a box were kept", rows)
		}
		got.Release()
	}
}
