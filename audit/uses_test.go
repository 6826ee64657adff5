package audit_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestAFindingNamesEveryUseOnItsPage(t *testing.T) {
	thrice := func(href string) string {
		return fmt.Sprintf(`<nav><a href="%s">One</a></nav><p><a href="%[1]s">Two</a>, <a href="%[1]s">Three</a>.</p>`, href)
	}
	const all = "the link “One” in <nav>, and 2 more: the link “Two” and the link “Three”"
	var many strings.Builder
	for i := range 500 {
		fmt.Fprintf(&many, `<a href="/gone">Link %d</a>`, i)
	}
	for name, c := range map[string]struct{ rule, markup, want string }{
		"a dead page":  {"link.broken", thrice("/gone"), all},
		"a redirect":   {"redirect.linked", thrice("/old"), all},
		"another site": {"outside.broken", thrice("https://other.example/gone"), all},
		"a local file": {"link.local", thrice("file:///a.txt"), all},
		"a fragment":   {"link.broken-fragment", thrice("/b#none"), all},
		"one link":     {"link.broken", `<a href="/gone">One</a>`, "the link “One”"},
		"links alike":  {"link.broken", strings.Repeat(`<a href="/gone">One</a>`, 3), "the link “One”, and 2 more like it"},
		"some alike": {
			"link.broken", `<a href="/gone">One</a><a href="/gone#x">Two</a><a href="/lost">Lost</a><a href="/gone">Two</a>`,
			"the link “One”, and 2 more: the link “Two” (twice)",
		},
		"too many": {"link.broken", many.String(), "the link “Link 8”, the link “Link 9” and 490 others"},
		"images": {
			"asset.broken", `<img src="/gone.png" alt="One"><img src="/gone.png" alt="Two">`,
			"its alt is “One”, and 1 more: the image /gone.png with the alt “Two”",
		},
		"one image that names its file twice": {"asset.broken", `<img src="/gone.png" srcset="/gone.png 1x" alt="One">`, "its alt is “One”"},
	} {
		shopScenario(t, name, func(s *shop) {
			s.options.Check = bothChecks
			s.change(testsite.Routes{
				"/a":    testsite.HTML("<title>All about apples</title>" + c.markup),
				"/old":  testsite.Status(http.StatusMovedPermanently, "Location: /b"),
				"/lost": shopPage("Found again"),
			})
			s.visit()
			if got := s.finding(c.rule, "/a").Evidence; !strings.HasSuffix(got, c.want) {
				s.Errorf("the evidence is %q, want it to end in %q", got, c.want)
			}
		})
	}
}

func TestMoreUsesChangeNeitherAFindingNorItsCause(t *testing.T) {
	shopScenario(t, "at one link of a menu", func(s *shop) {
		edited := func(path, more string) http.HandlerFunc {
			return testsite.HTML(fmt.Sprintf(`<title>About %s</title><nav><a href="/edit%[1]s">Edit</a></nav>%s`, path, more))
		}
		s.change(testsite.Routes{
			"/": shopPage("Front", "/a", "/b", "/c"), "/a": edited("/a", ""), "/b": edited("/b", ""), "/c": edited("/c", ""),
		})
		s.visit()
		before := s.finding("link.broken", "/a")
		s.change(testsite.Routes{"/a": edited("/a", `<a href="/edit/a">Improve it</a>`)})
		s.visit()
		if after := s.finding("link.broken", "/a"); after.ID != before.ID || after.Cause != before.Cause || after.Part == "" || after.New {
			s.Errorf("%+v became %+v", before, after)
		}
	})
}
