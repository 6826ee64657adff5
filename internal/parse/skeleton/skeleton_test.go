package skeleton_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/skeleton"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	origin   = "https://example.com"
	sentence = "This sentence has fifty bytes, if one counts them."
)

func read(html string) storage.Skeleton {
	doc := parse.Read(parse.Input{URL: origin + "/here", HTML: []byte(html), MaxLinks: -1})
	defer doc.Release()
	for i := range doc.Links {
		doc.Links[i].Internal = strings.HasPrefix(doc.Links[i].URL, origin)
	}
	return *skeleton.Read(doc.Marked(), doc.Details.Meta)
}

func TestSkeleton(t *testing.T) {
	for name, c := range map[string]struct {
		html string
		want storage.Skeleton
	}{
		"an empty page": {`<meta property="og:type" content="Product">`, storage.Skeleton{Type: "product"}},
		"a page's own names and the logo are left out": {
			`<body class="single postid-12"><header><h1><a href="/">Logo</a></h1></header>` +
				`<main><article id="post-12" class="post"><section id="oaks"><h2 id="oaks">Oaks</h2><p>` + sentence,
			storage.Skeleton{Body: "single", Path: "main article.post section h2", Prose: 50},
		},
		"teasers without boxes run to the next heading": {
			`<main><h1>All</h1><h2><a href="/a">A</a></h2><p>` + sentence + `<h2><a href="/b">B</a></h2><p>` + sentence +
				`<h2>About</h2><p>` + sentence,
			storage.Skeleton{Path: "main h1", Teasers: 2, Entry: origin + "/b", Listed: 102, Prose: 50},
		},
		"rows lead to other pages of the site": {
			`<main><h1>All</h1><ul><li><a href="/a">A</a><li><a href="/b#x">B</a><li><a href="/here">C</a>` +
				`<li><a href="https://example.org/">D</a><li><a href="/page/2">2</a></ul></main><aside><a href="/e">E</a></aside>`,
			storage.Skeleton{Path: "main h1", Rows: 1, Entry: origin + "/a", Listed: 1},
		},
		"those who post are no entries": {
			`<main><h1>Thread</h1>` + strings.Repeat(`<div><h3><a href="/ann">Ann</a></h3><p>`+sentence+`</div>`+
				`<div><h3><a href="/bob">Bob</a></h3><p>`+sentence+`</div>`, 2),
			storage.Skeleton{Path: "main h1", Rows: 2, Entry: origin + "/bob", Listed: 12, Prose: 200},
		},
	} {
		if diff := cmp.Diff(c.want, read(c.html)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSkeletonOfAHugePageIsSmall(t *testing.T) {
	class := `class="` + strings.Repeat("a", 39) + " " + strings.Repeat("b", 39) + " " + strings.Repeat("c", 5000) + `"`
	got := read("<body " + class + ">" + strings.Repeat("<div "+class+">", 300) + "<h1>Deep</h1>")
	if size := len(got.Body) + len(got.Path); size == 0 || size > 1000 {
		t.Errorf("the skeleton has %d bytes of names", size)
	}
}
