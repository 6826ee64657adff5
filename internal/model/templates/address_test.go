package templates

import (
	"strings"
	"testing"
)

func TestWhatAURLCallsItsList(t *testing.T) {
	for uri, want := range map[string]string{
		"/tag/apt/": "tag", "/de/product-category/hats/page/3/": "category", "/index.php?title=Category:Oaks": "category",
		"/?author=3": "author", "/?m=202402": "date", "/blog/2024/02/09/": "date", "/news/index.html": "news", "/tags/": "tag",
		"/2024/02/hello/": "", "/archives/123": "", "/?p=2024": "", "/tag/2024/02/hello": "", "/?": "", "/?m=2": "", "/%zz/:/": "",
		strings.Repeat("/2024", 40): "",
	} {
		address := readAddress("https://example.com" + uri)
		if got := address.listWord(); got != want {
			t.Errorf("%s is a list of %q, want %q", uri, got, want)
		}
	}
}
