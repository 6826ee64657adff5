package sitewalk_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// fill repeats a piece to about n bytes, with "#" counting the repeats.
func fill(n int, piece string) string {
	var text strings.Builder
	for i := 0; text.Len() < n; i++ {
		text.WriteString(strings.ReplaceAll(piece, "#", fmt.Sprint(i)))
	}
	return text.String()
}

func ideographs(n int) string {
	text := make([]rune, n/3)
	for i := range text {
		text[i] = 0x4e00 + rune(i%20_000)
	}
	return string(text)
}

// shape is a file that invites work out of proportion to its size.
type shape struct {
	// path is where it is served, or else the homepage's header that it is.
	name, path string
	build      func(n int) string
}

// of makes a shape of parts, each of which is filled to an equal share if it starts with "*".
func of(name, path string, parts ...string) shape {
	return shape{name, path, func(n int) (file string) {
		share := n / strings.Count("\x00"+strings.Join(parts, "\x00"), "\x00*")
		for _, part := range parts {
			if piece, repeated := strings.CutPrefix(part, "*"); repeated {
				part = fill(share, piece)
			}
			file += part
		}
		return file
	}}
}

var shapes = []shape{
	of("words", "/", "*word# "),
	of("links", "/", "*<a href=/page/#>link</a>"),
	of("open elements", "/", "*<span>", "*</i><li>"),
	of("nested headings", "/", "*<h1><div>", "*word "),
	of("nested items", "/", "*<b itemscope itemprop='a b c d'>", "*<i itemprop='a b c d'>word "),
	of("attributes, then tags", "/", "<p", "* a#", ">", "*<b c>"),
	of("attributes, then tags, in a legacy charset", "/", "\xe9<p", "* a#", ">", "*<b c>"),
	of("a long base", "/", "<base href=/", "*x", "/>", "*<a href=#><img src=#>"),
	of("a rel that repeats", "/", "<link rel='", "*next ", "' href=", "*x", ">"),
	of("a srcset", "/", "<img srcset='", "*a#, ", "'>"),
	of("a long path", "/", "<a href='", "*é/../", "'>"),
	of("a deep path", "/", "<a href='", "*é/", "'>"),
	of("a long query in a legacy charset", "/", "<meta charset=koi8-r><a href='?", "*\xf1&eacute;", "'>"),
	of("a long host", "/", "<a href=//", "*a.", ">"),
	of("a long password", "/", "<a href='//", "*é@", "'>"),
	of("a long opaque URL", "/", "<a href='data:", "*é ", "'>"),
	of("nested session ids", "/", "<a href=/", "*(S(aaaaaaaaaaaaaaaa))/", ">"),
	{"a long foreign host", "/", func(n int) string { return "<a href=//" + ideographs(n) + ">" }},
	of("at signs", "/", "*//a@"),
	of("entities", "/", "*&notin"),
	of("JSON-LD types", "/", `<script type=application/ld+json>[`, `*{"@type":"T#"},`, "]"),
	of("JSON-LD wrappers", "/", `<script type=application/ld+json>{`, "*; ", "x"),
	of("tiny blocks", "/", "*<h2>a</h2><p>#"),
	of("nested lists and quotations", "/", "*<blockquote><ul><li>#"),
	of("nested tables", "/", "*<table><tr><td>a<td>#"),
	of("cells that span", "/", "<table>", "*<tr><td colspan=1000 rowspan=60000>a<td>#"),
	of("styles and a link over many blocks", "/", "<b><i><s><code><sup><a href=/x>", "*<div>word #</div>"),
	of("pictures in one long block", "/", "<p>", "*word word. <img src=/#>"),
	of("lines of code", "/", "<pre>", "*a\n"),
	of("white space in code, then lines", "/", "<pre>a", "* ", "\n", "*<div></div>"),
	of("permalink marks in a long link", "/", "<meta charset=utf-8><a href=", "*x", "><span hidden>", "*<b>¶</b>"),
	of("streamed parts", "/", "*<!--$?--><template id='B:#'></template>a<!--/$-->", "*<div hidden id='S:#'><p>word #</p></div>"),
	of("a list of types", "Content-Type", "text/html", "*,a=b"),
	of("a date with many commas", "X-Robots-Tag", "unavailable_after: 1", "*,1"),
	of("links in a header", "Link", "*</#>; rel=next, "),
	of("sitemap entries", "/sitemap.xml", "<urlset>", "*<url><loc>/page/#</loc></url>"),
	of("sitemap nesting", "/sitemap.xml", "<urlset><url>", "*<a>", "*</b>"),
	of("sitemap attributes", "/sitemap.xml", "<urlset", "* a#", ">", "*<b c>"),
	of("sitemap ampersands", "/sitemap.xml", "<urlset><url><loc>", "*&amp;", "</loc></url>"),
	of("a sitemap index", "/sitemap.xml", "<sitemapindex>", "*<sitemap><loc>/#</loc></sitemap>"),
	of("a text sitemap on one line", "/sitemap.xml", "*https://example.test/# "),
	of("robots.txt wildcards", "/robots.txt", "User-agent: *\n", "*Disallow: /*a#*b\n"),
	of("robots.txt agents", "/robots.txt", "*User-agent: a\nCrawl-delay: 1\n"),
}

// sizes returns a small size for the shape and eight times that, within the limits of
// robots.txt and of a header.
func (s shape) sizes(small int) (int, int) {
	if s.path != "/" && s.path != "/sitemap.xml" {
		small = min(small, 30<<10)
	}
	return small, 8 * small
}

// cost crawls a site with a file of the shape, and writes its Markdown if it is a page. It returns the time and the bytes allocated.
func (s shape) cost(t testing.TB, n int) (time.Duration, float64) {
	file := s.build(n)
	routes := Routes{"/": HTML("")}
	if strings.HasPrefix(s.path, "/") {
		routes[s.path] = HTML(file)
	} else {
		routes["/"] = HTML("", s.path+": "+file)
	}
	crawler, err := sitewalk.New(memory.New(), sitewalk.Options{MaxPages: 1, MaxURLs: sitewalk.NoLimit, Order: sitewalk.OrderSitemapsFirst})
	if err != nil {
		t.Fatal(err)
	}
	crawler = crawler.With(sitewalk.Wiring{Transport: New(t, routes).Transport()})
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&before)
	start := time.Now()
	if crawl, err := crawler.Crawl(t.Context(), origin); err != nil || crawl.Counts.OK != 1 {
		t.Fatalf("got %+v, %v", crawl, err)
	}
	if s.path == "/" {
		if _, err := sitewalk.MainContent(origin, []byte(file)); err != nil {
			t.Fatal(err)
		}
	}
	runtime.ReadMemStats(&after)
	return time.Since(start), float64(after.TotalAlloc - before.TotalAlloc)
}

func TestAllocationGrowsInStepWithTheInput(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			small, large := shape.sizes(32 << 10)
			_, less := shape.cost(t, small)
			if _, more := shape.cost(t, large); more > 16*less {
				t.Errorf("8 times the input takes %.0f times the memory", more/less)
			}
		})
	}
}

// BenchmarkGrowth reports what 8 times the input costs: 8 is linear and 64 quadratic.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			small, large := shape.sizes(1 << 20)
			var times [2]time.Duration
			var bytes [2]float64
			for b.Loop() {
				for i, n := range []int{small, large} {
					elapsed, allocated := shape.cost(b, n)
					times[i] += elapsed
					bytes[i] += allocated
				}
			}
			b.ReportMetric(float64(times[1])/float64(times[0]), "x-time")
			b.ReportMetric(bytes[1]/bytes[0], "x-alloc")
			b.ReportMetric(bytes[1]/float64(b.N*large), "alloc/byte")
		})
	}
}
