package content_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/storage"
)

// read returns a page whose main content is all that is outside nav elements.
func read(html string) *layout.Page {
	page := &parse.Read(parse.Input{URL: "https://a.test/page", HTML: []byte(html), MaxLinks: -1}).Shape().Page
	for i := range page.Blocks {
		page.Blocks[i].Main = page.Blocks[i].Region != storage.RegionNav
	}
	return page
}

// example is some HTML and what is written of it, in which "´" stands for a backtick.
type example struct{ name, html, want string }

func checkMarkdown(t *testing.T, examples []example) {
	t.Helper()
	check(t, examples, func(written storage.MainContent) string { return written.Markdown })
}

func check(t *testing.T, examples []example, field func(storage.MainContent) string) {
	t.Helper()
	ticks := strings.NewReplacer("´", "`")
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			if diff := cmp.Diff(ticks.Replace(e.want), field(content.Write(read(ticks.Replace(e.html))))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestBlocksAreWrittenAsCommonMark(t *testing.T) {
	checkMarkdown(t, []example{
		{"nothing", "<nav>Menu</nav><p>\u200b</p>", ""},
		{"headings", "<h1>A<br>b</h1><nav>Menu</nav><p>c<h6><b>D</b></h6>", "# A b\n\nc\n\n###### D"},
		{"a heading of only an image", "<h1><img src=/i alt=Logo></h1>", "![Logo](https://a.test/i)"},
		{"a wiki's link to edit", "<h2>A<span class=mw-editsection>[<a href=?edit>edit</a>]</span></h2>", "## A"},
		{"a hard break", "<blockquote>a<br>b</blockquote>", "> a  \n> b"},
		{"nested lists", "<ul><li>a<ol><li>b<li>c</ol><li>d</ul>", "- a\n  1. b\n  2. c\n- d"},
		{"a list beside its item", "<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b"},
		{"a start number", "<ul><li>a<ol start=9><li>b<li><p>c<p>d</ol></ul>", "- a\n\n  9. b\n  10. c\n\n      d"},
		{"an item's own number", "<ol><li value=1>a<li value=2>b<li value=7>c<li>d</ol><ul><li value=3>e", "1. a\n2. b\n\n7) c\n8) d\n\n- e"},
		{"lists that touch", "<ol><li>a</ol><ol><li>b<li>c</ol>", "1. a\n\n1) b\n2) c"},
		{"a gap in the numbers", "<ol><li>a<li><li>c</ol>", "1. a\n\n3) c"},
		{"code in an item", "<ol><li>a<pre>b\n\n\tc</pre><li>d</ol>", "1. a\n\n   ´´´\n   b\n\n   \tc\n   ´´´\n\n2. d"},
		{"quotations", "<blockquote><p>a<blockquote>b</blockquote></blockquote><blockquote>c", "> a\n>\n> > b\n\n> c"},
		{"a term", "<dl><dt>f(<em>x</em>)<dd>Does.</dl>", "**f(x)**\n\nDoes."},
		{"a caption", "<figure><img src=/i><figcaption>A</figcaption></figure>", "![](https://a.test/i)\n\nA"},
		{"a language", "<pre><code class=language-go>  a  *b*</code></pre>", "´´´go\n  a  *b*\n´´´"},
		{"a token's class", "<pre><span class=highlight-keyword>if</span></pre>", "´´´\nif\n´´´"},
		{"a fence in code", "<pre>´´´´\na</pre>", "´´´´´\n´´´´\na\n´´´´´"},
		{"line numbers in code", "<pre><span class=linenos>1</span>a\n<span class=linenos>2</span> b</pre>", "´´´\na\n b\n´´´"},
	})
}

func TestInlineMarkupIsWrittenWhereItReadsBack(t *testing.T) {
	checkMarkdown(t, []example{
		{"emphasis", "<b>a <i>b</i> </b>c <s>d</s>", "**a *b*** c ~~d~~"},
		{"emphasis in a word", "<b>Med</b>lar 这是<b>重要</b>的", "**Med**lar 这是**重要**的"},
		{"emphasis that would not close", "<b>Note:</b>this", "Note:this"},
		{"emphasis that touches", "<b>a</b><b>b</b><i>c</i>", "**ab**c"},
		{"emphasis over blocks", "<b><p>a</p><p>b</p></b>", "**a**\n\n**b**"},
		{"struck text that would not close", "<del>20€</del>15€", "<del>20€</del>15€"},
		{"raised and lowered text", "2<sup>31</sup> H<sub>2</sub>O", "2<sup>31</sup> H<sub>2</sub>O"},
		{"code", "<code>a<i>*</i></code><code>b</code> <code>´c</code>", "´a*b´ ´´ ´c ´´"},
		{"a link in code", "<code>f(<a href=t>T</a>)</code>", "´f(´[´T´](https://a.test/t)´)´"},
		{"a fragment", "<a href='#b c'>a</a>", "[a](https://a.test/page#b%20c)"},
		{"parentheses", "<a href='/a_(b)'>a</a> <a href='/c)'>c</a>", `[a](https://a.test/a_(b)) [c](https://a.test/c\))`},
		{"safe schemes", "<a href=mailto:a@a.test>a</a> <a href=tel:1>b</a>", "[a](mailto:a@a.test) [b](tel:1)"},
		{"other schemes", "<a href=javascript:f()>a</a> <a href=data:,b>b</a> <a href=file:///c><img src=/i></a>",
			"a b ![](https://a.test/i)"},
		{"a card", "<a href=/c><p>New</p><h3>A</h3><p>b</p></a>", "New\n\n### [A](https://a.test/c)\n\nb"},
		{"a heading's link to itself", "<h2 id=a><a href=#a>A</a></h2>", "## A"},
		{"a linked image", "a<a href=/l><img src=/i alt='[b]'></a>c", `a [![\[b\]](https://a.test/i)](https://a.test/l) c`},
		{"an image in a link's text", "<a href=/l>a<img src=/i>b</a>", "[a ![](https://a.test/i) b](https://a.test/l)"},
		{"a link that reads as a definition", "<a href=/l><code>a]: b</code></a>", `[a\]: b](https://a.test/l)`},
	})
}

func TestTextThatLooksLikeMarkupStaysText(t *testing.T) {
	checkMarkdown(t, []example{
		{"emphasis", "*a* __b__ ~~c~~ ´d´", `\*a\* \_\_b\_\_ \~\~c\~\~ \´d\´`},
		{"a star beside emphasis", "<i>a</i> b*", `*a* b\*`},
		{"HTML", "&lt;script>a&lt;/script> &amp;amp; &lt;1@a.test>", `\<script>a\</script> \&amp; \<1@a.test>`},
		{"links", "[a](b) !<a href=/c>c</a>", `[a\](b) \![c](https://a.test/c)`},
		{"a definition", "[a]: b", `\[a]: b`},
		{"a task", "<li>[x] a", `- \[x] a`},
		{"starts of lines", "<p># a<p>1. b<p>- c<p>> d<p>~~~<p>* * *", "\\# a\n\n1\\. b\n\n\\- c\n\n\\> d\n\n\\~\\~\\~\n\n\\* * *"},
		{"an underline", "a<br>===", "a  \n\\==="},
		{"a table", "a | b<br>--- | ---", "a | b  \n\\--- | ---"},
		{"the end of a heading", "<h2>C# a #</h2>", `## C# a \#`},
		{"backslashes", `a\* b\`, `a\\* b\\`},
	})
}

func TestTextIsNotEscapedWithoutNeed(t *testing.T) {
	for _, text := range []string{
		"os.path_join and a_b_c", "a * b * c", "call f(a, *args, **kwargs)", "the _private and _hidden names", "count(*)", "about ~5 or ~6",
		"a < b <= c > d <5", "R&D at AT&T", "?a=1&b=2", `C:\Users\me`, "a[0] and [note]", "a | b", "#1 in C#", "-1", "3.14", "Hi!",
	} {
		if got := content.Write(read(strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(text))).Markdown; got != text {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}

func TestTablesOfDataAreWrittenAsTables(t *testing.T) {
	const head, rule = "<table><tr><th>A<th>B", "| A | B |\n| --- | --- |\n"
	checkMarkdown(t, []example{
		{"a caption", "<table><caption>C</caption><tr><th>A<th>B<tr><td>1<td>2", "C\n\n" + rule + "| 1 | 2 |"},
		{"empty cells and rows", head + "<tr><td><td>2<tr><td><td><tr><td>3", rule + "| | 2 |\n| 3 | |"},
		{"a row wider than the headers", head + "<tr><td>1<td>2<td>3", "| A | B | |\n| --- | --- | --- |\n| 1 | 2 | 3 |"},
		{"spans", head + "<tr><td rowspan=2>1<td>2<tr><td>3<tr><td colspan=99>4", rule + "| 1 | 2 |\n| | 3 |\n| 4 | |"},
		{"a span before a cell", "<table><tr><th colspan=2>A<th>B<tr><td>1<td>2<td>3", "| A | | B |\n| --- | --- | --- |\n| 1 | 2 | 3 |"},
		{"blocks in a cell", head + "<tr><td><p>*1<p>2*<td>3<br>4", rule + `| \*1<br>2\* | 3<br>4 |`},
		{"pipes and code", head + "<tr><td>a|b<td><pre>c || d</pre>", rule + `| a\|b | ´c \|\| d´ |`},
		{"headers beside rows", "<table><tr><th>A<td>1<tr><th>B<td>2", "| | |\n| --- | --- |\n| A | 1 |\n| B | 2 |"},
		{"plain cells in thead", "<table><thead><tr><td>A<td>B</thead><tr><td>1<td>2", rule + "| 1 | 2 |"},
		{"a strong first row", "<table><tr><td><b>A</b><td><b>B</b><tr><td>1<td>2", "| **A** | **B** |\n| --- | --- |\n| 1 | 2 |"},
		{"a column under a header", "<table><tr><th>A<tr><td><p>f()<p>Does.<tr><td>g()", "| A |\n| --- |\n| f()<br>Does. |\n| g() |"},
		{"in an item", "<ul><li>" + head + "</table></ul>", "- | A | B |\n  | --- | --- |"},
		{
			"one row with lines of code", head + "<tr><td>1<td>2<tr><td>3<td><pre>a\n b</pre><tr><td>5<td>6",
			rule + "| 1 | 2 |\n\n3\n\n´´´\na\n b\n´´´\n\n| | |\n| --- | --- |\n| 5 | 6 |",
		},
	})
}

func TestTablesForLayoutAreWrittenAsTheirBlocks(t *testing.T) {
	checkMarkdown(t, []example{
		{"one column", "<table><tr><td>a<tr><td>b", "a\n\nb"},
		{"a menu beside the content", "<table><tr><td><nav>a</nav><td>b", "b"},
		{"a heading", "<table><tr><td>a<td><h2>B</h2>", "a\n\n## B"},
		{"a nested table", "<table><tr><td>a<td><table><tr><th>B<th>C</table>", "a\n\n| B | C |\n| --- | --- |"},
		{"a gutter", "<table><tr><td><pre>9\n10</pre><td><pre>a\n b</pre>", "´´´\na\n b\n´´´"},
		{"numbers that are no gutter", "<table><tr><td><pre>1\n3</pre><td><pre>a\nb</pre>", "´´´\n1\n3\n´´´\n\n´´´\na\nb\n´´´"},
	})
}

func TestPlainTextHasOnlyThePagesWords(t *testing.T) {
	check(t, []example{
		{"blocks", "<h1>A</h1><nav>Menu</nav><ol><li><a href=/b>*b*</a><img src=/i alt=I></ol><img src=/j><pre> c\n\td</pre>",
			"A\n*b*\n c\n\td"},
		{"rows", "<table><tr><th>A<th>B<th>C<tr><td><p>1<p>2<br>3<td><td><pre>4\t5</pre>", "A\tB\tC\n1 2 3\t\t4 5"},
		{"raised text", "2<sup>31</sup> 10<sup>-3</sup> 1<sup>st</sup> a<sup>[1]</sup> <sup>14</sup>C", "2^31 10^-3 1st a[1] 14C"},
		{"lowered text", "H<sub>2</sub>O x<sub>i</sub> 101<sub>2</sub>", "H2O x_i 101_2"},
	}, func(written storage.MainContent) string { return written.Text })
}

func TestOutputIsLinearInTheInput(t *testing.T) {
	const n, mostTimes = 2000, 40
	link := "<a href=/" + strings.Repeat("u", 1500) + ">"
	for name, html := range map[string]string{
		"spans":            "<table><tr><th>A<th>B" + strings.Repeat("<tr><td colspan=1000 rowspan=60000>a<td>b", n),
		"one wide row":     "<table><tr>" + strings.Repeat("<th>a", 900) + strings.Repeat("<tr><td>a<td>b", n),
		"long headers":     "<table><tr>" + strings.Repeat("<th>"+link+"a</a>", 200) + strings.Repeat("<tr><td>a<td>"+sentence, 5*n),
		"nesting":          strings.Repeat("<blockquote><ol start=999999999><li>", 150) + strings.Repeat("<p>a</p>", n),
		"a link on blocks": link + strings.Repeat("<p>a</p>", n),
	} {
		written := content.Write(read(html))
		size := len(written.Markdown) + len(written.Text)
		for _, passage := range written.Passages {
			size += len(passage.Markdown)
		}
		if size > mostTimes*len(html) {
			t.Errorf("%s: %d bytes are written as %d", name, len(html), size)
		}
	}
}
