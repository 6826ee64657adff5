package sitewalk_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func inUTF16(text string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func TestSitemapForms(t *testing.T) {
	urlset := func(locs ...string) string {
		return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>` + strings.Join(locs,
			"</loc></url><url><loc>") + "</loc></url></urlset>"
	}
	const a, b = origin + "/a", origin + "/b"
	plain := urlset(a, b)
	for name, test := range map[string]struct{ file, want, warning, err string }{
		"a URL set": {
			file: `<?xml version="1.0" encoding="UTF-8"?><?xml-stylesheet href="s.xsl"?><!-- c -->` + plain, want: "/a /b",
		},
		"gzipped":       {file: zipped(plain), want: "/a /b"},
		"gzipped twice": {file: zipped(zipped(plain)), want: "/a /b"},
		"with a BOM":    {file: "\uFEFF<?xml version='1.1'?>" + plain, want: "/a /b"},
		"after blanks":  {file: "\n\n<?xml version='1.0'?>" + plain, want: "/a /b", warning: "white space"},
		"in Latin-1": {
			file: `<?xml version="1.0" encoding="ISO-8859-1"?>` + urlset(origin+"/caf\xe9"), want: "/caf%C3%A9", warning: "not UTF-8",
		},
		"in UTF-16": {
			file: inUTF16(`<?xml version="1.0" encoding="UTF-16"?>` + plain), want: "/a /b", warning: "not UTF-8",
		},
		"with ampersands": {
			file:    urlset(a+"?x=1&amp;y=2", a+"?x=1&copy=2", "\n <![CDATA[ "+b+"?x&y ]]> ", origin+"/caf&eacute;"),
			want:    "/a?x=1&y=2 /a?x=1&copy=2 /b?x&y /caf%C3%A9",
			warning: `an "&" is not escaped`,
		},
		"with ampersands as they should be": {
			file: urlset(a+"?x&amp;y&#38;z&#x26;", "<![CDATA["+b+"?x&amp;y]]>"), want: "/a?x&y&z& /b?x&amp;y",
		},
		"with what only starts like an entity": {file: urlset(a + "?x&copyright;y"), want: "/a?x&copyright;y", warning: `"&"`},
		"after a script's warning": {
			file: "<br />\n<b>Warning</b>: x\n<?xml version='1.0'?>" + plain, want: "/a /b", warning: "before the XML",
		},
		"after many, and with no declaration": {
			file: strings.Repeat("<br /><b>Deprecated</b>: x\n", 200) + plain, want: "/a /b", warning: "before the XML",
		},
		"after a comment and a doctype": {file: "\n<!DOCTYPE urlset><!-- <urlset> -->" + plain, want: "/a /b"},
		"with a loc on its own":         {file: "<urlset><loc>" + a + "</loc></urlset>", warning: "outside any entry"},
		"with a bracket in a URL":       {file: urlset(a+"<b", b), want: "/a%3Cb /b", warning: `"<"`},
		"with a page after it":          {file: plain + "<div><p>Served in 0.1 s<br></span>", want: "/a /b", warning: "more after"},
		"twice over": {
			file: "<?xml version='1.0'?>" + urlset(a) + "<?xml version='1.0'?>" + urlset(b), want: "/a /b", warning: "more after",
		},
		"in Latin-1 that it does not declare": {file: urlset(origin + "/caf\xe9"), want: "/caf%E9", warning: "not UTF-8"},
		"with markup in a caption": {
			file: `<urlset><url><i:image><i:title>1 < 2 <b c="5 <br></p> ]]> &#0;<script></i:title></i:image><loc>` +
				a + `</loc></url><url><loc>` + b + `</loc></url></urlset>`,
			want: "/a /b", warning: `"<" is not escaped`,
		},
		"without some end tags": {
			file: `<urlset><url><loc>` + a + `</loc><url><loc>` + b + `</url></urlset>`, want: "/a /b", warning: "tags do not match",
		},
		"with an entry left open": {
			file: `<urlset><url><loc>` + a + `</loc><i:image><i:loc>/i</i:loc><url><loc>` +
				b + `<url><loc>` + a + `</loc></url></urlset>`,
			want:    "/a /b /a",
			warning: "tags do not match",
		},
		"with the wrong kind of entry": {
			file:    `<urlset><sitemap><loc>` + a + `</loc></sitemap><url><loc>` + b + `</loc></url></urlset>`,
			want:    "sitemap:/a /b",
			warning: "lists a sitemap",
		},
		"with a BOM that outranks its declaration": {
			file: "\uFEFF<?xml version='1.0' encoding='ISO-8859-1'?>" + urlset(origin+"/café"), want: "/caf%C3%A9",
		},
		"after many blanks": {
			file: strings.Repeat("\n", 6000) + "<?xml version='1.0'?>" + plain, want: "/a /b", warning: "white space",
		},
		"with translations": {
			file: `<urlset><url><link xmlns="x" rel="alternate" hreflang="de" href="/de"/><x:link rel="alternate" href="/fr"/><LOC>` +
				a + `</LOC></url></urlset>`,
			want:    "/a",
			warning: "relative",
		},
		"text that is too long": {
			file: a + "\n" + strings.Repeat("\n", 10_000-len(a+b)) + b + "/more", want: "/a", err: "larger than the limit",
		},
		"HTML with a drawing": {file: `<html><?xml version="1.0"?>` + plain, err: "it starts with <html>"},
		"with prefixes":       {file: `<s:urlset xmlns:s="x"><s:url><s:loc>` + a + `</s:loc></s:url></s:urlset>`, want: "/a"},
		"with images": {
			file: `<urlset xmlns:i="x"><url><i:image><i:loc>` + b + `</i:loc></i:image><i:loc>` +
				b + `</i:loc><loc>` + a + `</loc></url></urlset>`,
			want: "/a",
		},
		"with a gap": {
			file: `<urlset><url><lastmod>2024</lastmod></url><url><loc>` + a + `</loc></url></urlset>`, want: "/a", warning: "no valid URL",
		},
		"with a control character": {file: urlset(a+"\v", b), want: "/a /b", warning: "control characters"},
		"empty":                    {file: `<urlset/>`},
		"an index":                 {file: `<sitemapindex><sitemap><loc>` + a + `</loc></sitemap></sitemapindex>`, want: "sitemap:/a"},
		"text": {
			file: "\uFEFF" + a + "\r\n\r\n " + b + "#x \r" + a + "\nnonsense", want: "/a /b /a", warning: "not a URL",
		},
		"RSS": {
			file: `<rss><channel><link>` + origin + `</link><item><link>../a</link></item><item><guid>` +
				b + `</guid></item></channel></rss>`,
			want: "/a /b", warning: "relative",
		},
		"Atom": {
			file: `<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/><entry><link rel="edit" href="` +
				b + `"/><link href="` + a + `"/></entry></feed>`,
			want: "/a",
		},
		"cut short":  {file: plain[:len(plain)-20], want: "/a", err: "it breaks off before </urlset>"},
		"HTML":       {file: `<!doctype html><html><a href="` + a + `">`, err: "not a sitemap: it starts with <html>"},
		"other text": {file: "Not found", err: "not a sitemap"},
		"nothing":    {err: "not a sitemap"},
		"a bomb":     {file: zipped(plain + strings.Repeat(" ", 1<<20)), want: "/a /b", err: "larger than the limit of 10000 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			reader := sitewalk.NewSitemapReader(strings.NewReader(test.file), origin+"/maps/s.xml")
			reader.MaxBytes = 10_000
			var got []string
			var failure error
			for entry, err := range reader.Entries() {
				failure = err
				if entry.IsSitemap {
					got = append(got, "sitemap:"+short(entry.URL))
				} else if err == nil {
					got = append(got, short(entry.URL))
					equal(t, "the date", entry.LastModified, time.Time{})
				}
			}
			equal(t, "entries", strings.Join(got, " "), test.want)
			if warnings := strings.Join(reader.Warnings(), "; "); !strings.Contains(warnings, test.warning) ||
				test.warning == "" && warnings != "" {
				t.Errorf("got warnings %q, want %q", warnings, test.warning)
			}
			if test.err != "" {
				wantError(t, failure, test.err)
			} else if failure != nil {
				t.Error(failure)
			}
		})
	}
}

func TestSitemapDates(t *testing.T) {
	for date, want := range map[string]string{
		"2024": "2024-01-01 00:00:00", "2024-05": "2024-05-01 00:00:00", "2024-05-06": "2024-05-06 00:00:00",
		"2024-05-06T07:08+02:00":       "2024-05-06 05:08:00",
		"2024-05-06T07:08:09.5Z":       "2024-05-06 07:08:09",
		"2024-05-06 07:08:09":          "2024-05-06 07:08:09",
		"Mon, 6 May 2024 07:08:09 GMT": "2024-05-06 07:08:09",
		"yesterday":                    "0001-01-01 00:00:00",
		"9999-12-31T23:00-05:00":       "0001-01-01 00:00:00",
	} {
		file := fmt.Sprintf("<urlset><url><lastmod>%s</lastmod><loc>%s</loc></url></urlset>", date, origin)
		entries := collect(t, sitewalk.NewSitemapReader(strings.NewReader(file), "").Entries())
		equal(t, date, entries[0].LastModified.Format(time.DateTime), want)
	}
}

func TestFindingSitemaps(t *testing.T) {
	files := func(sitemaps []storage.SitemapFile) (lines []string) {
		for _, file := range sitemaps {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(short(file.URL), " ", file.URLs, " ", file.Reason)))
		}
		return lines
	}
	scenario(t, "those that robots.txt names, each read once, and none outside the scope", func(w *world) {
		crawl := w.serve(Routes{
			"/robots.txt": Text("User-agent: *\nDisallow: /secret\nSitemap: /Index.xml\nSitemap: https://cdn.test/s.xml\nSitemap: " +
				origin + "/secret.xml"),
			"/Index.xml": SitemapIndex(origin+"/Index.xml", origin+"/a.gz", origin+"/back", origin+"/away", origin+"/gone"),
			"/a.gz":      Respond(200, zipped(zipped(origin+"/a\nhttps://other.test/")), "Content-Encoding: gzip"),
			"/back":      Redirect("/Index.xml"), "/away": Redirect("https://cdn.test/t.xml"), "/": HTML(""), "/a": HTML("Alone"),
		}).crawl()
		w.wantRequests("/robots.txt", "/", "/Index.xml", "/a.gz", "/back", "/away", "/gone", "/a")
		equal(w.T, "files", files(crawl.Sitemaps), []string{
			"/Index.xml 0", "https://cdn.test/s.xml 0 out_of_scope", "/secret.xml 0 robots",
			"/a.gz 2", "/back 0", "/away 0 out_of_scope", "/gone 0 http_4xx",
		})
		entries, err := crawl.SitemapEntries(w.Context(), crawl.Sitemaps[3])
		w.must(err)
		equal(w.T, "the entries kept", entries, []storage.SitemapEntry{{URL: origin + "/a"}, {URL: "https://other.test/"}})
		equal(w.T, "an orphan's graph", w.page(crawl, "/a").Graph, &storage.Graph{InSitemap: true, LinkScore: 100, Template: "page"})
		equal(w.T, "orphans", *crawl.Summary.Orphans, 1)
	})
	scenario(t, "whatever its name and labels say of gzip", func(w *world) {
		list := func(path string) string { return zipped(origin + path) }
		crawl := w.serve(Routes{
			"/sitemap.xml": SitemapIndex("/1.xml.gz", "/2.xml.gz", "/3.xml.gz", "/4.xml.gz", "/5.png.xml"),
			"/robots.txt":  Status(404),
			"*":            HTML(""),
			"/1.xml.gz":    Respond(200, list("/a"), "Content-Type: text/html"),
			"/2.xml.gz":    Respond(200, list("/b"), "Content-Encoding: gzip"),
			"/3.xml.gz":    Respond(200, zipped(list("/c")), "Content-Encoding: gzip"),
			"/4.xml.gz":    Respond(200, origin+"/d", "Content-Type: application/gzip"),
			"/5.png.xml":   Respond(200, list("/e")+"\n<!-- cached -->"),
		}).crawl()
		w.wantOutcomes(crawl, "/ ok", "/a ok", "/b ok", "/c ok", "/d ok", "/e ok")
		w.wantIncomplete(crawl)
	})
	scenario(t, "one that robots.txt names by a relative URL gets a warning, and robots.txt is not one", func(w *world) {
		crawl := w.serve(Routes{
			"/robots.txt":     Text("sitemap: /Maps/Index.xml\nSitemap: " + origin + "/robots.txt"),
			"/Maps/Index.xml": Sitemap(),
			"/":               HTML(""),
		}).crawl()
		equal(w.T, "files", files(crawl.Sitemaps), []string{"/Maps/Index.xml 0", "/robots.txt 0 not_a_sitemap"})
		equal(w.T, "warnings", crawl.Sitemaps[0].Warnings, []string{"robots.txt names it by a relative URL"})
	})
	scenario(t, "relative entries cannot outgrow the size limit", func(w *world) {
		folder := "/" + strings.Repeat("x", 1000) + "/"
		w.options = sitewalk.Options{MaxSitemapBytes: 50_000, MaxPages: 1}
		crawl := w.serve(Routes{
			"/": HTML(""), "/sitemap.xml": Redirect(folder), folder: Sitemap(slices.Repeat([]string{"a"}, 1000)...),
		}).crawl()
		equal(w.T, "files", files(crawl.Sitemaps), []string{"/sitemap.xml 98 max_bytes"})
	})
	scenario(t, "else /sitemap.xml, of each host that has pages", func(w *world) {
		crawl := w.serve(Routes{
			"/": Links("//blog.example.test/", "//dead.example.test/x"), "/post": HTML(""),
			"example.test/sitemap.xml": HTML("<html>Not found"), "blog.example.test/sitemap.xml": Sitemap("https://blog.example.test/post"),
		}).crawl()
		equal(w.T, "files", files(crawl.Sitemaps), []string{"https://blog.example.test/sitemap.xml 1", "/sitemap.xml 0 not_a_sitemap"})
		equal(w.T, "pages", crawl.Counts.OK, 3)
		w.wantIncomplete(crawl)
	})
	scenario(t, "to 50 files a host", func(w *world) {
		crawl := w.serve(Routes{
			"/": HTML(""), "/robots.txt": Status(404), "/sitemap.xml": SitemapIndex(Paths(80)...), "*": Sitemap(),
		}).crawl()
		equal(w.T, "files and requests", []int{len(crawl.Sitemaps), len(w.Log())}, []int{50, 52})
		w.wantIncomplete(crawl, storage.ReasonMaxSitemaps)
	})
	scenario(t, "a huge one that goes first leaves room for links", func(w *world) {
		w.options = sitewalk.Options{Order: sitewalk.OrderSitemapsFirst, MaxURLs: 20}
		crawl := w.serve(Routes{"/": Links("/linked"), "/linked": HTML(""), "/sitemap.xml": Sitemap(Paths(100)...)}).crawl()
		equal(w.T, "pages and broken", []int{crawl.Counts.OK, crawl.Counts.Broken}, []int{2, 8})
		w.wantIncomplete(crawl, storage.ReasonMaxURLs)
	})
}

// Whatever the file, each entry is a normalised URL that can be stored, and zipping the
// file changes nothing.
func FuzzSitemap(f *testing.F) {
	f.Add(`<?xml version="1.0" encoding="shift_jis"?><urlset><url><loc>` +
		`<![CDATA[/a?b&c]]>&eacute;</loc><lastmod>2024</lastmod></url><url><loc/>`)
	f.Add(`<rss><item><guid isPermaLink="true">https://a.test</guid><pubDate>1 Jan 06 0:00 +9999</pubDate></item><item><item/></rss></rss>`)
	f.Add("<feed><entry><link href='\xff\x00'/></entry></feed>")
	f.Add(inUTF16("https://example.test/é\rx"))
	f.Add(zipped("<sitemapindex><sitemap><loc>//a:b@c")[:30])
	f.Fuzz(func(t *testing.T, file string) {
		read := func(file string) (entries []storage.SitemapEntry) {
			reader := sitewalk.NewSitemapReader(strings.NewReader(file), origin+"/s.xml")
			reader.MaxBytes = 1 << 20
			for entry, err := range reader.Entries() {
				if err != nil {
					break
				}
				again, _ := sitewalk.NormalizeURL(entry.URL)
				if _, err := json.Marshal(entry); err != nil || again != entry.URL {
					t.Errorf("%+v normalises to %q, and in JSON gives the error %v", entry, again, err)
				}
				entries = append(entries, entry)
			}
			return entries
		}
		if entries := read(file); !strings.HasPrefix(file, "\x1f\x8b") {
			equal(t, "the entries once zipped", read(zipped(file)), entries)
		}
	})
}
