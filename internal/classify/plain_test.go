package classify_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// In these, each %d is a number that tells one line of a page from the others.
var plainBlocks = []string{
	"<p>%d: " + quince + "</p>", "<p>%d: " + medlar + " " + damson + "</p>", "<p>Note %d</p>", "<p>It costs $%d.99.</p>",
	"<h2>Part %d</h2><p>Peel %d quinces.</p>", "<ul><li>Jar %d<li>Lid %d</ul>", "<ol><li>Boil %d litres.<li>Wait %d days.</ol>",
	"<pre>if x:\n    peel(%d)</pre>", "<table><tr><th>Size %d<th>Grams %d<tr><td>%d<td>%d</table>", "<table><tr><td>a%d<td>b%d</table>",
	"<blockquote>Quote %d</blockquote>", `<p>See <a href="/more">page %d</a> for more.</p>`, "<dl><dt>Term %d<dd>Meaning %d</dl>",
	"<div>zq%d wombat xyzzy</div>", "<p>*star* &lt;b&gt; %d [a](b)</p>", `<p><a href="/next">The next step, number %d</a></p>`,
}

var plainFrames = map[string]string{
	"main":    `<header>` + menu + `</header><main>%s</main><footer>© Orchard Lane</footer>`,
	"article": `<nav>` + list + `</nav><article>%s</article><footer>Orchard Lane, Bristol. <a href="/terms">Terms</a></footer>`,
	"body":    `<nav>` + menu + `</nav>%s<footer>© Orchard Lane</footer>`,
	"sidebar": `<div>` + menu + `</div><div><div>%s</div><div>` + list + `</div></div><div>Copyright Orchard Lane</div>`,
	"cell":    `<table><tr><td colspan=2>` + menu + `<tr><td>` + list + `<td>%s<tr><td colspan=2>© Orchard Lane</table>`,
	"bare":    `%s`,
	"divs":    `<div class="menu">` + menu + `</div><div class="content">%s</div><div class="footer">© Orchard Lane</div>`,
}

// plainContent returns a title and up to ten blocks, and how many numbers are in them.
func plainContent(random *rand.Rand) (html string, numbers int) {
	html = "<h1>Fruit %d</h1>"
	for range 1 + random.IntN(10) {
		block := plainBlocks[random.IntN(len(plainBlocks))]
		if random.IntN(8) == 0 {
			block = "<section><h2>Section %d</h2>" + block + "</section>"
		}
		html += block
	}
	for ; strings.Contains(html, "%d"); numbers++ {
		html = strings.Replace(html, "%d", fmt.Sprint(1000+numbers), 1)
	}
	return html, numbers
}

func TestAPlainPageKeepsAllOfItsContentAndNoneOfItsFrame(t *testing.T) {
	const pages = 300
	for name, frame := range plainFrames {
		random := rand.New(rand.NewPCG(1, 2))
		var wrong []string
		for range pages {
			content, numbers := plainContent(random)
			text := strings.Join(mainLines(fmt.Sprintf(frame, content)), "\n")
			isWrong := slices.ContainsFunc([]string{"Shop", "Orchard"}, func(word string) bool { return strings.Contains(text, word) })
			for n := range numbers {
				isWrong = isWrong || !strings.Contains(text, fmt.Sprint(1000+n))
			}
			if isWrong {
				wrong = append(wrong, fmt.Sprintf("%s gave %q", content, text))
			}
		}
		if len(wrong) > 0 {
			t.Errorf("in %s, %d of %d pages are wrong; the shortest: %s", name, len(wrong), pages,
				slices.MinFunc(wrong, func(a, b string) int { return len(a) - len(b) }))
		}
	}
}
