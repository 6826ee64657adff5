package fulltext

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

// written puts a plus before each required phrase, and a bar between phrases.
func written(phrases []storage.TextPhrase) string {
	var parts []string
	for _, phrase := range phrases {
		if phrase.Required {
			phrase.Text = "+" + phrase.Text
		}
		parts = append(parts, phrase.Text)
	}
	return strings.Join(parts, "|")
}

func TestParse(t *testing.T) {
	for typed, want := range map[string]string{
		`how do I mend a tyre?`:                 "mend|tyre",
		`why doesn't it’s Acme's, I've a bell?`: "Acme|bell",
		`to be or not`:                          "to|be|or|not",
		`price "the winter tyres" prices`:       "+the winter tyres|price",
		`“winter tyres” 26" wheel`:              "+winter tyres|26|wheel",
		`13" or 15" Acme's "model 3"`:           "+model 3|13|15|Acme",
		`A test for hepatitis A`:                "test|hepatitis|hepatitis A",
		`state-of-the-art,pg_dump`:              "state-of-the-art|pg_dump",
		`title:x* -y NEAR(z)`:                   "title:x|y|NEAR(z",
		`Go言語の本 猫`:                              "Go言語の本|猫",
		`" "" * -`:                              "",
	} {
		if got := written(Parse(typed).Phrases()); got != want {
			t.Errorf("%s gives %q, want %q", typed, got, want)
		}
	}
}

func TestPieces(t *testing.T) {
	for phrase, want := range map[string]string{"state-of-the-art": "state|art", "Go言語の本": "Go|言語|語の|の本", "猫": "猫"} {
		if got := strings.Join(Pieces(phrase), "|"); got != want {
			t.Errorf("%s gives %q, want %q", phrase, got, want)
		}
	}
}

// patternsOf matches a query's words and their plurals.
func patternsOf(typed string) (patterns []Pattern) {
	for _, phrase := range Parse(typed).Phrases() {
		var pattern Pattern
		for start, end := range stemming.Words(phrase.Text) {
			word := stemming.Lower(phrase.Text[start:end])
			pattern = append(pattern, []string{word, word + "s"})
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// marked returns a snippet with brackets round its highlights.
func marked(text, typed string) string {
	snippet, highlights := Snippet(text, patternsOf(typed))
	for _, h := range slices.Backward(highlights) {
		snippet = snippet[:h.Start] + "[" + snippet[h.Start:h.End] + "]" + snippet[h.End:]
	}
	return snippet
}

func TestSnippet(t *testing.T) {
	const sentence = "We mend punctures while you wait, and fit new tyres on the same day."
	filler := strings.Repeat("filler ", 60)
	for name, c := range map[string]struct{ text, query, want string }{
		"running text before a menu": {
			"Home\nTyres\n" + sentence, "tyre", "We mend punctures while you wait, and fit new [tyres] on the same day.",
		},
		"a phrase is one highlight": {
			sentence, `"new tyre" tyres`, "We mend punctures while you wait, and fit [new tyres] on the same day.",
		},
		"no match gives the opening": {"Home\nShop\n" + sentence, "bell", sentence},
		"the place with most words":  {"a bell " + filler + "\nbell and\nlamp", "bell lamp", "[bell] and [lamp]"},
		"cuts are marked, whole word": {
			filler + "bell " + filler, "bell", "…" + strings.Repeat("filler ", 9) + "[bell]" + strings.Repeat(" filler", 21) + "…",
		},
		"text without spaces": {"今日の東京は晴れ", "東京", "今日の[東京]は晴れ"},
		"code is on one line": {"if a:\n\n\t  bell()", "bell", "[bell]()"},
		"no text":             {"", "bell", ""},
	} {
		if got := marked(c.text, c.query); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzSnippet(f *testing.F) {
	f.Add(strings.Repeat("日本語", 100)+"\n. x", `"語日" x`)
	f.Add(strings.Repeat("é", 200)+" a. b\n\n", "b a")
	f.Fuzz(func(t *testing.T, text, typed string) {
		if !utf8.ValidString(text) {
			t.Skip("stored text is valid")
		}
		if got := marked(text, typed); !utf8.ValidString(got) || strings.Contains(got, "\n") || len(got) > 4*snippetLength {
			t.Errorf("the snippet is %q", got)
		}
	})
}
