package stemming

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The built-in embedding holds these terms, so a change here needs a new version of it.
func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"Running RUNS ran":             "run run ran",
		"the user's well-known a_b":    "the user s well known a b",
		"C++, C# and c; 1++ abc++ g++": "c++ c# and c 1 abc g++",
		"Café CAFÉ cafe\u0301 Straße":  "cafe cafe cafe strass",
		"İstanbul ΟΔΌΣ οδός Ёлка":      "istanbul οδοσ οδοσ елка",
		"ＡＢＣ Ｃ＋＋ ﬁle ½":                "abc c++ file 1⁄2",
		"東京タワー2020年":                   "東 京 タ ワ ー 2020 年",
		"ｶﾞｰ ガー カ\u3099":               "ガ ー ガ ー ガ",
		"서울에서 go":                      "서 울 에 서 go",
		"हिन्दी भाषा":                  "हिन्दी भाषा",
		"ที่นี่":                       "ที่ นี่",
		"كِتَاب שָׁלוֹם":               "كتاب שלום",
		"\u0301 😀 \xff \x00 -- \"":     "",
		strings.Repeat("7", 100):       strings.Repeat("7", maxTerm),
	} {
		if got := Join(text); got != want {
			t.Errorf("the terms of %q are %q, want %q", text, got, want)
		}
	}
}

func TestSynonyms(t *testing.T) {
	if got := Synonyms(Join("buying")); !slices.Contains(got, Join("purchase")) || slices.Contains(got, Join("buy")) {
		t.Errorf(`the synonyms of "buying" are %q`, got)
	}
}

func TestCommonWordsGoByTheirSpelling(t *testing.T) {
	var telling []string
	for token := range Tokens("Does it say who will see IT about the wills, or WHO cans it? A vitamin A") {
		if !token.Common {
			telling = append(telling, token.Term)
		}
	}
	if want := []string{"say", "see", "it", "will", "who", "can", "vitamin", "a"}; !slices.Equal(telling, want) {
		t.Errorf("got %q, want %q", telling, want)
	}
}

func FuzzTokens(f *testing.F) {
	for _, seed := range []string{"a-b c++", "日本\u0301語x", "\xff½ﷺ", "a\"b"} {
		f.Add(seed)
	}
	safe := regexp.MustCompile(`^[a-z0-9+#\x{80}-\x{10ffff}]+$`)
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for token := range Tokens(text) {
			if !safe.MatchString(token.Term) || token.Start < end || token.End <= token.Start || token.End > len(text) {
				t.Fatalf("%q has the token %+v", text, token)
			}
			end = token.End
			for language := range stemmers {
				language.Stem(Lower(text[token.Start:token.End])) // It must not panic.
			}
		}
	})
}
