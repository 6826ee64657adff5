package inventory_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// capsWith returns the shop with more on its page of caps.
func capsWith(html string) edition {
	return hatShop().with(edition{"/caps": strings.Replace(pageOn("Caps"), "<footer>", html+"<footer>", 1)})
}

// tableOf takes rows with a comma between cells.
func tableOf(rows ...string) string {
	return "<table><tr><td>" + strings.ReplaceAll(strings.Join(rows, "<tr><td>"), ",", "<td>") + "</table>"
}

func TestCellsThatSwapValuesAreAChange(t *testing.T) {
	const (
		swap   = "text: /caps changed text: table cells swapped values: "
		prices = swap + "“Flat | 10” became “Flat | 20”, and “Peaked | 20” became “Peaked | 10”"
	)
	priced := capsWith("<p>Sold today" + tableOf("Flat,10", "Peaked,20"))
	runChangeCases(t, []changeCase{
		{name: "in a column", before: priced, after: capsWith("<p>Sold today" + tableOf("Flat,20", "Peaked,10")), want: []string{prices}},
		{
			name: "beside another edit", before: priced, after: capsWith("<p>Sold now" + tableOf("Flat,20", "Peaked,10")),
			want: []string{prices, "text: /caps changed text: “Sold today” became “Sold now”"},
		},
		{
			name: "beside a new row", before: priced, after: capsWith("<p>Sold today" + tableOf("Wool,20", "Flat,20", "Peaked,10")),
			want: []string{prices, "text: /caps changed text: “Wool” was added (and 1 other edit)"},
		},
		{
			name: "in a row", before: capsWith(tableOf("Flat,10")), after: capsWith(tableOf("10,Flat")),
			want: []string{swap + "“Flat | 10” became “10 | Flat”"},
		},
		{
			name: "with an empty cell", before: capsWith(tableOf("Flat,yes,,new")), after: capsWith(tableOf("Flat,,yes,new")),
			want: []string{swap + "“Flat | yes |  | new” became “Flat |  | yes | new”"},
		},
		{
			name: "a new value is no swap", before: priced, after: capsWith("<p>Sold today" + tableOf("Flat,20", "Peaked,20")),
			want: []string{"text: /caps changed text: “10” became “20”"},
		},
		{
			name: "rows in another order", before: priced, after: capsWith("<p>Sold now" + tableOf("Peaked,20", "Flat,10")),
			want: []string{"text: /caps changed text: “Sold today” became “Sold now”"},
		},
		{
			name:   "posts in another order",
			before: capsWith("<p>Sold today<ul><li>Flat<li>Peaked</ul>"), after: capsWith("<p>Sold now<ul><li>Peaked<li>Flat</ul>"),
			want: []string{"text: /caps changed text: “Sold today” became “Sold now”"},
		},
		{name: "only markup", before: priced, after: priced.replacing("<td>Flat", "<td><b>Flat</b>")},
	})
}

func TestAnIndentIsAChange(t *testing.T) {
	const lost = "text: /caps changed text: a line lost its indent: “····wear(cap)” became “wear(cap)”"
	code := capsWith("<p>Sold today<pre>if cold:\n    shiver()\n    wear(cap)\ngo()</pre>")
	unindented := code.replacing("    wear", "wear")
	runChangeCases(t, []changeCase{
		{name: "lost", before: code, after: unindented, want: []string{lost}},
		{
			name: "beside another edit", before: code, after: unindented.replacing("today", "now"),
			want: []string{lost, "text: /caps changed text: “Sold today” became “Sold now”"},
		},
		{
			name: "beside a new link", before: code, after: unindented.replacing("</pre>", `</pre><a href="https://a.example/">More</a>`),
			ignore: "link_gained", want: []string{lost},
		},
		{
			name: "tabs", before: code, after: code.replacing("    ", "\t"),
			want: []string{"text: /caps changed text: a line's indent changed: “····shiver()” became “→shiver()” (and 1 other edit)"},
		},
		{
			name: "within a line", before: code, after: code.replacing("if cold", "if  cold"),
			want: []string{"text: /caps changed text: a line's spacing changed: “if cold:” became “if··cold:”"},
		},
	})
	got := newFixture(t, memory.New()).changesOf(changeCase{before: code, after: unindented}).Entries[0].Pages
	if diff := cmp.Diff([]inventory.ChangedPage{{URL: origin + "/caps", Before: "····wear(cap)", After: "wear(cap)"}}, got); diff != "" {
		t.Errorf("excerpts (-want +got):\n%s", diff)
	}
}
