package sitewalk_test

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestThePageRecord(t *testing.T) {
	const body = "<html lang=fr><meta charset=windows-1252><title> Caf\xe9 </title>" +
		"<meta name=description content='Open late'><link rel=canonical href=/>" +
		`<script type=application/ld+json>{"@type":"Cafe"}</script><nav><a href=/ rel=Home>Home page</a></nav>` +
		`<main><h1>Our menu</h1><img src=a.png><img src=b.png alt=""><a href="https://other.test/#x" rel=ugc>Reviews</a></main>`
	scenario(t, "holds what the response and the page say", func(w *world) {
		start := time.Now().UTC()
		crawl := w.serve(Routes{
			"/": Slow(30*ms, Respond(200, body, "Content-Type: text/html", "Set-Cookie: a=b", "X-Robots-Tag: noarchive", "X-Odd: \xff")),
		}).crawl()
		page := w.page(crawl, "/")
		equal(w.T, "the record", page, storage.Page{
			URL: origin + "/", FinalURL: origin + "/", Outcome: storage.OutcomeOK, Status: 200,
			Header: http.Header{
				"Content-Length": {fmt.Sprint(len(body))}, "Content-Type": {"text/html"}, "Date": {"Sat, 01 Jan 2000 00:00:00 GMT"},
				"X-Robots-Tag": {"noarchive"}, "X-Odd": {"\uFFFD"},
			},
			FetchedAt: start, FirstByte: 30 * ms, Elapsed: 30 * ms, Size: int64(len(body)), Transferred: int64(len(body)),
			ContentType: "text/html", Charset: "windows-1252", ContentHash: fmt.Sprintf("%x", sha256.Sum256([]byte(body)))[:32],
			Title: "Café", Description: "Open late", H1: "Our menu", WordCount: 3, Language: "fr", Canonical: origin + "/",
			Robots: []string{"noarchive"}, Indexable: true, SchemaTypes: []string{"Cafe"}, Images: 2, ImagesWithoutAlt: 1,
			Skeleton: &storage.Skeleton{Path: "main h1"},
			Reading:  4, Blobs: page.Blobs, Graph: &storage.Graph{Depth: new(0), LinkScore: 100, Template: "home"},
		})
		html, err1 := crawl.HTML(w.Context(), page)
		text, err2 := crawl.Text(w.Context(), page)
		links, err3 := crawl.Links(w.Context(), page)
		details, err4 := crawl.Details(w.Context(), page)
		w.must(errors.Join(err1, err2, err3, err4))
		equal(w.T, "HTML", string(html), body)
		equal(w.T, "text", text, "Home page\nOur menu\nReviews")
		equal(w.T, "main text", text[details.Main.Start:details.Main.End], "Our menu\nReviews")
		equal(w.T, "links", links, []storage.Link{
			{
				URL: origin + "/", Anchor: "Home page", Text: storage.Span{End: 9}, Rel: "home",
				Region: storage.RegionNav, Kind: storage.LinkAnchor, Internal: true,
			},
			{
				URL: "https://other.test/", Fragment: "x", Anchor: "Reviews", Text: storage.Span{Start: 19, End: 26},
				Rel: "ugc", Region: storage.RegionMain, Kind: storage.LinkAnchor,
			},
		})
	})
	scenario(t, "keeps all of a long text", func(w *world) {
		long := strings.TrimSpace(prose(1, 40_000))
		crawl := w.serve(Routes{"/": HTML(long)}).crawl()
		text, err := crawl.Text(w.Context(), w.page(crawl, "/"))
		w.must(err)
		equal(w.T, "bytes", len(text), len(long))
	})
	scenario(t, "keeps text up to a limit, and counts and compares all of it", func(w *world) {
		w.options.MaxTextBytes = 32 << 10
		shared := prose(1, 8000)
		crawl := w.serve(Routes{
			"/": HTML("é" + shared + prose(2, 8000) + "<a href=/b>"), "/b": HTML("é" + shared + prose(3, 8000)),
		}).crawl()
		page := w.page(crawl, "/")
		text, err := crawl.Text(w.Context(), page)
		w.must(err)
		equal(w.T, "bytes, words and duplicate group",
			[]int{len(text), page.WordCount, page.Graph.DuplicateGroup}, []int{32 << 10, 16_000, 0})
	})
	scenario(t, "notes a body that is not what it is declared as", func(w *world) {
		equal(w.T, "sniffed type", w.page(w.serve(Routes{"/": HTML("%PDF-1.4")}).crawl(), "/").SniffedType, "application/pdf")
	})
	scenario(t, "has no HTML in an inventory", func(w *world) {
		w.options = sitewalk.InventoryOptions()
		crawl := w.serve(Routes{"/": HTML(body)}).crawl()
		_, err := crawl.HTML(w.Context(), w.page(crawl, "/"))
		equal(w.T, "the HTML is not found", errors.Is(err, storage.ErrNotFound), true)
		equal(w.T, "title", w.page(crawl, "/").Title, "Café")
	})
}

func TestIndexability(t *testing.T) {
	for _, test := range []struct {
		html, header string
		want         storage.Reason
	}{
		{`<meta name=ROBOTS content="NOINDEX,nofollow">`, "", storage.ReasonNoindex},
		{`<body><meta name=googlebot content=none>`, "", storage.ReasonNoindex},
		{`<meta name=sitewalkbot content=noindex>`, "", storage.ReasonNoindex},
		{`<meta name=otherbot content=noindex>`, "", ""},
		{`<meta name=robots content="max-image-preview:none">`, "", ""},
		{`<meta name=robots content=index>`, "X-Robots-Tag: noindex, unavailable_after: 1 Jan 2040 00:00:00 GMT", storage.ReasonNoindex},
		{"", "X-Robots-Tag: otherbot: noindex, nofollow, googlebot: nosnippet", ""},
		{`<meta name=robots content="unavailable_after: 1999-12-31">`, "", storage.ReasonExpired},
		{"", "X-Robots-Tag: unavailable_after: Friday, 31-Dec-99 15:00:00 PST", storage.ReasonExpired},
		{"", "X-Robots-Tag: unavailable_after: 1 Jan 2040 00:00:00 GMT", ""},
		{"", "X-Robots-Tag: unavailable_after: last week", ""},
		{`<link rel=canonical href=//other.test/>`, "", storage.ReasonCanonicalized},
		{"", `Link: <https://other.test/>; rel="canonical"`, storage.ReasonCanonicalized},
		{`<link rel=canonical href="/?utm_source=x">`, "", ""},
		{`<link rel=canonical href="file:///index.html">`, "", ""},
		{`<body><link rel=canonical href=//other.test/>`, "", ""},
	} {
		scenario(t, test.html+test.header, func(w *world) {
			page := w.page(w.serve(Routes{"/": HTML(test.html, cmp.Or(test.header, "X: y"))}).crawl(), "/")
			equal(w.T, "why it is not indexable", page.NotIndexable, test.want)
			equal(w.T, "indexable", page.Indexable, test.want == "")
		})
	}
}

func TestExtractors(t *testing.T) {
	type price struct {
		Text string `json:"text"`
	}
	extractor := sitewalk.NewExtractor("price", func(_ context.Context, page *sitewalk.PageContent) (*price, error) {
		if _, amount, ok := strings.Cut(page.Text, "£"); amount == "?" {
			return nil, errors.New("no amount")
		} else if ok {
			return &price{amount}, nil
		}
		return nil, nil
	})
	scenario(t, "add their results, also to pages that were crawled without them", func(w *world) {
		w.serve(Routes{"/": Links("/a", "/b", "/c"), "/a": HTML("£12"), "/b": HTML("£?"), "/c": HTML("£12")}).crawl()
		w.wiring.Extractors = []sitewalk.Extractor{extractor}
		for _, reused := range []int{2, 1, 1} { // The sample is one page, and one that failed is fetched again.
			crawl := w.crawl()
			equal(w.T, "pages reused", crawl.Counts.NotModified, reused)
			equal(w.T, "nothing", w.page(crawl, "/").Extracted, nil)
			equal(w.T, "a value", w.page(crawl, "/a").Extracted,
				[]storage.Extracted{{Name: "price", Value: json.RawMessage(`{"text":"12"}`)}})
			equal(w.T, "an error", w.page(crawl, "/b").Extracted, []storage.Extracted{{Name: "price", Error: "no amount"}})
		}
	})
	scenario(t, "need names of their own", func(w *world) {
		w.wiring.Extractors = []sitewalk.Extractor{extractor, extractor}
		_, err := w.serve(Routes{}).try()
		wantError(w.T, err, `invalid extractor "price"`)
	})
}

func TestASiteReadKeepsAlmostNothing(t *testing.T) {
	const marker = "zqxjk"
	scenario(t, "of what the store or the log is handed", func(w *world) {
		heard := w.overhear()
		w.options = sitewalk.SiteReadOptions()
		w.wiring.Authorize = allowAll
		w.wiring.Extractors = []sitewalk.Extractor{sitewalk.NewExtractor("saw-it",
			func(_ context.Context, page *sitewalk.PageContent) (*bool, error) {
				return new(strings.Contains(page.Text, marker)), nil
			})}
		page := `<html lang=M><title>M</title><meta name=description content=M>` +
			`<meta property=og:title content=M><meta name=robots content=nosnippet>` +
			`<script type=application/ld+json>{"@type":"Shop"}</script><nav>M</nav><main>` + strings.Repeat("é ", 150) +
			`<h1 id=M>M</h1><img src=M.png alt=M><a href="/a#M" rel=M>M</a><a href=/a>M</a>` +
			`<a href=https://M.test/>M</a><a href=/file></a><a href=/bad></a>`
		crawl := w.serve(Routes{
			"/": HTML(strings.ReplaceAll(page, "M", marker), "X-Note: "+marker), "/a": HTML(""), "/sitemap.xml": Text("<" + marker + ">"),
			"/file": Respond(200, marker, "Content-Type: text/"+marker), "/bad": Redirect("ftp://" + marker),
		}).crawl()
		if all := heard(); strings.Contains(all, marker) || !strings.Contains(all, `{"@type":"Shop"}`) {
			w.Errorf("the marker was written, or the structured data was not:\n%s", all)
		}
		home := w.page(crawl, "/")
		text, err1 := crawl.Text(w.Context(), home)
		links, err2 := crawl.Links(w.Context(), home)
		w.must(errors.Join(err1, err2))
		equal(w.T, "text", text, strings.TrimSpace(strings.Repeat("é ", 100)))
		equal(w.T, "links", len(links), 3)
		equal(w.T, "signature, layout and HTML", home.Blobs.Signature+home.Blobs.Layout+home.Blobs.HTML, "")
		equal(w.T, "robots", home.Robots, []string{"nosnippet"})
		equal(w.T, "the extractor saw the whole page", string(home.Extracted[0].Value), "true")
		equal(w.T, "depth", *w.page(crawl, "/a").Graph.Depth, 1)
	})
}
