package publish_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/publish"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

var uri = regexp.MustCompile(`^https?://(?:[\w.~:/?@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})+$`)

// validate holds a file to the protocol's schema and limits, and returns its locations.
func validate(t *testing.T, content []byte, root, element string) (locations []string) {
	t.Helper()
	type node struct {
		XMLName  xml.Name
		Text     string `xml:",chardata"`
		Children []node `xml:",any"`
	}
	var file node
	must(t, xml.Unmarshal(content, &file))
	if file.XMLName != (xml.Name{Space: "http://www.sitemaps.org/schemas/sitemap/0.9", Local: root}) {
		t.Fatalf("the root is %v", file.XMLName)
	}
	if len(file.Children) == 0 || len(file.Children) > 50_000 || len(content) > 52_428_800 {
		t.Fatalf("%d entries in %d bytes", len(file.Children), len(content))
	}
	for _, entry := range file.Children {
		fields := entry.Children
		if entry.XMLName.Local != element || len(fields) == 0 || len(fields) > 2 || fields[0].XMLName.Local != "loc" {
			t.Fatalf("a bad entry: %v", entry)
		}
		location := fields[0].Text
		if len(location) < 12 || len(location) >= 2048 || len(location) < 100 && !uri.MatchString(location) {
			t.Errorf("a bad loc: %s", location)
		}
		for _, date := range fields[1:] {
			if _, err := time.Parse(time.RFC3339, date.Text); err != nil || date.XMLName.Local != "lastmod" {
				t.Errorf("a bad lastmod: %v", date)
			}
		}
		locations = append(locations, location)
	}
	return locations
}

func TestSitemapListsOnlyWhatMayBePublished(t *testing.T) {
	const odd = "/odd?a[]=1&b=%zz|^"
	long := "/long?q=" + strings.Repeat("|", 700)
	routes := testsite.Routes{
		"/robots.txt": testsite.Text("User-agent: Googlebot\nDisallow: /closed\n"),
		"/": page("Home", "", prose("us")+menu("/a", "/a-copy", "/hidden", "/variant", "/moved", "/gone", "/soft", "/closed", odd, long,
			"/file?access_token=f3A9c1D07be24xQ5", "https://blog.example.com/")),
		"/a":                page("A", "", prose("apples")),
		"/a-copy":           page("A", "", prose("apples")),
		"/hidden":           page("Hidden", `<meta name="robots" content="noindex">`, prose("secrets")),
		"/variant":          page("Variant", `<link rel="canonical" href="/a">`, prose("variants")),
		"/moved":            testsite.Redirect("/a"),
		"/gone":             testsite.Status(404),
		"/soft":             page("Page not found", "", ""),
		"/closed":           page("Closed", "", prose("doors")),
		"blog.example.com/": page("Blog", "", prose("blogs")),
		odd:                 page("Odd", "", prose("oddities")),
		long:                page("Long", "", prose("length")),

		"/file?access_token=f3A9c1D07be24xQ5": page("File", "", prose("files")),
	}
	store := memory.New()
	crawled := crawl(t, store, sitewalk.Options{Scope: sitewalk.ScopeDomain}, routes)
	sitemap, err := publish.NewSitemap(t.Context(), store, crawled, publish.SitemapOptions{})
	must(t, err)
	content := maps.Collect(sitemap.Files())[publish.SitemapName]
	want := []string{origin + "/", origin + "/a", origin + "/odd?a%5B%5D=1&b=%25zz%7C%5E"}
	if got := validate(t, content, "urlset", "url"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	leftOut := map[publish.Omission]int{
		publish.OmittedCopy: 1, publish.OmittedNotIndexable: 2, publish.OmittedNoContent: 1, publish.OmittedDisallowed: 1,
		publish.OmittedLength: 1, publish.OmittedCredentials: 1, publish.OmittedElsewhere: 1,
	}
	if !maps.Equal(sitemap.LeftOut, leftOut) || len(sitemap.OtherBases) != 1 || strings.Contains(string(content), "lastmod") {
		t.Fatalf("%+v\n%s", sitemap.Source, content)
	}

	blog, err := publish.NewSitemap(t.Context(), store, crawled, publish.SitemapOptions{Base: sitemap.OtherBases[0]})
	must(t, err)
	if len(blog.Entries) != 1 || blog.Entries[0].URL != "https://blog.example.com/" {
		t.Errorf("the subdomain has %v", blog.Entries)
	}
	for base, want := range map[string]error{"/nothing/": publish.ErrNoPages, "ftp://example.com/": sitewalk.ErrInvalid} {
		if _, err := publish.NewSitemap(t.Context(), store, crawled, publish.SitemapOptions{Base: base}); !errors.Is(err, want) {
			t.Errorf("%s gives %v, want %v", base, err, want)
		}
	}
}

func TestSitemapSplitsAtTheLimits(t *testing.T) {
	for _, test := range []struct{ urls, length, files int }{{0, 0, 0}, {50_000, 0, 1}, {50_001, 0, 3}, {53, 1_000_000, 3}} {
		sitemap := &publish.Sitemap{Source: publish.Source{Base: origin + "/"}}
		// Escaping makes a URL longer.
		url := origin + "/?" + strings.Repeat("&", test.length/100) + strings.Repeat("a", test.length/100*95)
		sitemap.Entries = slices.Repeat([]storage.SitemapEntry{{URL: url}}, test.urls)
		var names, parts []string
		listed := 0
		for name, content := range sitemap.Files() {
			names = append(names, name)
			if name != publish.SitemapName || parts == nil {
				held := bytes.Count(content, []byte("</url>")) // To parse files of this size takes too long.
				if held > 50_000 || len(content) > 52_428_800 || !bytes.HasSuffix(content, []byte("</urlset>\n")) {
					t.Errorf("%+v: %s has %d entries in %d bytes", test, name, held, len(content))
				}
				listed += held
				parts = append(parts, origin+"/"+name)
			} else if index := validate(t, content, "sitemapindex", "sitemap"); !slices.Equal(index, parts) {
				t.Errorf("the index has %q, want %q", index, parts)
			}
		}
		if len(names) != test.files || listed != test.urls {
			t.Errorf("%+v: %d URLs in %q", test, listed, names)
		}
	}
}

func TestSitemapRefusesACrawlThatMissedPages(t *testing.T) {
	synctest.Test(t, refuseCrawlsThatMissedPages)
}

func refuseCrawlsThatMissedPages(t *testing.T) {
	routes := testsite.Routes{"/": page("Home", "", menu("/a", "/b")), "/a": page("A", "", prose("a")), "/b": page("B", "", prose("b"))}
	store := memory.New()
	limited := crawl(t, store, sitewalk.Options{MaxPages: 2}, routes)
	if _, err := publish.NewSitemap(t.Context(), store, limited, publish.SitemapOptions{}); !errors.Is(err, publish.ErrIncomplete) {
		t.Errorf("a limit gives %v", err)
	}
	crawl(t, store, sitewalk.Options{}, routes)
	routes["/b"] = testsite.Status(500)
	failing := crawl(t, store, sitewalk.Options{}, routes)
	if _, err := publish.NewSitemap(t.Context(), store, failing, publish.SitemapOptions{}); !errors.Is(err, publish.ErrIncomplete) {
		t.Errorf("a failing page gives %v", err)
	}
	sitemap, err := publish.NewSitemap(t.Context(), store, failing, publish.SitemapOptions{AllowIncomplete: true})
	must(t, err)
	if len(sitemap.Entries) != 2 || len(sitemap.Warnings) != 1 {
		t.Errorf("%+v", sitemap)
	}
}

// siteOnDay has a nonce, a clock and a sidebar that change each day, and from day 3 another name and theme.
func siteOnDay(day int) testsite.Routes {
	choose := func(from int, before, after string) string {
		if day >= from {
			return after
		}
		return before
	}
	const stamp = `<p>Made at 10:00:0%d for <a href="/?nonce=%[1]d" rel="nofollow">you</a> a1b2c3d4e%[1]d</p>`
	bodies := map[string]string{
		"/":        prose("us"),
		"/steady":  prose("rocks") + fmt.Sprintf(stamp, day),
		"/edited":  prose(choose(2, "pears", "plums")),
		"/twice":   prose(fmt.Sprint("number ", min(day, 3))),
		"/picture": prose("art") + `<p><img alt="A painting" width="600" height="400" src="/` + choose(4, "old", "new") + `.jpg"></p>`,
		"/outage":  prose(choose(3, "rain", "snow")),
		"/back":    prose("boomerangs"),
	}
	if day >= 2 {
		bodies["/added"] = prose("novelty")
	}
	if day == 3 {
		delete(bodies, "/back")
	}
	routes := testsite.Routes{}
	links := menu(slices.Sorted(maps.Keys(bodies))...)
	for path, body := range bodies {
		routes[path] = testsite.HTML(fmt.Sprintf(`<!doctype html><title>%s | %s</title>%s<main><%s>About %[1]s</%[4]s>%s%s</main>`+
			`<aside><p>Tip %d of the week</p></aside>`, path, choose(3, "Acme", "Zenith"), links, choose(3, "h1", "h2"), body,
			choose(3, "", "<p>Share this page with your friends</p>"), day))
	}
	if day == 3 {
		routes["/outage"] = testsite.Status(500)
	}
	return routes
}

func TestLastModifiedIsWhenTheMainContentChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, start := memory.New(), time.Now()
		var sitemap *publish.Sitemap
		for day := 1; day <= 4; day++ {
			time.Sleep(time.Until(start.AddDate(0, 0, day)))
			var err error
			crawled := crawl(t, store, sitewalk.Options{}, siteOnDay(day))
			sitemap, err = publish.NewSitemap(t.Context(), store, crawled, publish.SitemapOptions{AllowIncomplete: true})
			must(t, err)
		}
		got := map[string]int{}
		for _, entry := range sitemap.Entries {
			got[strings.TrimPrefix(entry.URL, origin)] = max(int(entry.LastModified.Sub(start).Hours()/24), 0)
		}
		want := map[string]int{"/": 0, "/steady": 0, "/back": 0, "/edited": 2, "/added": 2, "/twice": 3, "/picture": 4, "/outage": 4}
		if !maps.Equal(got, want) {
			t.Errorf("got the days %v, want %v", got, want)
		}
		validate(t, maps.Collect(sitemap.Files())[publish.SitemapName], "urlset", "url")
	})
}
