package secret

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func TestWhatIsMasked(t *testing.T) {
	start, err := urls.ParseTyped("me:staging.example@staging.example.test")
	if err != nil {
		t.Fatal(err)
	}
	set, err := New(start, http.Header{
		"X-Key": {"Token 0123456789abcdef"}, "X-Env": {"preview"},
		"Cookie": {"theme=high-contrast; session=fedcba9876543210"}, "X-Forwarded-Host": {"www.example.test"},
		"X-Build": {"release-2026-01 9f86d081884c7d65"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Token 0123456789abcdef, 0123456789abcdef":    "Token ****************, ****************",
		"[session] => fedcba9876543210":               "[session] => ****************",
		`<a href="https://me:p@ss@host/@x">`:          `<a href="https://*******@host/@x">`,
		"build 9f86d081884c7d65":                      "build ****************",
		"https://me:hün'ter@host":                     "https://***********@host",
		"https:&#x2F;&#x2F;a:b@host":                  "https:&#x2F;&#x2F;***@host",
		"HTTP://0123456789token0@host ftp://a:b@host": "HTTP://****************@host ftp://***@host",
		`src=//a:b@host "https:\/\/a:b@host"`:         `src=//***@host "https:\/\/***@host"`,
	} {
		if got := set.Masked(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{
		"a preview of staging.example.test for www.example.test", "mailto:me@example.test",
		"https://medium.test/@me", "https://cdn.test/react@18",
		"https://example.test?to=me@x.test", "/share?u=https://example.test&to=me@x.test",
		"//fonts.test/css2?family=Inter:wght@400", "ssh://git@host",
		"/web/2020/http://info@old.test/", "?u=https://example.test&amp;subject=Re:hi&amp;to=me@x.test",
		"https://example.test(info@x.test)",
		"/help/high-contrast of release-2026-01", "/go?from=https://example.test:8443&to=me@x.test",
		"['https://example.test','mailto:me@x.test']",
		"x(); //todo:me@x.test", "https://example.test联系me@x.test", "https://@host", "@media", "@@",
	} {
		if got := set.Masked(text); got != text {
			t.Errorf("%s was changed to %s", text, got)
		}
	}
}

// Masking only ever overwrites, and finds a password
// whatever surrounds its URL.
func FuzzMask(f *testing.F) {
	f.Add("@//@", `\/\/a:b@c@`)
	f.Add("https://a", ":@")
	f.Fuzz(func(t *testing.T, before, after string) {
		const url = " https://me:password@host/"
		text := before + url + after
		masked := Set{}.Masked(text)
		if len(masked) != len(text) || !strings.HasPrefix(masked[len(before):], " https://***********@host/") {
			t.Errorf("%q became %q", text, masked)
		}
	})
}
