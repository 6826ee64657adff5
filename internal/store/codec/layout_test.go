package codec

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

const laidOutLength = 300

var laidOut = layout.Layout{
	Groups: []layout.Group{
		{Kind: layout.OrderedList, Start: 7}, {Kind: layout.Item, Parent: 1}, {Kind: layout.HeaderCell, Parent: 1, Columns: 2, Rows: 300},
	},
	Blocks: []layout.Block{
		{Text: storage.Span{End: 4}, Kind: layout.Heading, Level: 6, Anchor: "é", Score: layout.MaxScore, Place: 65535, Group: 3},
		{Text: storage.Span{Start: 5, End: 5}, Linked: true, Region: storage.RegionFooter, Depth: 200},
		{Text: storage.Span{Start: 5, End: laidOutLength}, Kind: layout.Code, Language: "go", Group: 2},
	},
	Styles: []layout.Style{
		{Kind: layout.Strong, Text: storage.Span{Start: 1, End: 200}},
		{Kind: layout.Subscript, Text: storage.Span{Start: 2, End: 3}},
	},
	Images: []layout.Image{{Block: 1, At: 5, URL: "https://a.test/a.png", Alt: "A", Link: "https://a.test/"}},
}

func TestALayoutComesBack(t *testing.T) {
	got, err := ReadLayout(content(t, Layout(&laidOut)), laidOutLength)
	if diff := cmp.Diff(laidOut, got); diff != "" || err != nil {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestALayoutThatIsCutOrOverrunsItsTextIsDamaged(t *testing.T) {
	whole := content(t, Layout(&laidOut))
	for n := range whole {
		if _, err := ReadLayout(whole[:n], laidOutLength); err == nil {
			t.Errorf("the first %d of %d bytes were read", n, len(whole))
		}
	}
	if _, err := ReadLayout(whole, laidOutLength-1); err == nil {
		t.Error("a layout was read for a shorter text")
	}
}
