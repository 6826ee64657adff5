//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

var (
	soupMarkup = strings.Split(`<p>,</p>,<br>,<br>,<b>,</b>,<b>,</b>,<i>,</i>,<i>,</i>,<code>,</code>,<code>,</code>,<del>,</del>,`+
		`<sup>,</sup>,<sub>,</sub>,<h2>,</h2>,<ul><li>,<li>,</ul>,<ol start=7><li>,<ol><li>,</ol>,<blockquote>,</blockquote>,`+
		`<pre>,</pre>,<dl><dt id=t>,<dd>,</dl>,<table><tr><th>h<th>,<td>,<td colspan=2>,<td rowspan=2>,<tr><td>,</table>,`+
		`<a href=/x>,</a>,</a>,<a href="/a(b)c)|(#f g*\">,<a href="javascript:f()">,<a href="/?a&amp;amp;b">,`+
		`<img src=/i.png alt="*a] [b|">,<img src=/j_(.png>`, ",")
	soupText = strings.Split("a,b,word,é,字,1,2.,3), , , , ,\n,\t,*,**,_,__,`,```,~,~~,~~~,#,##,-,---,+,=,===,|,:,\\,[,],(,),!,.,\",$,"+
		"€,«,@,"+
		"[x],[x]:,]:,](y),&lt;,>,&lt;script>,&lt;/b>,&lt;!--,&amp;,&amp;amp;,&amp;#35;,;,\u3000,\u200b,a_b,http://a.test/", ",")
)

// randomPage draws on a few pieces, so that they meet each other in many orders.
func randomPage(random *rand.Rand) string {
	pieces := []string{"a", " "}
	for range 1 + random.IntN(8) {
		pieces = append(pieces, soupText[random.IntN(len(soupText))], soupMarkup[random.IntN(len(soupMarkup))])
	}
	var page strings.Builder
	for range 1 + random.IntN(30) {
		page.WriteString(pieces[random.IntN(len(pieces))])
	}
	return page.String()
}

func TestTextComesBackFromMarkdownOnTagSoup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for faults, i := 0, 0; i < 20_000 && faults < 10; i++ {
		page := randomPage(random)
		if fault := faultIn(t, wholePage([]byte(page))); fault != "" {
			t.Errorf("%q: %s", page, fault)
			faults++
		}
	}
}

func FuzzTextComesBackFromMarkdown(f *testing.F) {
	f.Add("<h1># a #</h1><ol><li><b>*b*</b><pre>```\n\tc</pre></ol><table><tr><th>|<th><code>|`</code></table><a href=/(>[d]</a>")
	f.Fuzz(func(t *testing.T, page string) {
		if fault := faultIn(t, wholePage([]byte(strings.ToValidUTF8(page, "")))); fault != "" {
			t.Error(fault)
		}
	})
}

// faultIn says how goldmark's reading of a page's Markdown, or of its passages, differs from the page. It is empty if it does not.
func faultIn(t *testing.T, page *layout.Page) string {
	t.Helper()
	written := content.Write(page)
	back := readBack(t, written.Markdown)
	if want, got := spaced(page.Text), spaced(textRead(back)); want != got && !lacksOnlyLineNumbers(want, got) {
		return fmt.Sprintf("%s in %.300q", difference(want, got), written.Markdown)
	}
	if fault := strayMarkupIn(back, page); fault != "" {
		return fmt.Sprintf("%s in %.300q", fault, written.Markdown)
	}
	var texts []string
	for _, passage := range written.Passages {
		texts = append(texts, passage.Text)
		// Plain text has signs for raised and lowered text, and a passage may start with a table's headers again.
		want, got := without(spaced(passage.Text), "^_ "), without(spaced(textRead(readBack(t, passage.Markdown))), "^_ ")
		repeatsHeaders := strings.Contains(passage.Markdown, "| --- |") && isSubsequence(want, got)
		if want != got && !repeatsHeaders {
			return fmt.Sprintf("%s in the passage %.300q", difference(want, got), passage.Markdown)
		}
		if length := utf8.RuneCountInString(passage.Text); length > storage.MaxPassageLength {
			return fmt.Sprintf("a passage has %d characters", length)
		}
	}
	if strings.Join(strings.Fields(strings.Join(texts, "")), "") != strings.Join(strings.Fields(written.Text), "") {
		return "the passages do not hold the text"
	}
	return ""
}

func textRead(tree *html.Node) string {
	var text strings.Builder
	for node := range tree.Descendants() {
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		} else if node.Data == "br" {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

func lacksOnlyLineNumbers(want, got string) bool {
	isNumber := func(word string) bool { return strings.Trim(word, "0123456789") == "" }
	lost := missing(strings.Fields(want), strings.Fields(got))
	return lost != nil && len(strings.Fields(got))+len(lost) == len(strings.Fields(want)) &&
		!slices.ContainsFunc(lost, func(word string) bool { return !isNumber(word) })
}

func isSubsequence(short, long string) bool {
	for i := 0; i < len(long) && short != ""; i++ {
		if long[i] == short[0] {
			short = short[1:]
		}
	}
	return short == ""
}

func difference(want, got string) string {
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	from := max(0, same-30)
	return fmt.Sprintf("%.80q came back as %.80q", want[from:], got[from:])
}

// strayMarkupIn names an element that the writer never makes, or an address that the page does not have.
func strayMarkupIn(back *html.Node, page *layout.Page) string {
	ours := strings.Fields("html head body p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code table thead tbody tr th td " +
		"a img em strong del sup sub br")
	addresses := map[string]bool{}
	for _, link := range page.Links {
		addresses[unescaped(strings.TrimSuffix(link.URL+"#"+link.Fragment, "#"))] = true
		addresses[unescaped(link.URL+"#"+link.Fragment)] = true
	}
	for _, image := range page.Images {
		addresses[unescaped(image.URL)] = true
		addresses[unescaped(image.Link)] = true
	}
	for node := range back.Descendants() {
		if node.Type == html.CommentNode || node.Type == html.ElementNode && !slices.Contains(ours, node.Data) {
			return "stray <" + node.Data + ">"
		}
		for _, attr := range node.Attr {
			if (attr.Key == "href" || attr.Key == "src") && !addresses[unescaped(attr.Val)] {
				return "stray address " + attr.Val
			}
		}
	}
	return ""
}

// unescaped returns an address in a form that does not depend on which of its characters are percent-encoded.
func unescaped(address string) string {
	pieces := strings.Split(strings.ReplaceAll(address, "%25", "%"), "%")
	for i, piece := range pieces[1:] {
		if decoded, err := url.PathUnescape("%" + piece); err == nil {
			pieces[i+1] = decoded
		}
	}
	return strings.Join(pieces, "")
}
