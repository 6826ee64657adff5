package urls

import "testing"

func TestPaged(t *testing.T) {
	for url, want := range map[string][2]string{
		"/blog/page/7/":        {"/blog", "/blog/page/2/"},
		"/page-12.html":        {"", "/page-2.html"},
		"/news?page=3&sort=a":  {"/news?sort=a", "/news?page=2&sort=a"},
		"/news?sort=a&paged=1": {"/news?sort=a", "/news?sort=a&paged=2"},
		"/blog?per_page=2":     {"/blog?per_page=2", ""},
		"/page/about":          {"/page/about", ""},
		"/page/7/print":        {"/page/7/print", ""},
	} {
		if unnumbered, second := Paged(url); [2]string{unnumbered, second} != want {
			t.Errorf("%s gives %q and %q, want %q", url, unnumbered, second, want)
		}
	}
}

func TestWithOrigin(t *testing.T) {
	for typed, want := range map[string]string{
		"example.com/a": "https://www.example.com/a", "blog.example.com/a": "https://blog.example.com/a",
		"notexample.com/a": "notexample.com/a", "/a": "/a",
	} {
		if got := WithOrigin("https://www.example.com/", typed); got != want {
			t.Errorf("%s gives %s, want %s", typed, got, want)
		}
	}
}
