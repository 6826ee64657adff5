package classify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/parse"
)

const (
	menu = `<a href="/">Home</a> <a href="/shop">Shop</a> <a href="/blog">Blog</a> <a href="/contact">Contact</a>`
	list = `<ul><li><a href="/">Home</a><li><a href="/shop">Shop</a><li><a href="/blog">Blog</a><li><a href="/contact">Contact</a></ul>`

	quince = "Quinces ripen late in the autumn, and they stay hard and sour until they have been cooked for a long time."
	medlar = "A medlar is left on straw until it softens, which takes about three weeks in a cold and airy shed."
	damson = "Damsons make the best jam of all, though the stones have to be skimmed off while the pan is boiling."
)

// mainLines returns the main blocks of a page, with the address of each picture.
func mainLines(html string) (lines []string) {
	page := parse.Read(parse.Input{URL: "https://example.test/page", HTML: []byte(html), MaxLinks: -1}).Layout()
	for i := range page.Blocks {
		if !page.Blocks[i].Main {
			continue
		}
		line := page.TextOf(&page.Blocks[i])
		for _, image := range page.Images {
			if image.Block == i {
				line += strings.TrimPrefix(image.URL, "https://example.test")
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestAPageAloneShowsItsMainContent(t *testing.T) {
	prose := "<p>" + quince + "</p><p>" + medlar + "</p>"
	for name, test := range map[string]struct {
		html string
		want []string
	}{
		"no text":    {`<title>Empty</title>`, nil},
		"one word":   {`Hello`, []string{"Hello"}},
		"bare prose": {`<h1>Fruit</h1>` + prose + `<p>Enjoy.</p>`, []string{"Fruit", quince, medlar, "Enjoy."}},
		"landmarks": {
			`<header><img src="/logo.png"><p>Orchard Lane</p></header><nav>` + list + `</nav><main><h1>Fruit</h1><img src="/quince.jpg">` +
				prose + `</main><aside><h2>Recent posts</h2>` + list + `</aside><footer><p>` + damson + `</p></footer>`,
			[]string{"Fruit", "/quince.jpg", quince, medlar},
		},
		"class names": {
			`<div class="top-menu">` + list + `</div>` +
				`<div class="cookie-banner">We use cookies to improve your experience. Accept all</div>` +
				`<div class="post"><h1>Fruit</h1>` + prose + `<div class="share"><a href="/s">Share on Facebook</a></div></div>` +
				`<div class="footer">© 2026 Orchard Lane. All rights reserved.</div>`,
			[]string{"Fruit", quince, medlar},
		},
		"no names": {
			`<div>` + menu + `</div><h1>Fruit</h1>` + prose + `<div>Copyright 2026 Orchard Lane. <a href="/privacy">Privacy</a></div>`,
			[]string{"Fruit", quince, medlar},
		},
		"a table for layout": {
			`<table><tr><td>` + list + `<td><h1>Fruit</h1>` + prose + `<p>` + damson + `</p></table>`,
			[]string{"Fruit", quince, medlar, damson},
		},
		"a product": {
			`<nav>` + menu + `</nav><main><h1>Quince jelly</h1><p class="price">$19.99</p><p>` + quince + `</p></main>` +
				`<footer>© Orchard</footer>`,
			[]string{"Quince jelly", "$19.99", quince},
		},
		"a listing": {
			`<nav>` + menu + `</nav><main><h1>Jams</h1><ul><li><a href="/1">Quince jelly</a> $5<li><a href="/2">Damson jam</a> $6` +
				`<li><a href="/3">Medlar cheese</a> $7</ul></main><footer>© Orchard</footer>`,
			[]string{"Jams", "Quince jelly $5", "Damson jam $6", "Medlar cheese $7"},
		},
		"a short page with a table and code": {
			`<nav>` + menu + `</nav><main><h1>Sizes</h1><table><tr><th>Jar<th>Grams<tr><td>Small<td>200</table><pre>weigh(jar)</pre>` +
				`<ul><li>One<li>Two</ul><p>See <a href="/more">more</a>.</p></main><footer>© Orchard</footer>`,
			[]string{"Sizes", "Jar", "Grams", "Small", "200", "weigh(jar)", "One", "Two", "See more."},
		},
		"footnotes": {
			`<main><h1>Fruit</h1>` + prose + `<aside class="footnote-list"><p><a href="#a">[1]</a></p><p>See row 2</p></aside></main>`,
			[]string{"Fruit", quince, medlar, "[1]", "See row 2"},
		},
		"a picture beside a sidebar": {
			`<main><h1>IMG 1</h1><img src="/1.jpg"></main><aside><h2>About us</h2><p>` + damson + `</p></aside>`,
			[]string{"IMG 1", "/1.jpg"},
		},
		"a table for the whole page": {
			`<table><tr><td colspan=2>` + menu + `<tr><td>` + list + `<td><h1>Fruit</h1>` + prose +
				`<tr><td colspan=2>© 2026 Orchard Lane. All rights reserved.</table>`,
			[]string{"Fruit", quince, medlar},
		},
		"links beside the content": {
			`<div><div><h1>Fruit</h1>` + prose + `</div><div><ul><li><a href="/1">On pruning</a><li><a href="/2">On grafting</a></ul></div></div>`,
			[]string{"Fruit", quince, medlar},
		},
		"controls": {
			`<main><h1>Fruit</h1><p class="noprint">From the wiki</p><a href="#menu">Jump to navigation</a>` +
				`<div><pre>peel()</pre><button>Copy</button></div>` + prose + `</main>`,
			[]string{"Fruit", "peel()", quince, medlar},
		},
		"a language menu": {
			`<h1>Fruit</h1><p>Languages: <a rel="alternate" hreflang="fr" href="/fr">fr</a></p>` + prose,
			[]string{"Fruit", quince, medlar},
		},
		"a nav that is never closed": {
			`<nav>` + list + `<div class="content"><h1>Fruit</h1>` + prose + `<p>` + damson + `</p></div>`,
			[]string{"Fruit", quince, medlar, damson},
		},
		"another language": {
			`<div id="menu"><a href="/">ホーム</a> <a href="/a">店</a> <a href="/b">連絡先</a></div><div><h1>枇杷</h1>` +
				`<p>枇杷は初夏に実る果物で、皮をむいてそのまま食べることができます。</p><p>種は大きい。</p></div><div id="footer">© 果樹園</div>`,
			[]string{"枇杷", "枇杷は初夏に実る果物で、皮をむいてそのまま食べることができます。", "種は大きい。"},
		},
	} {
		if diff := cmp.Diff(test.want, mainLines(test.html)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestALongPageLosesNothing(t *testing.T) {
	for _, frame := range []string{`<nav>` + list + `</nav><main>%s</main><footer>© Orchard</footer>`, `<div>` + menu + `</div>%s`} {
		const sections = 800
		var body strings.Builder
		for i := range sections {
			fmt.Fprintf(&body, `<h2>Tree %d</h2><p>%s</p><p>Returns: <a href="/t">a tree</a></p><ul><li>Row %[1]d</ul>`, i, quince)
		}
		if got := len(mainLines(fmt.Sprintf(frame, `<h1>Trees</h1>`+body.String()))); got != 1+4*sections {
			t.Errorf("in %.20s: %d of %d blocks are main content", frame, got, 1+4*sections)
		}
	}
}

func TestTreesAskEachBlockItsOwnQuestions(t *testing.T) {
	tree := classify.Tree{}
	for depth := range classify.Depth {
		tree.Splits[depth] = classify.Split{Feature: depth % 2, Least: uint8(1 + 12*depth)}
	}
	for leaf := range tree.Leaves {
		tree.Leaves[leaf] = int16(-leaf)
	}
	features := []classify.Column{{0, 1, 25, 49, 63, 0, 0, 63}, {0, 12, 13, 37, 63, 61, 60, 0}}
	odds := make([]int32, 8)
	classify.Forest{tree}.Add(odds, features)
	if diff := cmp.Diff([]int32{0, -1, -7, -31, -63, -42, -10, -21}, odds); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
