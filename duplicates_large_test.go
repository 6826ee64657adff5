package sitewalk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
)

// Past some number of pages, only candidates are profiled, in a second pass.
func TestNearDuplicatesDoNotDependOnHowManyOtherPagesThereAre(t *testing.T) {
	words := func(name string, count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "%sw%d ", name, i)
		}
		return text.String()
	}
	pages := []sitewalk.SignedPage{
		{URL: "/a", Signature: sitewalk.Sign(words("a", 200))},
		{URL: "/a-copy", Signature: sitewalk.Sign(words("a", 200))},
		{URL: "/b", Signature: sitewalk.Sign(words("b", 200))},
		{URL: "/empty"},
		{URL: "/z-far-from-b", Signature: sitewalk.Sign(words("b", 170))},
		{URL: "/z-near-a", Signature: sitewalk.Sign(words("a", 190))},
	}
	for i := range 16_100 {
		pages = append(pages, sitewalk.SignedPage{URL: fmt.Sprint("/other/", i), Signature: sitewalk.Sign(words(fmt.Sprint(i), 40))})
	}
	for _, count := range []int{6, len(pages)} {
		if diff := cmp.Diff([][]string{{"/a", "/a-copy", "/z-near-a"}}, sitewalk.NearDuplicates(pages[:count])); diff != "" {
			t.Errorf("%d pages (-want +got):\n%s", count, diff)
		}
	}
}
