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
		"X-Key": {"Token 0123456789abcdef"}, "X-Env": {"preview"}, "Cookie": {"a=1; session=fedcba9876543210"}, "X-Forwarded-Host": {"www.example.test"},
	})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Token 0123456789abcdef, 0123456789abcdef": "**********************, ****************",
		"[session] => fedcba9876543210":            "[session] => ****************",
		`<a href="https://me:p@ss@host/@x">`:       `<a href="https://*******@host/@x">`,
		"HTTP://token@host ftp://a:b@host":         "HTTP://*****@host ftp://***@host",
		`src=//a:b@host "https:\/\/a:b@host"`:      `src=//***@host "https:\/\/***@host"`,
	} {
		if got := set.Masked(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{
		"a preview of staging.example.test for www.example.test", "mailto:me@example.test", "https://medium.test/@me", "https://cdn.test/react@18",
		"https://example.test?to=me@x.test", "/share?u=https://example.test&to=me@x.test", "//fonts.test/css2?family=Inter:wght@400", "ssh://git@host",
		"x(); //todo:me@x.test", "https://example.test联系me@x.test", "https://@host", "@media", "@@",
	} {
		if got := set.Masked(text); got != text {
			t.Errorf("%s was changed to %s", text, got)
		}
	}
}

// Masking only ever overwrites, leaves nothing for a second pass, and finds a password
// whatever surrounds its URL.
func FuzzMask(f *testing.F) {
	f.Add("@//@", `\/\/a:b@c@`)
	f.Add("https://a", ":@")
	f.Fuzz(func(t *testing.T, before, after string) {
		const url = " https://me:password@host/"
		text := before + url + after
		masked := Set{}.Masked(text)
		if len(masked) != len(text) || !strings.HasPrefix(masked[len(before):], " https://***********@host/") || (Set{}).Masked(masked) != masked {
			t.Errorf("%q became %q", text, masked)
		}
	})
}
