package urls

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestWebPlatformCases(t *testing.T) {
	cases, passed := 0, 0
	for _, raw := range testsite.PublicData[[]json.RawMessage](t, "urltestdata.json") {
		var c struct {
			Input, Base, Href string
			Failure           bool
		}
		if json.Unmarshal(raw, &c) != nil { // A comment.
			continue
		}
		start := strings.ToLower(strings.TrimSpace(c.Input))
		if !IsWeb(c.Href) && (!c.Failure || !IsWeb(c.Base) && !strings.HasPrefix(start, "http:") && !strings.HasPrefix(start, "https:")) {
			continue
		}
		// A crawl has no use for credentials or the fragment.
		want, _, _ := strings.Cut(c.Href, "#")
		if want != "" && strings.Contains(Origin(want), "@") {
			want = want[:strings.Index(want, "//")+2] + want[strings.Index(want, "@")+1:]
		}
		base := "about:blank"
		if parsed, err := whatwg.Parse(c.Base); err == nil {
			base = serialize(parsed)
		}
		cases++
		if NewBase(base).ResolveWeb(c.Input) == want {
			passed++
		} else {
			t.Logf("%q against %q: got %q, want %q", c.Input, c.Base, NewBase(base).ResolveWeb(c.Input), want)
		}
	}
	t.Logf("%d of %d", passed, cases)
	if cases < 335 || cases-passed > 7 {
		t.Errorf("%d of %d http(s) cases pass, and at most 7 of at least 335 may fail", passed, cases)
	}
}

var bases = []string{
	"https://example.test/a/b/page.html?q=/x/", "http://127.0.0.1:8080/", "https://example.test/a//b/", "https://example.test/C|/x",
}

// checkResolve holds the fast path to the parser, and normalising to being idempotent.
func checkResolve(t *testing.T, base, ref string) {
	t.Helper()
	want := ""
	if parsed, err := whatwg.ParseRef(base, EscapeInvalid(ref)); err == nil {
		want = serialize(parsed)
		if IsWeb(want) {
			want = clean(want)
		}
	}
	got, _ := NewBase(base).Resolve(ref)
	if got.URL != want {
		t.Fatalf("%q against %q: got %q, and the parser %q", ref, base, got.URL, want)
	}
	if again, err := Normalize(got.URL); got.Web && again != got.URL {
		t.Fatalf("%q normalises to %q, and that to %q, %v", ref, got.URL, again, err)
	}
}

func TestTheFastPathAgreesWithTheParser(t *testing.T) {
	pieces := strings.Split(
		`/ / / ./ ../ . .. a b.html ? # & = : // % %2e %2E %2F ; ;jsessionid=1 utm_a=1 \ ' " | ^ ~ @ é http:// https:// `+
			`https://example.test http://127.0.0.1:8080 example.test A.test 0x1 1 xn-- - _ :443 :80 [ `+"\t \x00", " ")
	pieces = append(pieces, " ")
	random, fast := rand.New(rand.NewPCG(1, 2)), 0
	const rounds = 30_000
	for range rounds {
		var ref string
		for range random.IntN(7) {
			ref += pieces[random.IntN(len(pieces))]
		}
		base := bases[random.IntN(len(bases))]
		checkResolve(t, base, ref)
		if _, ok := NewBase(base).resolvePlain(ref); ok {
			fast++
		}
	}
	if fast < rounds/5 {
		t.Errorf("only %d of %d references took the fast path", fast, rounds)
	}
}

func FuzzResolve(f *testing.F) {
	for _, ref := range []string{"../x?a=1&utm_b=2#c", "https://other.test/x", "//a.test:443/.%2e/;jsessionid=1"} {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		if len(ref) > maxAuthority {
			return // The parser is not given these whole.
		}
		for _, base := range bases {
			checkResolve(t, base, ref)
		}
	})
}

func TestVeryLongReferences(t *testing.T) {
	const start = "https://example.test/"
	long := strings.Repeat("é/", 5000)
	for ref, want := range map[string]string{
		"/" + long:                           (start + strings.Repeat("%C3%A9/", 300))[:2045] + "…",
		"/a" + strings.Repeat("/../a", 2000): start + "a…",
		"/a#" + long:                         start + "a",
		"//" + strings.Repeat("é@", 400) + "example.test": "",
		"//example.test?" + strings.Repeat("a@", 600):     start + "?" + strings.Repeat("a@", 600),
	} {
		if got := NewBase(start).ResolveWeb(ref); got != want {
			t.Errorf("%.30q: got %.80q of %d bytes, want %.80q of %d", ref, got, len(got), want, len(want))
		}
	}
	if got, err := NewBase(start).Resolve("data:," + long); err != nil || !strings.HasPrefix(got.URL, "data:,") {
		t.Errorf("a data URL gave %.30q, %v", got.URL, err)
	}
}

func FuzzParseTyped(f *testing.F) {
	for _, typed := range []string{"me:p%40ss@example.test:443/?utm_source=x#y", " HTTP:/[::1]\\a", "localhost:0"} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		typed, err := ParseTyped(raw)
		if again, _ := ParseTyped(typed.URL); err == nil && (again.URL != typed.URL || again.User != nil) {
			t.Errorf("%q gives %q, and that %+v", raw, typed.URL, again)
		}
	})
}

func TestParseTypedGuessesTheScheme(t *testing.T) {
	for typed, want := range map[string]string{
		"example.test": "https://example.test/", "example.test:443/a": "https://example.test/a", "example.test:80": "http://example.test/",
		"example.test:8080": "http://example.test:8080/", "localhost": "http://localhost/", "app.localhost/a": "http://app.localhost/a",
		"127.0.0.1": "http://127.0.0.1/", "[::1]": "http://[::1]/", "HTTP://example.test": "http://example.test/",
		"example.test/go?to=http://other.test": "https://example.test/go?to=http://other.test",
	} {
		if got, err := ParseTyped(typed); got.URL != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", typed, got.URL, err, want)
		}
	}
	got, err := ParseTyped("me:p%40ss@example.test/?utm_source=x#y")
	if password, _ := got.User.Password(); err != nil || password != "p@ss" ||
		got.URL != "https://example.test/" || got.Exact != got.URL+"?utm_source=x" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestShortLeavesSomethingToRead(t *testing.T) {
	for url, want := range map[string]string{
		"https://example.test/a?b": "/a?b", "https://example.test": "https://example.test",
		"https://example.test//a": "https://example.test//a", "http://example.test/a": "http://example.test/a", "": "",
	} {
		if got := Short("https://example.test/", url); got != want {
			t.Errorf("%q: got %q, want %q", url, got, want)
		}
	}
}
