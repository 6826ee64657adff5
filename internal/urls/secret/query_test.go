package secret

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

const home = "https://example.test/?"

func TestWhichParametersAreTokens(t *testing.T) {
	for query, want := range map[string]string{
		"token=abc":                            "token=***secret_token***",
		"lang=en&accessToken=abc&page=2":       "lang=en&accessToken=***secret_accessToken***&page=2",
		"api-key=abc&X-Amz-Signature=def":      "api-key=***secret_api_key***&X-Amz-Signature=***secret_X_Amz_Signature***",
		"x-vercel-protection-bypass=open":      "x-vercel-protection-bypass=***secret_x_vercel_protection_bypass***",
		"preview=let-me-in-please":             "preview=***secret_preview***",
		"key=s3cr3t99":                         "key=***secret_key***",
		"t=9f86d081884c7d65":                   "t=***secret_t***",
		"code=Zx81Kq0pLm93":                    "code=***secret_code***",
		"9f86d081884c7d65":                     "***secret_***",
		"token=first&token=second":             "token=***secret_token***&token=***secret_token_2***",
		"token=9f86d081884c&copy=9f86d081884c": "token=***secret_token***&copy=***secret_token***",
	} {
		if got := Conceal(home + query); got != home+want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
		set, _ := New(urls.Typed{URL: home + query}, nil)
		if got := set.Reveal(home + want); got != home+query {
			t.Errorf("%s is sent as %s", query, got)
		}
		if !HasToken("/a?"+query) || !HasToken("/a?"+want) {
			t.Errorf("%s has no token", query)
		}
	}
	for _, query := range []string{
		"", "lang=en", "page_id=7", "preview=true", "key=price", "author=john-ronald-tolkien",
		"keywords=mountain-bikes", "passage=genesis-chapter-1",
		"id=550e8400-e29b-41d4-a716-446655440000", "productId=9f86d081884c7d65", "q=9f86d081884c7d65", "model=galaxy-s24fe5g-leather-case",
		"view=shoppingCartItems", "category=Summer2024Sale50off", "session=morning",
		"auth=https://login.example.test/", "token=", "x-vercel-set-bypass-cookie=true",
	} {
		if got := Conceal(home + query); got != home+query || HasToken(home+query) || Redact(home+query) != home+query {
			t.Errorf("%s was taken for a token: %s", query, got)
		}
	}
}

func TestAListedURLIsMaskedOnlyForACredentialsName(t *testing.T) {
	for query, masked := range map[string]bool{
		"code=LG-OLED55C3PUA-2024": false, "hash=9f86d081884c7d65": false, "key=shipping-and-returns": false,
		"token=abc": true, "key=9f86d081884c7d65": true,
	} {
		if got := new(Set).AddListed(home + query); (got != home+query) != masked || HasListedToken("/a?"+query) != masked {
			t.Errorf("%s became %s", query, got)
		}
	}
}

func TestWhatPagesMayRightlySayIsNotMasked(t *testing.T) {
	set, _ := New(urls.Typed{URL: home + "key=accessibility"}, nil)
	if got, want := set.Masked("Our accessibility, /?key=accessibility"), "Our accessibility, /?key=***secret_key***"; got != want {
		t.Errorf("got %q", got)
	}
	for cookie, secret := range map[string]bool{
		"featured=lg-oled55c3pua-tv": false, "store=london-w1d4ab-soho": false, "last_visit=2026-12-29T23:58:00Z": false,
		"sidebar_state=sidebar-collapsed-desktop": false,
		"v=550e8400-e29b-41d4-abcd-446655440000":  true, "connect.sid=9f86d081884c": true,
	} {
		name, value, _ := strings.Cut(cookie, "=")
		if got := InCookie(home, name, value) != nil; got != secret {
			t.Errorf("%s is secret: %t", cookie, got)
		}
	}
}

func TestThePartsOfACookieInAHeaderAreMasked(t *testing.T) {
	const id = "Zx81Kq0pLm93Zx81Kq0p"
	set, _ := New(urls.Typed{URL: home}, http.Header{"Cookie": {"connect.sid=s%3A" + id + ".9f86d081884c7d659f86"}})
	if got := set.Masked("id " + id); strings.Contains(got, id) {
		t.Errorf("got %q", got)
	}
}

func TestATokenIsRedactedFromAMessage(t *testing.T) {
	got := Redact(`"htp://example.test/?lang=en&token=abc#top" is not a web address`)
	if want := `"htp://example.test/?lang=en&token=***secret_token***#top" is not a web address`; got != want {
		t.Errorf("got %s", got)
	}
}

// A token is found whatever escapes, whole or broken, surround it.
func FuzzMaskToken(f *testing.F) {
	f.Add(`%2&amp\u00`, `\`)
	f.Add("&#x2F;%25", "&;%")
	f.Fuzz(func(t *testing.T, before, after string) {
		set, _ := New(urls.Typed{URL: home + "token=a1b2%2Fc3d4e5f6"}, nil)
		masked := set.Masked(before + ` a1b2\/c3d4e5f6 ` + after)
		if !strings.Contains(masked, " ***secret_token*** ") {
			t.Errorf("got %q", masked)
		}
	})
}
