package sitewalk_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func TestRobotsTxtInUTF16(t *testing.T) {
	const rules = "User-agent: *\r\nCrawl-delay: 2\r\nDisallow: /café\r\nSitemap: " + origin + "/map\r\n"
	littleEndian := textutil.ToUTF16([]byte(rules))
	bigEndian := make([]byte, len(littleEndian))
	for i := range bigEndian {
		bigEndian[i] = littleEndian[i^1]
	}
	for order, file := range map[string][]byte{"little-endian": littleEndian, "big-endian": bigEndian} {
		robots := sitewalk.ParseRobots(file)
		equal(t, order+": allowed for us", robots.Check("SitewalkBot", "/caf%C3%A9").Allowed, false)
		equal(t, order+": allowed for Google", robots.Check("Googlebot", "/caf%C3%A9").Allowed, true)
		for _, name := range []string{"SitewalkBot", "Googlebot"} {
			scenario(t, order+" is obeyed as "+name, func(w *world) {
				w.options.UserAgent.Name = name
				started := time.Now()
				crawl := w.serve(Routes{"/robots.txt": Text(string(file)), "/": Links("/caf%C3%A9"), "/map": Sitemap()}).crawl()
				w.wantOutcomes(crawl, "/ ok", "/caf%C3%A9 disallowed robots")
				w.wantRequests("/robots.txt", "/", "/map")
				equal(w.T, "it kept the delay", time.Since(started) >= 2*time.Second, true)
			})
		}
	}

	kept := func(w *world, file string) string {
		crawl := w.serve(Routes{"/robots.txt": Text(string(textutil.ToUTF16([]byte(file)))), "/": Links()}).crawl()
		text, err := crawl.RobotsText(w.Context(), crawl.Robots[0])
		w.must(err)
		equal(w.T, "the copy is in UTF-16", sitewalk.ParseRobots(text).UTF16, true)
		text, _ = textutil.DecodeBOM(text)
		return string(text)
	}
	scenario(t, "its copy has no secret", func(w *world) {
		w.sendSecret("X-Key", "opensesame-1234567")
		equal(w.T, "the copy", kept(w, "User-agent: *\nAllow: /opensesame-1234567"), "User-agent: *\nAllow: /"+strings.Repeat("x", 18))
	})
	scenario(t, "a page in its place is not kept by minimal retention", func(w *world) {
		w.options.Keep = sitewalk.KeepMinimal
		equal(w.T, "the copy", kept(w, "<html>\n<p>Our prices"), "<html>")
	})

	long := "User-agent: *\n" + strings.Repeat("#", 250<<10-27) + "\nDisallow: /cut"
	equal(t, "allowed by half a rule", sitewalk.ParseRobots(textutil.ToUTF16([]byte(long))).Check("a", "/cut").Allowed, true)
}
