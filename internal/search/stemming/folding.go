package stemming

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Lower returns a word in the one form in which it is compared letter for letter: in lower case, with its accents.
func Lower(word string) string {
	word = textutil.Truncate(word, maxTerm)
	if !isASCII(word) {
		word = norm.NFKC.String(word)
	}
	return strings.ToLower(word)
}

var (
	// plainLetters has those that Unicode does not build from a letter and an accent, but that are typed as if it did.
	plainLetters = strings.NewReplacer(
		"ł", "l", "ø", "o", "ı", "i", "đ", "d", "ð", "d", "ħ", "h", "ŧ", "t", "æ", "ae", "œ", "oe", "þ", "th",
	)
	// digraphs has what German and Nordic readers type on a keyboard that lacks their letters.
	digraphs = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "å", "aa", "ø", "oe")
)

// Plain returns a word as it is typed without its accents and special letters: "lodz" for "Łódź".
func Plain(word string) string {
	if word = fold(word); isASCII(word) {
		return word
	}
	return plainLetters.Replace(word)
}

// Spellings returns the ways of typing a word that is in [Lower] form, the [Plain] one first: "muller" and "mueller" for "müller".
func Spellings(word string) []string {
	if isASCII(word) {
		return []string{word}
	}
	if spelledOut := digraphs.Replace(word); spelledOut != word {
		return []string{Plain(word), Plain(spelledOut)}
	}
	return []string{Plain(word)}
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf })
}

// fold removes the differences that people do not type: case, width, accents, and the vowel points of
// Hebrew and Arabic. The marks of other scripts are part of the spelling.
func fold(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		isPunctuation := r < utf8.RuneSelf && !isASCIIWord(byte(r)) && r != '+' && r != '#'
		if isPunctuation || unicode.Is(unicode.Variation_Selector, r) || r < 0x0700 && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, cases.Fold().String(norm.NFKD.String(word))))
}
