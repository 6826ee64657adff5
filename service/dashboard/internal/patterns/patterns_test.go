package patterns

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const home = "https://www.shop.example/"

func TestALineMatchesWhatPeopleMeanByIt(t *testing.T) {
	for _, test := range []struct{ line, shown, matches, misses string }{
		{"/shop", "/shop", "/shop/hat /shopping", "/ /a/shop"},
		{"shop", "/shop", "/shop", "/"},
		{"\ufeff\u00a0 private/ \t", "/private/", "/private/a", "/myprivate/"},
		{"/blog/*", "/blog/", "/blog/ /blog/a", "/blog"},
		{"/blog/*/feed", "/blog/*/feed", "/blog/a/b/feed", "/blog/feed"},
		{"*/feed/", "*/feed/", "/feed/ /a/feed/", "/myfeed/"},
		{"*.pdf", "/*.pdf", "/a/b.pdf /b.pdf?v=1", "/apdf"},
		{".pdf$", "/*.pdf$", "/a/b.pdf", "/b.pdf?v=1"},
		{"/about$", "/about$", "/about", "/about-us"},
		{"?sort=", "?sort=", "/?sort=up /a?b=1&sort=", "/a?resort=1"},
		{"replytocom=", "?replytocom=", "/a?replytocom=1", "/replytocom="},
		{"/?p=12", "/?p=12", "/?p=12", "/p=12"},
		{"/a?f[size]=9", "/a?f[size]=9", "/a?f[size]=9", "/a?fs=9"},
		{"/wiki/Go_(game)#Rules", "/wiki/Go_(game)", "/wiki/Go_(game)", "/wiki/Go_game"},
		{"/café", "/café", "/caf%C3%A9 /caf%c3%a9/a", "/cafe"},
		{"/caf%c3%a9", "/café", "/caf%C3%A9", "/cafe"},
		{"/our team", "/our%20team", "/our%20team", "/our"},
		{"index.php/a", "/index.php/a", "/index.php/a", "/a"},
		{"Disallow: /cart", "/cart", "/cart", "/"},
		{"Disallow: /cart # no bots", "/cart", "/cart", "/"},
		{"Disallow: /*.*", "/*.", "/a.b", "/ /a"},
		{`"/tag/",`, "/tag/", "/tag/a", "/"},
		{"- `/tag/`", "/tag/", "/tag/a", "/"},
		{"2. “/tag/”; # old", "/tag/", "/tag/a", "/"},
		{"<https://shop.example/a>", "https://shop.example/a", "/a", "/"},
		{"* [Hats](https://shop.example/a)", "https://shop.example/a", "/a", "/"},
		{"/a?size=1|2", "/a?size=1|2", "/a?size=1|2", "/page2"},
		{"HTTP://Shop.example/a?b=1&utm_source=x#c", "https://shop.example/a?b=1", "/a?b=1", "/ab=1 https://cdn.example/a?b=1"},
		{"shop.example/tag/*", "https://shop.example/tag/", "/tag/a http://shop.example/tag/", "/"},
		{"blog.shop.example", "https://blog.shop.example/", "https://blog.shop.example/a", "/"},
		{"example.com/ads", "https://example.com/ads", "https://example.com/ads/1", "/ads"},
		{`/page/\d+`, `/page/\d+`, "/a/page/2", "/page/a"},
		{"^/a|/b", "^/a|/b", "/a /b", "/c/b"},
		{"regex: tag", "regex: tag", "/a/vintage", "/"},
		{"--exclude '[?&]action=edit([?&]|$)'", "[?&]action=edit([?&]|$)", "/a?action=edit", "/a?action=editor"},
	} {
		patterns, faults := List{Home: home}.Read(test.line)
		if len(patterns) != 1 || faults != nil {
			t.Errorf("%q gives %q and %q", test.line, patterns, faults)
			continue
		}
		if shown := Describe(home, patterns[0]).Text; shown != test.shown {
			t.Errorf("%q is shown as %q, want %q", test.line, shown, test.shown)
		}
		for want, addresses := range map[bool]string{true: test.matches, false: test.misses} {
			for address := range strings.FieldsSeq(addresses) {
				if strings.HasPrefix(address, "/") {
					address = home + address[1:]
				}
				if regexp.MustCompile(patterns[0]).MatchString(address) != want {
					t.Errorf("%q is %s, whose match of %s is not %t", test.line, patterns[0], address, want)
				}
			}
		}
	}
}

func TestAFaultNamesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		`/tag/(\d+`:                      "missing closing )",
		"/a /b":                          "more than one",
		"/a,/b":                          "more than one",
		"https://shop.example/a\t200":    "more than one path or column",
		"Crawl-delay: 5":                 "only the Disallow lines",
		"Allow: /a":                      "only the Disallow lines",
		"https://":                       "no web address",
		"ftp://shop.example/a":           "no web address",
		"https://me:pw@shop.example/a":   "never stored",
		"Disallow:":                      "names no path",
		"regex:":                         "is empty",
		`.{0,900}.{0,900}`:               "too large",
		strings.Repeat("/long", 101):     "longer than 500",
		"https://a.example https://b.eu": "more than one",
	} {
		_, faults := List{Home: home}.Read("\r\n/fine\r\n# a comment\r" + line + "\n")
		if len(faults) != 1 || !strings.HasPrefix(faults[0], "Line 4: ") || !strings.Contains(faults[0], want) {
			t.Errorf("%q has the faults %q, want %q", line, faults, want)
		}
	}
}

func TestStoredPatternsComeBackUnchanged(t *testing.T) {
	stored := []string{"/journal", "^/never", "a b ", "", "#x", "a\nb", `^https?://[^/]+/a\.*`, `[?&]a=`, `.{0,900}.{0,900}`, "x?y"}
	for i := range MaxLines {
		stored = append(stored, fmt.Sprint("/", i))
	}
	list := List{Home: home, Stored: stored}
	if got, faults := list.Read(list.Text()); !slices.Equal(got, stored) || faults != nil {
		t.Errorf("got %q and %q", got, faults)
	}
	if _, faults := list.Read(list.Text() + "\n/one-more"); len(faults) != 1 {
		t.Errorf("a list over the limit grew, with the faults %q", faults)
	}
}
