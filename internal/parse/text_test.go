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
		`<a href=#>Pear</a><a href=#>Plum</a>`:                              "Pear Plum",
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

func TestCodeHasTheLinesThatItsStylesGiveIt(t *testing.T) {
	checkTexts(t, map[string]string{
		`<pre><span class=line>a</span><span class="line added">  b</span></pre>`:           "a\n  b",
		"<pre><span class=line>a </span>\n<span class=line></span>\n<span class=line>b":     "a \n\nb",
		`<pre>a <span class="comment line">// b</span></pre>`:                               "a // b",
		`<div style="font-family: monospace; white-space: pre;"><div>a</div><div>  b</div>`: "a\n  b",
		`<div style="font-family: monospace; white-space: pre-wrap">a   b</div>`:            "a b",
	})
}

func TestPagesWhoseWordsDifferFromTheirMarkupAreReworded(t *testing.T) {
	for _, test := range []struct {
		name, html, want string
		reworded         bool
	}{
		{"a closed tab", `<div role=tabpanel>npm</div><div hidden role=tabpanel>yarn</div><div hidden>no</div>`, "npm\nyarn", true},
		{"a wiki's link to edit", `<h2>A<span class=mw-editsection>[edit]</span></h2>`, "A", true},
		{"a button in code", `<pre><button>Copy</button>a</pre>`, "a", true},
		{"a label before a mark", `<h2>A<a href=#a><span class=sr-only>Permalink</span><span>¶</span></a></h2>`, "A", true},
		{"a label after a mark", `<h2>A<a href=#a><span>#</span> <span class="x visually-hidden">Permalink</span></a></h2>`, "A", true},
		{"a label beside a heading", `<h2>A</h2><a href=#a><svg></svg><span class=sr-only>Section titled A</span></a>`, "A", true},
		{"the label of another link", `<a href=/a>More<span class=sr-only> on A</span></a>`, "More on A", false},
		{"a fraction", `<math><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>`, "1/(n+2)", true},
		{"scripts and a root", `<math><msqrt><msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup></msqrt></math>`, "√(x_i^2)", true},
		{"KaTeX", `<math><semantics><mi>x</mi><annotation>x</annotation></semantics></math><span class=katex-html>x</span>`, "x", true},
		{"KaTeX without MathML", `<span class=katex-html>x</span>`, "x", false},
		{"icons in cells", `<table><td><svg aria-label=No></svg><td> <svg><title>Yes</title></svg> <td><td>`, "No\nYes", true},
		{"an icon beside text", `<svg aria-label=A></svg><table><td><td><i role=img aria-label=Tick></i>Free<td>`, "Free", false},
		{"a drawing", `<svg><g><text>a</text></g></svg>`, "a", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			if doc := read(test.html); doc.Text != test.want || doc.Reworded != test.reworded {
				t.Errorf("got %q and %t, want %q and %t", doc.Text, doc.Reworded, test.want, test.reworded)
			}
		})
	}
}

func TestAPermalinkKeepsItsLabel(t *testing.T) {
	if got := read(`<a href=#a><span class=sr-only>Section A</span></a>`).Links[0].Anchor; got != "Section A" {
		t.Errorf("got %q", got)
	}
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
