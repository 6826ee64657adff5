package parse

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const origin = "https://example.test"

func read(html string, headers ...string) *Document {
	header := http.Header{}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Add(name, value)
	}
	return Read(Input{URL: origin + "/a/b/page.html", Header: header, HTML: []byte(html), MaxLinks: -1})
}

func TestVisibleText(t *testing.T) {
	for html, want := range map[string]string{
		`<p>one</p><p>two</p><p><b>th</b>ree</p><script>x y</script>`:                        "one\ntwo\nthree",
		"<title>T</title><style>p{}</style> a\n\t b&nbsp;c&amp;d so&shy;ft\x00 <br>e":        "a b c&d soft\ne",
		`<table><tr><td>a<td>b<tr><td>c</table><ul><li>d<li>e</ul>f</p>g`:                    "a\nb\nc\nd\ne\nf\ng",
		`<body><noscript><p>a</p></noscript><template><p>b</template><textarea>c</textarea>`: "a",
		`<div hidden><p>a</div>b <p hidden>c<p>d<ul><li hidden>e<li>f</ul>`:                  "b\nd\nf",
		`<select><option>a<option>b</select>c<iframe><p>d</iframe><video>e</video>`:          "c",
		`<svg><title>a</title><style>b</style><text>c<![CDATA[<d>]]></text><path/></svg>`:    "c<d>",
		`<svg><style>a<span>b`:                                          "b",
		`<svg><desc>a<p>b`:                                              "b",
		`<div hidden><span></div>a</span>b`:                             "ab",
		`<x-a hidden><x-b>a</X-A>b`:                                     "b",
		`<div><table><td hidden></div>a</table>b`:                       "b",
		`<x-a><template shadowrootmode=open><p>a</p></template>b</x-a>`: "a\nb",
		`<body></body></html>a`:                                         "a",
	} {
		if got := read(html).Text; got != want {
			t.Errorf("%s: got %q, want %q", html, got, want)
		}
	}
	if page := read(`<nav>a <div role=navigation>b</div> c</nav>d e<ul role=navigation><li>f</ul>g`); page.WordCount != 3 ||
		len(strings.Fields(page.Text)) != 7 {
		t.Errorf("with menus: %d words of %q", page.WordCount, page.Text)
	}
	if page := Read(Input{URL: origin + "/", HTML: []byte(`<title/><script src="a"/><p>a</p>`), XHTML: true}); page.Text != "a" {
		t.Errorf("XHTML gave %q", page.Text)
	}
}

func TestLinks(t *testing.T) {
	for html, want := range map[string]string{
		`<a href="x">1</a><!-- <base href="/old/"> --><base><base href="/docs/">` +
			`<base href="/no/">`: "/docs/x 1",
		`<A HREF=x#f REL="No  Follow" href=y> a <b>b</b> </A>`: "/a/b/x#f a b rel=no follow",
		`<a href="http://[your-site]/">1</a><a href="/ok?utm_a=1">2</a><a ` +
			`name=x>3</a>`: "1 href=http://[your-site]/|/ok 2 href=/ok?utm_a=1",
		`<a href=/1><img alt="Logo"></a><a href=/2 aria-label=Cart><svg/></a><a href=/3><svg>` +
			`<title>Up</title></svg></a><a href=/4>a<img alt=b></a>`: "/1 Logo|/2 Cart|/3 Up|/4 a",
		`<a href=/1>a<a href=/2>b<div>c</a>d</div><p>` +
			`<a href=/3>e</p>f`: "/1 a|/2 b c|/3 e",
		`<noscript><a href=/plain>x</a></noscript><template><a href="/{{id}}">y</a>` +
			`</template>`: "/plain x",
		`<ul hidden><li><a href=/menu>Closed</a></ul>`: "/menu Closed",
		`<a href="JavaScript:go()">1</a><a onclick="go()">2</a>` +
			`<a href="tel:+1 5">3</a>`: "1 href=JavaScript:go() kind=script|2 href=go() kind=script|tel:+1 5 3",
		`<svg><a xlink:href=/s><text>Hall</text></a></svg>`: "/s Hall",
		`<base href="/` + strings.Repeat("x",
			3000) + `/"><a href=y>1</a>`: "/a/b/y 1",
		`<map><area href=/r alt=Room></map>`: "/r Room kind=area",
		`<base href="/d/"><META CONTENT="0;URL='n'" ` +
			`HTTP-EQUIV=Refresh>`: "/d/n kind=refresh",
		`<meta http-equiv=refresh content=30><noscript><meta http-equiv=refresh content="0;url=/nojs">` +
			`</noscript>`: "",
		`<header><a href=/1></a><nav><a href=/2></a></nav></header><div role=main>` +
			`<header><a href=/3></a></header><aside><a href=/4></a></aside></div>` +
			`<article><footer><a href=/5></a></footer></article><footer><a href=/6>` +
			`</a></footer>`: "/1 in=header|/2 in=nav|/3 in=main|/4 in=aside|/5|/6 in=footer",
		strings.Repeat("<div>", 600) + `<a href=/next>deep</a>`: "/next deep",
	} {
		var got []string
		for _, link := range read(html).Links {
			text := strings.TrimSuffix(strings.TrimPrefix(link.URL, origin)+"#"+link.Fragment, "#") + " " + link.Anchor
			for _, field := range []string{
				"rel=" + link.Rel, "href=" + link.Href, "in=" + string(link.Region), "kind=" + string(link.Kind),
			} {
				if !strings.HasSuffix(field, "=") && field != "kind=a" {
					text += " " + field
				}
			}
			got = append(got, strings.Join(strings.Fields(text), " "))
		}
		if got := strings.Join(got, "|"); got != want {
			t.Errorf("%.200s:\n got %s\nwant %s", html, got, want)
		}
	}
}

func TestDetails(t *testing.T) {
	const head, body, header = storage.SourceHead, storage.SourceBody, storage.SourceHeader
	for name, test := range map[string]struct {
		html    string
		headers []string
		want    storage.Details
	}{
		"a tidy head": {
			html: `<!DOCTYPE html><html lang=en-GB><head><title>A &amp;  B</title><META NAME="Description" content=" x
				y "><meta name=viewport content="width=1"><meta property=og:title content=T><meta name=keywords content=k>
				<link rel=canonical href=/c><link rel=alternate hreflang=fr href=/fr><link rel=alternate href=/feed>
				<link rel=previous href=/p><link rel=author href=/me>
				<noscript><img src=/pixel></noscript></head><meta name=robots content="NOINDEX, max-snippet: 5">`,
			want: storage.Details{
				Doctype: true, Lang: "en-GB", Titles: []string{"A & B"}, Descriptions: []string{"x y"}, Viewport: "width=1",
				Meta:   []storage.Meta{{Name: "og:title", Content: "T"}, {Name: "author", Content: "/me"}},
				Robots: []storage.RobotsTag{{Directives: []string{"noindex", "max-snippet:5"}, Source: head}},
				Relations: []storage.Relation{
					{Rel: "canonical", Href: "/c", URL: origin + "/c", Source: head},
					{Rel: "alternate", Href: "/fr", URL: origin + "/fr", Hreflang: "fr", Source: head},
					{Rel: "prev", Href: "/p", URL: origin + "/p", Source: head},
				},
			},
		},
		"a head that closes early": {
			html: `<head><title></title><div></div><svg><title>Cart</title></svg>` +
				`<title>Shop</title><link rel=canonical href="" media=print></head>`,
			want: storage.Details{
				Titles: []string{"", "Shop"}, BodyTitles: 1, HeadClosedBy: "div", OutsideHead: []string{"title", "canonical"},
				Relations: []storage.Relation{{Rel: "canonical", Qualified: true, Source: body}},
			},
		},
		"a head that a stray end tag closes": {
			html: `<head></br><link rel=canonical href=/c></head>`,
			want: storage.Details{
				HeadClosedBy: "br",
				OutsideHead:  []string{"canonical"},
				Relations:    []storage.Relation{{Rel: "canonical", Href: "/c", URL: origin + "/c", Source: body}},
			},
		},
		"headers": {
			html: `<base href=/base/>`,
			headers: []string{
				`Link: <c,1>; title="a, b"; rel=canonical, </de>; rel="alternate"; hreflang="de", </font>; rel=preload`,
				"Refresh: 5; url=next",
				"X-Robots-Tag: unavailable_after: Fri, 25 Jun 2040 15:00:00 GMT, " +
					"noarchive, BadBot: noindex, nofollow, googlebot: max-snippet:0",
			},
			want: storage.Details{
				Bases: []string{"/base/"}, Refresh: &storage.Refresh{URL: origin + "/a/b/next", Seconds: 5, Source: header},
				Relations: []storage.Relation{
					{Rel: "canonical", Href: "c,1", URL: origin + "/a/b/c,1", Source: header},
					{Rel: "alternate", Href: "/de", URL: origin + "/de", Hreflang: "de", Source: header},
				},
				Robots: []storage.RobotsTag{
					{Directives: []string{"unavailable_after:fri, 25 jun 2040 15:00:00 gmt", "noarchive"}, Source: header},
					{Agent: "badbot", Directives: []string{"noindex", "nofollow"}, Source: header},
					{Agent: "googlebot", Directives: []string{"max-snippet:0"}, Source: header},
				},
			},
		},
		"headings and ids": {
			html: `<h1 id=top><img alt=Logo></h1><article><h3>a <i>b</i></h2><h2>c<h4></h4></article>` +
				`<a name=old></a><time datetime=2024></time><template><h1 id=no>T</h1></template>`,
			want: storage.Details{
				Headings: []storage.Heading{{Level: 1, Text: "Logo"}, {Level: 3, Text: "a b"}, {Level: 2, Text: "c"}, {Level: 4}},
				Dates:    []string{"2024"}, IDs: []string{"top", "old"},
				Images: []storage.Image{{Alt: new("Logo"), Hidden: true}}, Main: &storage.Span{End: 5},
			},
		},
		"what a browser would load or send": {
			html: `<link rel=stylesheet href=/s><script src=/j></script><script type=text/template></script><div id=root> </div>
				<img src=/i width=1 height=1 alt="" srcset="/i/w_2,h_2/x.png 2x,/y, /z 3x">` +
				`<img src="data:image/png,x"><iframe src=//v.test></iframe>
				<form method=POST action="http://example.test/in"><input type=Password></form><form></form>`,
			want: storage.Details{
				Scripts: 1, EmptyMount: "root", IDs: []string{"root"},
				Images: []storage.Image{{URL: origin + "/i", Alt: new(""), Sized: true, Hidden: true, Replaced: true, Pixel: true}, {Sized: true}},
				Resources: []storage.Resource{
					{Kind: "stylesheet", URL: origin + "/s"}, {Kind: "script", URL: origin + "/j"},
					{Kind: "image", URL: origin + "/i/w_2,h_2/x.png", Spare: true},
					{Kind: "image", URL: origin + "/y"}, {Kind: "image", URL: origin + "/z", Spare: true},
					{Kind: "frame", URL: "https://v.test/"},
				},
				Forms: []storage.Form{
					{Action: "http://example.test/in", Method: "post", Password: true}, {Action: origin + "/a/b/page.html", Method: "get"},
				},
			},
		},
	} {
		if diff := cmp.Diff(test.want, read(test.html, test.headers...).Details); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestListsAreBoundedAndCountsAreNot(t *testing.T) {
	page := read(strings.Repeat(`<h2>a</h2><img src=a><form><input type=password></form>`, maxListed+1))
	d := page.Details
	if got, want := []int{len(d.Headings), len(d.Images), len(d.Forms), len(d.Truncated), page.Images, page.ImagesWithoutAlt},
		[]int{maxListed, maxListed, maxListed, 3, maxListed + 1, maxListed + 1}; !cmp.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
	// Each URL has 2,048 bytes, so 8,192 fill the room and one more overflows it.
	folder := origin + "/" + strings.Repeat("x", 2045-len(origin)) + "/"
	page = Read(Input{URL: folder, HTML: []byte(strings.Repeat(`<a href=a><script src=b></script>`, 9000)), MaxLinks: 10_000})
	if got := fmt.Sprint(len(page.Links), page.LinksOmitted, len(page.Details.Resources),
		page.Details.Truncated); got != "8193 807 8193 [urls]" {
		t.Errorf("links, omitted, resources and truncated are %s", got)
	}
}

func TestStructuredData(t *testing.T) {
	script := func(json string) string { return `<script type="application/ld+json">` + json + "</script>" }
	for html, want := range map[string]string{
		script(`{"@graph": [{"@type": "WebSite", "name": ` +
			`"\"@type\":\"No\""}]}`): `[WebSite] {"@graph":[{"@type":"WebSite","name":"\"@type\":\"No\""}]}`,
		script(`[{"@type": ["B", "https://schema.org/A"], "x": ` +
			`{"@type": "B"}}]`): `[A B] [{"@type":["B","https://schema.org/A"],"x":{"@type":"B"}}]`,
		script(strings.Repeat("[", 9999) + strings.Repeat("]", 9999)):    `[] invalid `,
		script(`{"@type": "A"};`):                                        `[A] invalid {"@type":"A"}`,
		script("//<![CDATA[\n{\"@type\": \"A\"};\n//]]>"):                `[A] invalid {"@type":"A"}`,
		script("{\"@type\": \"A\", \"x\": [\"a\nb,]\",],}"):              `[A] invalid {"@type":"A","x":["a b,]"]}`,
		script(`{"@type": "A"`) + script(" ") + script(`{"@type": "B"}`): `[B] invalid  {"@type":"B"}`,
		`<div itemscope itemtype="https://schema.org/Shop"><b itemprop=name> The  Shop</b>` +
			`<a itemprop=url href=/>x</a><meta itemprop=day content=Mo>` +
			`<time itemprop=day datetime=Tu>x</time><p itemprop=address itemscope itemtype="http://schema.org/PostalAddress">` +
			`<i itemprop=town>Ely</i></div>` +
			`<i itemprop=stray>`: `[PostalAddress Shop] {"@type":"Shop","name":"The ` +
			`Shop","url":"https://example.test/","day":["Mo","Tu"],"address":{"@type":"PostalAddress","town":"Ely"}}`,
		`<meta property=og:type content=x><p vocab="https://schema.org/" typeof=Event>` +
			`<b property=name>Fair</b>`: `[Event] {"@type":"Event","name":"Fair"}`,
	} {
		page := read(html)
		got := fmt.Sprint(page.SchemaTypes)
		for _, data := range page.Details.StructuredData {
			if data.Error != "" {
				got += " invalid"
			}
			got += " " + string(data.JSON)
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", html, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	late := "<!--" + strings.Repeat("x", 2000) + "-->"
	for _, test := range []struct{ body, contentType, charset, ending string }{
		{"Café", "text/html", "utf-8", "Café"},
		{"Caf\xe9", "text/html; charset=nonsense", "windows-1252", "Café"},
		{"<meta charset=utf-8>Caf\xe9", `text/html; charset="ISO-8859-1"`, "windows-1252", "Café"},
		{"\xef\xbb\xbfCafé", "text/html; charset=latin1", "utf-8", "Café"},
		{"\xff\xfeC\x00\xe9\x00", "", "utf-16le", "Cé"},
		{late + "<meta charset=koi8-r>\xf1", "", "koi8-r", "Я"},
		{
			`<!-- <meta charset=koi8-r> --><META http-equiv="Content-Type" content="text/html; charset=EUC-KR">` + "\xc7\xd1",
			"", "euc-kr", "한",
		},
		{`<?xml version="1.0" encoding="Shift_JIS"?>` + "\x93\xfa", "", "shift_jis", "日"},
		{late + "<meta charset=utf-8><title>Café", "", "utf-8", "Café"},
		{"<body>" + late + "<meta charset=koi8-r>\xf1", "", "koi8-r", "Я"},
		{"Crème brûl\xc3… Café", "", "utf-8", "brûl\uFFFD… Café"},
		{"<meta charset=x-user-defined>Caf\xe9", "", "windows-1252", "Café"},
		{"<meta charset=utf-16>Café", "", "utf-8", "Café"},
		{"<meta charset=utf-8>Caf\xe9", "", "utf-8", "Caf\uFFFD"},
	} {
		if got := Decode([]byte(test.body), test.contentType); got.Charset != test.charset ||
			!strings.HasSuffix(string(got.HTML), test.ending) {
			t.Errorf("%.60q as %q: got %.60q in %s, want %s in %s", test.body,
				test.contentType, got.HTML, got.Charset, test.ending, test.charset)
		}
	}
}

// The headers that a page can also have as tags give what can be stored.
func FuzzDeclarations(f *testing.F) {
	for _, value := range []string{
		`<a,b>; rel="next canonical"; hreflang=x, <`, "bot: noindex, unavailable_after: Fri, 1,: ,", "1.5 ; URL = '\xff",
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		details := read("", "Link: "+value, "X-Robots-Tag: "+value, "Refresh: "+value).Details
		var again storage.Details
		stored, err := json.Marshal(details)
		if err = errors.Join(err, json.Unmarshal(stored, &again)); err != nil || !cmp.Equal(details, again, cmpopts.EquateEmpty()) {
			t.Errorf("%+v is stored as %s, error %v", details, stored, err)
		}
	})
}

// Whatever a page holds, what is read of it can be stored in any database.
func FuzzRead(f *testing.F) {
	f.Add(`<title>a` + "\x00" +
		`</title><nav><main><a href="x#é" hidden itemscope><h1 itemprop=a>b<svg>` +
		`<title>c</nav><script type=application/ld+json>{"@type":"\u0000"`)
	f.Add(`<meta charset=shift_jis><meta http-equiv=refresh content="1;/"><article><table><a href=//a:b@c><td></article>` + "\x93")
	f.Add(`<script type=application/ld+json>/*<![CDATA[*/[{"@type":["a",1,],"b":"` +
		"\n" + `"}];</script><p typeof="a b"><time property=c>`)
	f.Add("<A ID=\xff HREF=a> a<svg><a href=b>b<a href=c>c</a>d</svg><area href=e><script src=\xff></script>")
	f.Add(`<h2 id=a><b>a <img src=b></b><a href=#c>¶</a></h2><ol start=3><li><pre> d<br></pre>` +
		`<table><td rowspan=2><img src=e> f<img src=g>`)
	f.Add(`a<!--$?--><template id="B:0"></template>b<!--/$--><div hidden id="S:0"><template id="P:1"></template></div><p hidden id="S:1">`)
	f.Add(`<p>a<span role=navigation>b c</span>d<nav>e</nav>`)
	f.Fuzz(func(t *testing.T, body string) {
		decoded := Decode([]byte(body), "")
		given := string(decoded.HTML)
		page := Read(Input{URL: origin + "/", HTML: decoded.HTML, Charset: decoded.Charset, MaxLinks: -1})
		if string(decoded.HTML) != given {
			t.Errorf("reading changed the page to %q", decoded.HTML)
		}
		texts := append(append([]string{page.Text, page.Details.Lang}, page.SchemaTypes...),
			append(page.Details.Titles, page.Details.Descriptions...)...)
		for _, link := range page.Links {
			texts = append(texts, link.URL, link.Anchor, link.Href, link.Fragment, link.Rel)
		}
		for _, heading := range page.Details.Headings {
			texts = append(texts, heading.Text)
		}
		texts = append(texts, page.Details.IDs...)
		for _, resource := range page.Details.Resources {
			texts = append(texts, resource.URL)
		}
		packed, _ := codec.Links(page.Links, nil)
		content, _ := codec.Content(packed.Data)
		if links, err := codec.ReadLinks(content); err != nil || !slices.Equal(links, page.Links) {
			t.Errorf("the links %+v come back as %+v, error %v", page.Links, links, err)
		}
		for _, text := range texts {
			if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				t.Errorf("%q cannot be stored", text)
			}
		}
		if _, err := json.Marshal(page.Details); err != nil {
			t.Error(err)
		}
		if !slices.Equal(slices.Collect(page.Words()), slices.Collect(textutil.Hashes(page.Text))) {
			t.Errorf("its words are not those of %q", page.Text)
		}
		var blocks []string
		for _, block := range page.Blocks() {
			blocks = append(blocks, page.Text[block.Text.Start:block.Text.End])
		}
		if strings.Join(blocks, "\n") != page.Text {
			t.Errorf("the blocks %q do not make up %q", blocks, page.Text)
		}
		if main := page.Details.Main; main != nil && (main.Start > main.End || main.End > len(page.Text)) {
			t.Errorf("the main text is %+v of %d bytes", main, len(page.Text))
		}
		for _, length := range []int{len(page.Text), len(page.Text) / 2} {
			cut := page.Layout().Cut(length)
			content, _ = codec.Content(codec.Layout(&cut).Data)
			if again, err := codec.ReadLayout(content, length); err != nil || len(again.Blocks) != len(cut.Blocks) {
				t.Errorf("the layout %+v comes back as %+v, error %v", cut, again, err)
			}
		}
	})
}

func TestBlocks(t *testing.T) {
	for html, want := range map[string]string{
		"<title>T</title> \n":                         "",
		`a<p>b <b>c</b><br>d<img>e</p> <div> </div>f`: "other:a|paragraph:b c\nd e|other:f",
		`<main><h3>a</h3><nav><ul><li><p>b<ol>` +
			`<li>c</ol>d</ul></nav>e`: "heading3@main:a|list_item@nav:b|list_item@nav:c|list_item@nav:d|other@main:e",
		`<table><caption>a</caption><tr><th>b<td><div>c</div><h1>d`:     "caption:a|cell:b|cell:c|heading1:d",
		"<blockquote><p>a</blockquote><pre>b\n  c</pre><dl><dt>d<dd>e":  "quote:a|preformatted:b\n  c|list_item:d|list_item:e",
		`<p>a<span hidden><object>b</object></span>c<svg><td>d</td>`:    "paragraph:acd",
		`<p>a</p><h2 hidden>b</h2><template><li>c</template><td>d</td>`: "paragraph:a|other:d",
	} {
		doc := read(html)
		var got []string
		for _, block := range doc.Blocks() {
			kind := strings.TrimSuffix(fmt.Sprintf("%s%d", block.Kind, block.Level), "0")
			got = append(got, strings.TrimSuffix(kind+"@"+string(block.Region), "@")+":"+doc.Text[block.Text.Start:block.Text.End])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", html, got, want)
		}
	}
}

func TestReferences(t *testing.T) {
	doc := read(`<link rel=Stylesheet href=s.css><base href=/x/><meta http-equiv=refresh content="3;r"><footer>`+
		`<a href="p#f" rel=nofollow>Go <img src=i alt=I srcset="j 2x"></a></footer><form></form><frame src=f><a onclick=go()>`,
		"Link: <c>; rel=canonical")
	head, body, footer := storage.SourceHead, storage.SourceBody, storage.RegionFooter
	want := []storage.Reference{
		{Href: "c", URL: origin + "/a/b/c", Attribute: "Link", Rel: "canonical", Source: storage.SourceHeader},
		{Href: "s.css", URL: origin + "/x/s.css", Element: "link", Attribute: "href", Rel: "stylesheet", Source: head},
		{Href: "r", URL: origin + "/x/r", Element: "meta", Attribute: "content", Source: head},
		{
			Href: "p#f", URL: origin + "/x/p", Element: "a", Attribute: "href", Rel: "nofollow",
			Anchor: "Go", Text: storage.Span{End: 2}, Region: footer, Source: body,
		},
		{Href: "i", URL: origin + "/x/i", Element: "img", Attribute: "src", Anchor: "I", Region: footer, Source: body},
		{Href: "j", URL: origin + "/x/j", Element: "img", Attribute: "srcset", Anchor: "I", Region: footer, Source: body},
		{Element: "form", Attribute: "action", Source: body},
		{Href: "f", URL: origin + "/x/f", Element: "frame", Attribute: "src", Source: body},
		{Href: "go()", Element: "a", Attribute: "onclick", Source: body},
	}
	if diff := cmp.Diff(want, doc.References()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	doc.Release()
	if doc.References() != nil || doc.Blocks() != nil {
		t.Error("a released document still uses its buffers")
	}
}
