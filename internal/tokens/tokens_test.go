package tokens

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html"
)

type scanner interface {
	Next() html.TokenType
	Token() html.Token
	AllowCDATA(bool)
	NextIsNotRawText()
}

func readAll(s scanner) (all []html.Token) {
	for s.AllowCDATA(true); s.Next() != html.ErrorToken; {
		token := s.Token()
		if all = append(all, token); token.Data == "noscript" {
			s.NextIsNotRawText()
		}
	}
	return all
}

// Each "#" in a page becomes a long attribute.
func FuzzAFreshStartChangesNoToken(f *testing.F) {
	f.Add(`<p #>a<b>c<SCRIPT #><i>"</script><noscript #><a #><![CDATA[<d>]]><title/#><e></title><plaintext #><f>`)
	f.Fuzz(func(t *testing.T, page string) {
		page = strings.Replace(page, "#", "x="+strings.Repeat("y", longTag), 8)
		if diff := cmp.Diff(readAll(html.NewTokenizer(strings.NewReader(page))), readAll(New(strings.NewReader(page)))); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

func TestALongTagLeadsToAFreshStart(t *testing.T) {
	tokens := New(strings.NewReader("<a><p" + strings.Repeat(" a", longTag) + "><b>"))
	first := tokens.Tokenizer
	for i, want := range []bool{false, false, true} {
		if tokens.Next(); (tokens.Tokenizer != first) != want {
			t.Errorf("at tag %d the tokenizer is fresh: %t", i+1, !want)
		}
	}
}
