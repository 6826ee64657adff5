package parse

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
)

// loads lists a page's images and then its resources by path. One that a browser does without is in brackets.
func loads(html string) string {
	var all []string
	add := func(kind, url string, spare bool) {
		if url == "" {
			return
		}
		entry := strings.TrimPrefix(kind+":"+strings.TrimPrefix(url, origin), "image:")
		if spare {
			entry = "[" + entry + "]"
		}
		all = append(all, entry)
	}
	details := read(html).Details
	for _, image := range details.Images {
		add("image", image.URL, image.Unloaded || image.Replaced || image.LazyURL != "")
		add("image", image.LazyURL, image.Unloaded || image.Replaced)
	}
	for _, resource := range details.Resources {
		add(string(resource.Kind), resource.URL, resource.Spare || resource.Hidden)
	}
	return strings.Join(all, " ")
}

func checkLoads(t *testing.T, tests [][2]string) {
	t.Helper()
	for _, test := range tests {
		if got := loads(test[0]); got != test[1] {
			t.Errorf("%s\nloads %s\n want %s", test[0], got, test[1])
		}
	}
}

func TestOneCandidateOfAnImageIsChosen(t *testing.T) {
	const set = `srcset="/s 400w, /l 2000w, /m 800w"`
	checkLoads(t, [][2]string{
		{`<img src=/i ` + set + `>`, "[/i] [/s] /l [/m]"},
		{`<img src=/i ` + set + ` sizes="(max-width: 700px) 100vw, 700px">`, "[/i] [/s] [/l] /m"},
		{`<img src=/i ` + set + ` sizes="(min-width: 40em) 25vw, 100vw">`, "[/i] /s [/l] [/m]"},
		{`<img srcset="/s 400w, /m 800w">`, "[/s] [/s] /m"},
		{`<img src=/i srcset="/d 2x">`, "/i [/d]"},
		{`<img srcset="/t 3x, /d 2x">`, "[/t] [/t] /d"},
		{`<img src=/i srcset="/a b.png 400w, 2x">`, "/i"},
		{`<img src=/wait data-src=/i srcset="/tiny 1x" data-srcset="/one 1x, /two 2x">`, "[/wait] [/i] /one [/two] [/tiny]"},
		{`<picture><source media="(max-width: 600px)" srcset=/phone><source srcset=/avif src=/no><source srcset=/webp>` +
			`<img src=/i></picture><img src=/next>`, "[/i] /next [/phone] /avif [/webp]"},
		{`<picture><source media="(prefers-color-scheme: dark)" srcset=/dark><img src=/i></picture>`, "/i [/dark]"},
		{`<body><noscript><img src=/i srcset="/d 2x"></noscript>`, "[/i]"},
	})
}

func TestLazyAttributesCountOnlyWithAnAddress(t *testing.T) {
	checkLoads(t, [][2]string{
		{`<img data-src=i.png><img data-src=folder/id><img x-src="item.image"><img v-src="'/a.png'">`, "/a/b/i.png"},
		{`<img data-src="/a.png|/b.png"><img data-src="/a.png+https://example.test/b.png"><img data-src=/w_1,h_1/a+b.png>`, "/w_1,h_1/a+b.png"},
		{`<img src=/i :srcset="a.b" data-bind-srcset="c.d">`, "/i"},
		{`<div data-bg=/a></div><div data-bg="url(/b)"></div><div data-bg="rgba(0,0,0,0.5)" data-background=dark></div>`, "/a /b"},
		{`<video data-poster=/p><source data-src=/v><track src=/t></video>`, "/p media:/v media:/t"},
		{`<iframe src=about:blank data-lazy-src=//v.test/></iframe><iframe src=/f data-src=/other></iframe>`, "frame:https://v.test/ frame:/f"},
		{`<script type=latescript data-late-src=/j></script><link rel=stylesheet data-href=/s>`, "script:/j stylesheet:/s"},
	})
}

func TestBackgroundsAndDrawings(t *testing.T) {
	checkLoads(t, [][2]string{
		{`<p style="color: red; background: #fff URL( &quot;/a b(1).png&quot; ) no-repeat">`, "/a%20b(1).png"},
		{`<p style="background-image: image-set(url('/one') 1x, url(/two) 2x)">`, "/one [/two]"},
		{`<p style="/* background: url(/old) */ fill: url(#g); mask: url(data:image/png;base64,AA//); background: url()">`, ""},
		{`<p style="--near: url(img/a.png); --far: url(/b.png)">`, "[/b.png]"},
		{`<p hidden style="background: url(/a)">`, "[/a]"},
		{`<body background=paper.gif><input type=image src=/go><input src=/no>`, "/a/b/paper.gif /go"},
		{`<svg><use href="#own"/><use xlink:href="/sprite.svg#a"/><image href="/i"/></svg>`, "/sprite.svg /i"},
	})
}

func TestWhatAHeadLoads(t *testing.T) {
	checkLoads(t, [][2]string{
		{`<link rel="shortcut icon" href=/a><link rel=apple-touch-icon href=/b><link rel=mask-icon href=/c><link rel=manifest href=/m>`,
			"[/a] [/b] [/c] manifest:/m"},
		{`<link rel=preload as=font href=/f><link rel=preload as=style href=/s><link rel=modulepreload href=/j>`,
			"font:/f stylesheet:/s script:/j"},
		{`<link rel=stylesheet media=print href=/p><link rel=stylesheet media=print onload="media='all'" href=/s>` +
			`<link rel="alternate stylesheet" href=/a><link rel=stylesheet media="not print" href=/n>`,
			"[stylesheet:/p] stylesheet:/s [stylesheet:/a] stylesheet:/n"},
		{`<script nomodule src=/old></script><noscript><link rel=stylesheet href=/s></noscript>`, "[script:/old] [stylesheet:/s]"},
		{`<link rel=preconnect href=//a.test><link rel=dns-prefetch href=//a.test><link rel=prefetch href=/a.js>` +
			`<link rel=preload as=fetch href=/api><link rel=preload as=image href=/pixel><!--[if IE]><script src=/ie></script><![endif]-->` +
			`<script type=text/plain src=/a></script><script type=text/vbscript src=/b></script><template><img src=/t></template>`, ""},
	})
}

func TestResourcesKeepTheirUseAndTheirExactAddress(t *testing.T) {
	details := read(`<link rel=icon href="/i?utm_source=a&v=1"><footer><img alt=Logo srcset="/a, /b 2x"></footer>` +
		`<iframe src=/f width=0></iframe><form action="/post?utm_source=a"></form>`).Details
	if want := map[string]string{origin + "/i?v=1": origin + "/i?utm_source=a&v=1"}; !cmp.Equal(details.Exact, want) {
		t.Errorf("the exact addresses are %v", details.Exact)
	}
	if r := details.Resources; !r[0].Icon || r[2].Alt != "Logo" || r[2].Region != "footer" || !r[3].Hidden || r[3].Alt != "" {
		t.Errorf("the resources are %+v", r)
	}
	content, _ := codec.Content(codec.Details(details).Data)
	stored, err := codec.ReadDetails(content)
	if diff := cmp.Diff(details, stored); err != nil || diff != "" {
		t.Errorf("stored details differ, with error %v:\n%s", err, diff)
	}
}
