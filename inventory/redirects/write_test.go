package redirects_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
)

func sure(from, to string) redirects.Suggestion {
	return redirects.Suggestion{From: shop + from, To: shop + to, Confidence: 1}
}

func written(t *testing.T, format redirects.Format, suggestions ...redirects.Suggestion) string {
	t.Helper()
	var out strings.Builder
	if _, err := redirects.Write(&out, suggestions, redirects.WriteOptions{Format: format}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestStaticHostsGetLiteralRulesOrComments(t *testing.T) {
	got := written(t, redirects.FormatRedirects,
		sure("/a b/:name/*", "/c/:splat"), sure("/?p=12", "/twelve"), sure("/dir", "/dir/"), sure("/one", "/two"), sure("/two", "/three"),
		redirects.Suggestion{From: shop + "/none"},
		redirects.Suggestion{From: shop + "/maybe", To: shop + "/b", Confidence: 0.6, Reason: "alike\n/* /stolen"})
	const want = `# Put this at the top of the _redirects file of the old URLs' site.
/ p=12 /twelve 301!
/a%20b/%3Aname/%2A /c/%3Asplat 301
# No rule for https://shop.example/dir, as a static host would take its target for the same URL.
# No rule for https://shop.example/one, as its target is redirected too.
/two /three 301
# No rule for https://shop.example/none, as it has no target.
# Confidence 0.60: alike /* /stolen
# /maybe /b 301
`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestSuggestionsAsCSVHaveEveryRow(t *testing.T) {
	got := written(t, redirects.FormatCSV, sure("/a,b", "/c"), redirects.Suggestion{From: shop + "/none", Reason: "no target"})
	want := "from,to,confidence,reason\n\"" + shop + "/a,b\"," + shop + "/c,1.00,\n" + shop + "/none,,0.00,no target\n"
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestWriteRefusesBadInput(t *testing.T) {
	for _, options := range []redirects.WriteOptions{{Format: "iis"}, {MinConfidence: 70}, {Format: redirects.FormatNginx}} {
		var out strings.Builder
		_, err := redirects.Write(&out, []redirects.Suggestion{{From: "/no-host"}}, options)
		if !errors.Is(err, sitewalk.ErrInvalid) || out.Len() > 0 {
			t.Errorf("%+v gave %v and %q", options, err, out.String())
		}
	}
}
