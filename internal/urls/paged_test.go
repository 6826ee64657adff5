package urls

import "testing"

func TestUnpagedDropsOnlyThePageNumber(t *testing.T) {
	for url, want := range map[string]string{
		"/blog/page/2/": "/blog", "/blog?page=2": "/blog", "/blog?page=2&tag=a": "/blog?tag=a", "/blog?tag=a&paged=3": "/blog?tag=a",
		"/page/about": "/page/about", "/blog?per_page=2": "/blog?per_page=2", "/pages?": "/pages?",
	} {
		if got := Unpaged(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}
