package parse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/storage"
)

func checkTexts(t *testing.T, wants map[string]string) {
	t.Helper()
	for html, want := range wants {
		if got := read(html).Text; got != want {
			t.Errorf("%s: got %q, want %q", html, got, want)
		}
	}
}

func TestWordsAreJoinedAsAVisitorSeesThem(t *testing.T) {
	checkTexts(t, map[string]string{
		`<a href=/q>Quince</a><a href=/d><b>Damson</b></a>`:                 "Quince Damson",
		`<a>Quince</a><a>Damson</a>`:                                        "Quince Damson",
		`<b>Med</b>lar <a href=/m>Med</a>lar`:                               "Medlar Medlar",
		`<a href=/m>Med</a><a href=/m>lar</a>`:                              "Medlar",
		`<a name=m></a><a href=/m>Med</a><a name=l></a>lar`:                 "Medlar",
		`<code><a href=/m>Map</a><a href=/e>.Entry</a></code>`:              "Map.Entry",
		`<ruby>枇<rt>び</rt>杷<rp>(</rp><rt>わ</rt><rp>)</rp></ruby>`:           "枇杷",
		`<h2>Fruit<a href="#fruit">¶</a></h2>`:                              "Fruit",
		`<h2><a href="#fruit"><span>#</span></a> Fruit</h2>`:                "Fruit",
		`<h2><a href="#c">C<b>#</b></a> <a href="#s">§ <b>2</b></a></h2>`:   "C# § 2",
		`<p>The sign <a href="/pilcrow">¶</a> and <code><a href="#x">#</a>`: "The sign ¶ and #",
	})
}

func TestCodeKeepsItsWhiteSpace(t *testing.T) {
	checkTexts(t, map[string]string{
		"a<pre>\n  if x:\r\n\ty&nbsp; =  1\n\nz\n \n</pre>b":             "a\n  if x:\n\ty  =  1\n\nz\nb",
		`<pre><div>a</div><div><br></div><div> b<br></div>c</pre>`:       "a\n\n b\nc",
		`<pre><button>Copy</button><code>a <span> b</span></code></pre>`: "a  b",
	})
}

func TestStreamedPartsTakeTheirPlaces(t *testing.T) {
	const (
		waiting = `<!--$?--><template id="B:0"></template><p>Loading</p><!--/$-->`
		swap    = `<script>$RC("B:0","S:0")</script>`
	)
	checkTexts(t, map[string]string{
		`a` + waiting + `c<div hidden id="S:0"><div>b</div></div>` + swap:                                                "a\nb\nc",
		`a` + waiting + `c<div hidden id="S:0"><div>b</div></div>`:                                                       "a\nb\nc",
		`a` + waiting + `c<div hidden id="S:1">d</div>`:                                                                  "a\nLoading\ncd",
		`<p>a</p><div hidden id="S:0"><p>b</p></div>` + swap:                                                             "a\nb",
		`<p>a</p><div hidden id="menu">b</div><div hidden id="CSS:1x">c</div>`:                                           "a",
		waiting + `<div hidden id="S:0"><p>a`:                                                                            "a",
		`<div hidden id="S:0"><p>a</p><template id="B:0"></template></div><p>b</p>`:                                      "a\nb",
		`<table><template id="P:1"></template></table><table hidden><tbody id="S:1"><tr><td>a</td></tr></tbody></table>`: "a",
		waiting + `<p>d</p><div hidden id="S:0"><p>a</p><template id="P:1"></template><p>c</p></div>` +
			`<div hidden id="S:1"><p>b</p></div>`: "a\nb\nc\nd",
	})
	doc := read(`<main>` + waiting + `</main><footer>f</footer><div hidden id="S:0"><a href="/x">two words</a></div>`)
	if doc.WordCount != 3 || doc.Links[0].Region != storage.RegionMain || doc.Details.Main.End < len("two words") {
		t.Errorf("got %d words, the link %+v and the landmark %+v", doc.WordCount, doc.Links[0], doc.Details.Main)
	}
}

func TestAChainOfStreamedPartsIsReadOnce(t *testing.T) {
	const parts = 4 * maxDepth
	var page strings.Builder
	for i := range parts {
		fmt.Fprintf(&page, `<div hidden id="S:%x">word <template id="P:%x"></template></div>`, i, i+1)
	}
	if got := read(page.String()).WordCount; got != parts {
		t.Errorf("got %d words, want %d", got, parts)
	}
}
