package selector

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
)

func TestRelationsMatchAsInCascadia(t *testing.T) {
	page := NewPage([]byte(`<div id=a><p class="x y">1<b>2</b></p> <p title="a,b)">3</p><ul><li>4<li><i><b>5</b></i></ul></div><p>6`))
	for _, expr := range []string{
		"p:not(.x)", ":has(b)", "li:HAS( i > b , u )", "div :haschild(b)", "p:not(div p)", "p:not(.x):not([title='a,b)'])",
		"p:has(b).y", ":not(:has(b)):not(head)", "li:not(li + li)", "p:not(:contains('3')) ~ ul", `p:not([title#=(^a)]):matches(^\d$)`,
	} {
		var want []string
		for _, node := range cascadia.MustCompile(expr).MatchAll(page.root()) {
			want = append(want, textOf(node))
		}
		selector, err := CSS(expr)
		if err != nil {
			t.Fatalf("%s: %v", expr, err)
		}
		if got, err := selector.Find(t.Context(), page, true); err != nil || len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s gives %q and %v, want %q", expr, got, err, want)
		}
	}
}

func TestASearchInsideAPseudoClassIsNotRepeated(t *testing.T) {
	got, err := find(t.Context(), t, "css p:not(x ~ * ~ * ~ *)", strings.Repeat("<p>a", 5000), true)
	if len(got) != 5000 || err != nil {
		t.Errorf("got %d matches and %v", len(got), err)
	}
}

func TestNestedSearchesAndRegularExpressionsAreStopped(t *testing.T) {
	for line, page := range map[string]string{
		"css :has(:has(:has(x)))":  strings.Repeat("<div>", 400),
		`regex (?s)a(?:.*x{200})?`: strings.Repeat("a", 5000),
	} {
		if _, err := find(t.Context(), t, line, page, true); !errors.Is(err, ErrTooCostly) {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestALargeRegularExpressionIsRefusedWhereverItIs(t *testing.T) {
	const large = ".{0,900}a.{0,900}"
	_, alone := Regex(strings.Repeat(large, 3))
	_, inText := CSS("p:not(:matches(" + large + "))")
	_, inAttribute := CSS("a[href#=(" + large + ")]")
	_, inXPath := XPath("//p[matches(., '" + large + "' )]")
	for i, err := range []error{alone, inText, inAttribute, inXPath} {
		if !errors.Is(err, errLargeRegex) {
			t.Errorf("%d: got %v", i, err)
		}
	}
}

func TestHighCountsWorkOnLargePages(t *testing.T) {
	page := strings.Repeat("<p>Since "+strings.Repeat("long ", 90)+"1999</p>", 400)
	for _, line := range []string{`regex (?s)Since.{0,900}?(\d+)`, `css p:matches(^.{400,1000}$)`, `xpath //p[matches(., '^.{400,1000}$')]`} {
		if got, err := find(t.Context(), t, line, page, true); len(got) != 400 || err != nil {
			t.Errorf("%s: got %d matches and %v", line, len(got), err)
		}
	}
}
