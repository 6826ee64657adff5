package templates_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func teasers(first, end int) string {
	return each(first, end, func(i int) string {
		return "<div><h2>" + link("/story/"+word(i), word(i)) + "</h2>" + prose(word(i), 1) + "</div>"
	})
}

// firstPages crawls a site with a homepage, and returns the FirstPage of each path that has one.
func firstPages(t *testing.T, s *site) map[string]string {
	t.Helper()
	if s.html["/"] == "" {
		s.add("/", home, "Start", "", "<h1>Start</h1>")
	}
	graphs, _ := s.crawl(t, sitewalk.Options{})
	if len(graphs) != len(s.html) {
		t.Fatalf("read %d of %d pages", len(graphs), len(s.html))
	}
	firsts := map[string]string{}
	for path, graph := range graphs {
		if graph.FirstPage != "" {
			firsts[path] = strings.TrimPrefix(graph.FirstPage, origin)
		}
	}
	return firsts
}

func TestLaterPagesByURL(t *testing.T) {
	for later, first := range map[string]string{
		"/blog/page/2/": "/blog/", "/blog/page/2": "/blog/", "/blog/page2/": "/blog/", "/blog/page-2.html": "/blog/index.html",
		"/blog?page=2": "/blog", "/blog?page=1": "/blog", "/?paged=2": "/", "/?cat=3&paged=2": "/?cat=3", "/list?start=20": "/list",
		"/list?limit=20&offset=20": "/list", "/list?after=x7f": "/list", "/list/p2": "/list", "/list-2.html": "/list.html",
		"/list/index2.html": "/list/index.html", "/list/2/": "/list/", "/post/comment-page-2/": "/post/", "/liste/seite/2": "/liste",
		"/list/page/2": "/list/page/1", "/list?p=2": "/list", "/list_2.html": "/list_1.html",
	} {
		t.Run(later, func(t *testing.T) {
			s := newSite()
			s.add(first, other, "Stories", "", "<h1>Stories</h1>"+teasers(0, 5)+link(later, "Next"))
			s.add(later, other, "Stories (page 2)", "", "<h1>Stories</h1>"+teasers(5, 7))
			if got := firstPages(t, s); len(got) != 1 || got[later] != first {
				t.Errorf("got the first pages %v, want only %s", got, first)
			}
		})
	}
}

func TestNumbersThatCountNoPages(t *testing.T) {
	story := func(subject string) string { return "<h1>" + subject + "</h1>" + prose(subject, 4) }
	list := func(heading string, first int) string { return "<h1>" + heading + "</h1>" + teasers(first, first+5) }
	for _, c := range []struct{ first, firstTitle, firstMain, anchor, second, title, main string }{
		{"/product", "Products", list("Products", 0), "2", "/product/2", "Hat", story("Hat")},
		{"/show", "Show", story("Show"), "Next", "/show?id=2", "Show", story("Show again")},
		{"/", "Blog", list("Blog", 0), "Next", "/?p=2", "Hello", story("Hello")},
		{"/", "Start", story("Start"), "About", "/?page=2", "About", story("About")},
		{"/2024/", "Archive", list("Archive", 0), "2", "/2024/2/", "Archive", list("Archive", 3)},
		{"/hello/", "Hello", story("Hello"), "Next post", "/hello-2/", "Hello", story("Hello again")},
		{"/chapter-1", "Chapter 1", story("Chapter 1"), "2", "/chapter-2", "Chapter 2", story("Chapter 2")},
		{"/c/phone", "Phone", list("Phone", 0), "Phone 2", "/c/phone-2", "Phone 2", list("Phone 2", 5)},
		{"/list", "List", list("List", 0), "1", "/list?page=1", "List", list("List", 0)},
	} {
		t.Run(c.second, func(t *testing.T) {
			s := newSite()
			s.add(c.first, other, c.firstTitle, "", c.firstMain+link(c.second, c.anchor))
			s.add(c.second, other, c.title, "", c.main)
			if got := firstPages(t, s); len(got) != 0 {
				t.Errorf("got the first pages %v, want none", got)
			}
		})
	}
}

func TestRelPrevLeadsToTheStartOfAList(t *testing.T) {
	for name, beforeFirst := range map[string]string{"a chain": "/", "a ring": "/list/oldest"} {
		t.Run(name, func(t *testing.T) {
			s := newSite()
			before := beforeFirst
			for i, path := range []string{"/list", "/list/older", "/list/oldest"} {
				s.add(path, other, "Stories", "", "<h1>Stories</h1>"+teasers(5*i, 5*i+5)+`<a rel="prev" href="`+before+`">Newer</a>`)
				before = path
			}
			if got := firstPages(t, s); len(got) != 2 || got["/list/older"] != "/list" || got["/list/oldest"] != "/list" {
				t.Errorf("got the first pages %v, want /list for the other two", got)
			}
		})
	}
}
