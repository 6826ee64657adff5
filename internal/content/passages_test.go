package content_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/storage"
)

func passagesOf(html string) []storage.Passage { return content.Write(read(html)).Passages }

// numbered returns a format filled in with each number from 1 to n.
func numbered(format string, n int) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i+1)
	}
	return all.String()
}

var sentence = strings.Repeat("word ", 20) + "end."

func TestPassagesStartAtHeadingsAndTerms(t *testing.T) {
	long := strings.Repeat("name ", 40)
	for _, test := range []struct {
		name, html string
		want       []string // of each passage, its headings, its anchor and its first word
	}{
		{"no content", "<nav>Menu</nav>", nil},
		{
			"the path", "top<h1 id=a>A</h1>a<h3 id=b>B</h3>b<h2>C</h2>c<h1 id=d>D</h1>d",
			[]string{"#: top", "A#a: A", "A > B#b: B", "A > C#b: C", "D#d: D"},
		},
		{"headings with nothing under them", "<h1 id=a>A</h1><h2 id=b>B</h2>b<h2>C</h2>", []string{"A > B#b: A"}},
		{"an image at the top", "<img src=/i><h1>A</h1>a", []string{"A#: A"}},
		{"a note", "<h2>A</h2>a<div><h3>Note</h3><p>n</div>b<h3>Tip</h3>c", []string{"A#: A", "A > Tip#: Tip"}},
		{
			"terms", "<h1>A</h1>a<dl><dt id=f>f<dt>g<dd>" + sentence + "<dt id=h>h<dd>" + sentence + "</dl><p>" + sentence,
			[]string{"A#: A", "A > f#f: f", "A > h#h: h", "A#h: word"},
		},
		{
			"a term within a term", "<dl><dt id=c>C<dd>" + sentence + "<dl><dt id=m>m<dd>" + sentence + "</dl><dt id=d>D<dd>" + sentence,
			[]string{"C#c: C", "C > m#m: m", "D#d: D"},
		},
		{"terms without anchors", "<h1>A</h1>a<dl><dt>f<dd>" + sentence, []string{"A#: A"}},
		{"a crumb", "<h1>A</h1>a<dl><dt id=f>f<dd>Short.</dl>", []string{"A#: A"}},
		{"many crumbs", "<h1>A</h1>a<dl>" + numbered("<dt id=f%[1]d>f%[1]d<dd>Short.", 20), []string{"A#: A", "A > f1#f1: f1"}},
		{"a long term", "<dl><dt id=f>" + long + "<dd>a", []string{long[:119] + "…#f: name"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, p := range passagesOf(test.html) {
				got = append(got, fmt.Sprintf("%s#%s: %s", strings.Join(p.Headings, " > "), p.Anchor, strings.Fields(p.Text)[0]))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestLongSectionsAreSplitIntoPiecesThatStandAlone(t *testing.T) {
	for _, test := range []struct{ name, html, prefix, suffix string }{
		{"paragraphs", numbered("<p>Item %d: "+sentence, 300), "Item", "end."},
		{"equal paragraphs", strings.Repeat("<p>"+sentence, 3000), "word", "end."},
		{"terms", "<dl>" + numbered("<dt>Term %d<dd><p>"+sentence+"<p>"+sentence, 100), "**Term", "end."},
		{"one paragraph", "<b>" + numbered("Item %d "+sentence+" ", 300), "**Item", "end.**"},
		{"one word", strings.Repeat("字", 20_000), "字", "字"},
		{"raised text", strings.Repeat("2<sup>3</sup>", 5000), "", ""},
		{"code", "<pre class=lang-go>" + numbered("\tline(%d)\n", 2000), "```go\n\tline", ")\n```"},
		{"a table", "<table><tr><th>A<th>B" + numbered("<tr><td>row<td>%d", 2000), "| A | B |\n| --- | --- |\n| row", " |"},
		{"a long cell", "<table><tr><th>A<th>B<tr><td>a<td>" + strings.Repeat(sentence+" ", 300), "", "end."},
		{"a list", "<ul>" + numbered("<li>%d<ul><li>"+sentence+"</ul>", 300), "", ""},
		{"headings", numbered("<h2>Title %d</h2>", 2000), "## Title", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			page := read(test.html)
			written := content.Write(page)
			var texts []string
			var sections []content.Section
			ids := map[string]bool{}
			for _, p := range written.Passages {
				length := utf8.RuneCountInString(p.Text)
				if length > storage.MaxPassageLength || length < 500 || !utf8.ValidString(p.Text) || ids[p.ID] {
					t.Errorf("passage %s has %d characters, is not UTF-8, or repeats an ID", p.ID, length)
				}
				if !strings.HasPrefix(p.Markdown, test.prefix) || !strings.HasSuffix(p.Markdown, test.suffix) {
					t.Errorf("%q is not between %q and %q", p.Markdown, test.prefix, test.suffix)
				}
				ids[p.ID] = true
				texts = append(texts, strings.Fields(p.Text)...)
				sections = append(sections, content.Section{Headings: p.Headings, Anchor: p.Anchor, Text: p.Text})
			}
			if strings.Join(texts, "") != strings.Join(strings.Fields(written.Text), "") {
				t.Error("the passages do not hold the text")
			}
			if diff := cmp.Diff(sections, content.Sections(page), cmpopts.IgnoreFields(content.Section{}, "Span")); diff != "" {
				t.Errorf("(-passages +sections):\n%s", diff)
			}
		})
	}
}

func TestWholeMarkdownKeepsWhatPassagesSplit(t *testing.T) {
	code := numbered("  line %d\n\n", 2000) + "end"
	if got := content.Write(read("<pre>" + code)).Markdown; got != "```\n"+code+"\n```" {
		t.Errorf("the code is written with %d fences", strings.Count(got, "```"))
	}
}

func TestALayoutThatIsCutAnywhereIsWritten(t *testing.T) {
	page := read("<h1>A<sup>2</sup></h1><ol><li><a href=/b><b>b c</b><img src=/i></a></ol><table><tr><th>D<th>E<tr><td>f<td><pre>g h</pre>")
	for length := range len(page.Text) {
		cut := *page
		cut.Text, cut.Layout = page.Text[:length], page.Cut(length)
		got := strings.Fields(strings.ReplaceAll(content.Write(&cut).Text, "^", ""))
		if diff := cmp.Diff(strings.Fields(cut.Text), got); diff != "" {
			t.Errorf("cut at %d (-want +got):\n%s", length, diff)
		}
	}
}

func TestASectionsSpanHoldsItsText(t *testing.T) {
	page := read("<nav>Menu</nav><h1>A</h1>a<nav>Menu</nav>b<h1>C</h1>c<nav>Menu</nav>")
	var got []string
	for _, section := range content.Sections(page) {
		got = append(got, page.Text[section.Span.Start:section.Span.End])
	}
	if diff := cmp.Diff([]string{"A\na\nMenu\nb", "C\nc"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnEditLeavesOtherPassagesAlone(t *testing.T) {
	const release = "<h2>Version %[1]d</h2><p>Release %[1]d.<h3 id=fixed-%[1]d>Fixed</h3><p>Some faults."
	page := "<h1>Log</h1><p>Intro." + numbered(release, 3) + "<h2>Long</h2>" + numbered("<p>Item %d: "+sentence, 300)
	type counts struct{ Added, Changed, Removed int }
	for _, test := range []struct {
		name, old, new string
		want           counts
	}{
		{"a paragraph", "Release 2.", "Release two.", counts{Changed: 1}},
		{"a link", "Release 2.", "<a href=/2>Release 2.</a>", counts{Changed: 1}},
		{"a menu", "<p>Intro.", "<nav>Menu</nav><p>Intro.", counts{}},
		{"a new section with a title that others have", "<p>Intro.", "<p>Intro." + fmt.Sprintf(release, 4), counts{Added: 2}},
		{"a section less", fmt.Sprintf(release, 1), "", counts{Removed: 2}},
		{"a paragraph more in a long section", "<h2>Long</h2>", "<h2>Long</h2><p>" + sentence, counts{Changed: 1}},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := passagesOf(page)
			got := counts{Removed: len(before)}
			for _, after := range passagesOf(strings.Replace(page, test.old, test.new, 1)) {
				i := slices.IndexFunc(before, func(p storage.Passage) bool { return p.ID == after.ID })
				if i < 0 {
					got.Added++
					continue
				}
				got.Removed--
				if before[i].Hash != after.Hash {
					got.Changed++
				}
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAHeadingAboveAPassageChangesItsHashButNotItsID(t *testing.T) {
	before, after := passagesOf("<h1>A</h1>a<h2>B</h2>b")[1], passagesOf("<h1>Z</h1>a<h2>B</h2>b")[1]
	if before.ID != after.ID || before.Hash == after.Hash {
		t.Errorf("%+v became %+v", before, after)
	}
}
