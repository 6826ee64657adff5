package secret

import (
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
		"", "lang=en", "page_id=7", "preview=true", "key=price", "author=john-ronald-tolkien", "keywords=mountain-bikes", "passage=genesis-chapter-1",
		"id=550e8400-e29b-41d4-a716-446655440000", "productId=9f86d081884c7d65", "q=9f86d081884c7d65", "model=galaxy-s24fe5g-leather-case",
		"view=shoppingCartItems", "session=morning", "auth=https://login.example.test/", "token=", "x-vercel-set-bypass-cookie=true",
	} {
		if got := Conceal(home + query); got != home+query || HasToken(home+query) || Redact(home+query) != home+query {
			t.Errorf("%s was taken for a token: %s", query, got)
		}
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
