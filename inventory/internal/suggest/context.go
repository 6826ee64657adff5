package suggest

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/keyphrase"
	"github.com/sitewalk-go/sitewalk/storage"
)

// anchorContext is what the words around an anchor say of it.
type anchorContext struct {
	// introduced is true next to a word such as "module" or "command".
	introduced bool
	// Otherwise wordBefore and wordAfter are true if a content word comes before it, and after it.
	wordBefore, wordAfter bool
	// proper is true if it has a capital in mid-sentence.
	proper bool
}

func contextOf(sentence string, at storage.Span, language string) anchorContext {
	before, after := wordBefore(sentence[:at.Start]), wordAfter(sentence[at.End:])
	introduced := isKindOfName(before) || isKindOfName(after)
	return anchorContext{
		introduced: introduced,
		wordBefore: !introduced && isContentWord(language, before),
		wordAfter:  !introduced && isContentWord(language, after),
		proper:     before != "" && hasCapital(sentence[at.Start:]) && language != "de", // German gives every noun a capital.
	}
}

// clarity is under 1 where the name may be only a part of what is meant, or an ordinary word.
func (s anchorContext) clarity(shape nameShape) float64 {
	switch {
	case shape == shapeIdentifier && s.wordAfter:
		return 0.9
	case shape == shapeIdentifier:
		return 1
	case shape == shapeWord && s.proper:
		return 1
	case s.wordAfter:
		return 0.7
	case s.wordBefore:
		return 0.8
	case shape == shapeLabel && !s.introduced, shape == shapeWord:
		return 0.9
	}
	return 1
}

func isKindOfName(word string) bool {
	switch word {
	case "module", "package", "library", "extension", "plugin", "command", "statement", "program", "utility", "tool", "app":
		return true
	}
	return false
}

// endsWithDeterminer reports whether what follows a text refers back to something, as in "this style guide".
func endsWithDeterminer(before string) bool {
	switch strings.ToLower(wordBefore(before)) {
	case "this", "these", "those", "following", "same", "own":
		return true
	}
	return false
}

// isWholeName reports whether some words of a sentence are whole, and no piece of a longer word, path or name.
func isWholeName(sentence string, at storage.Span) bool {
	before, anchor, after := sentence[:at.Start], sentence[at.Start:at.End], sentence[at.End:]
	first, _ := utf8.DecodeRuneInString(anchor)
	last, _ := utf8.DecodeLastRuneInString(anchor)
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, size := utf8.DecodeRuneInString(after)
	following, _ := utf8.DecodeRuneInString(after[size:])
	switch {
	case strings.ContainsRune(`_-./\$@%=:<&#~`, previous), strings.ContainsRune(`_-/\@=(>[*`, next):
		return false
	case strings.HasPrefix(after, "’ed"), strings.HasPrefix(after, "'ed"), strings.Count(anchor, "(") != strings.Count(anchor, ")"):
		return false
	case (next == '.' || next == ':') && following != ' ' && following != ')' && size < len(after):
		return false
	case textutil.Unspaced(first) || textutil.Unspaced(last):
		// Chinese gives no sign of where a word ends, but in Japanese the script changes.
		japanese := strings.ContainsFunc(sentence, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) })
		return !japanese || !inOneCompound(previous, first) && !inOneCompound(last, next)
	case unicode.Is(unicode.Hangul, previous):
		return false
	}
	return !continuesName(anchor, wordBefore(before), strings.Count(before, " ") == 1) && !continuesName(anchor, wordAfter(after), false)
}

func inOneCompound(a, b rune) bool {
	inCompound := func(r rune) bool { return r == 'ー' || unicode.In(r, unicode.Han, unicode.Katakana) }
	return inCompound(a) && inCompound(b)
}

// continuesName reports whether a neighbouring word makes a longer name of the anchor, as in "SELECT FOR UPDATE".
func continuesName(anchor, neighbour string, opensSentence bool) bool {
	if !hasCapital(neighbour) || !hasCapital(anchor) {
		return false
	}
	return !opensSentence || len(neighbour) > 1 && neighbour == strings.ToUpper(neighbour)
}

// wordBefore returns the word at the end of a text, if only a space follows it.
func wordBefore(text string) string {
	text, spaced := strings.CutSuffix(text, " ")
	if last, _ := utf8.DecodeLastRuneInString(text); !spaced || !unicode.IsLetter(last) {
		return ""
	}
	return strings.TrimLeft(text[strings.LastIndexByte(text, ' ')+1:], `("“`)
}

// wordAfter returns the word at the start of a text, if only a space comes before it.
func wordAfter(text string) string {
	for token := range stemming.Tokens(text) {
		if text[:token.Start] == " " {
			return text[token.Start:token.End]
		}
		break
	}
	return ""
}

// isContentWord reports whether there is a word, and it is not one such as "the".
func isContentWord(language, word string) bool {
	return word != "" && !keyphrase.IsStopWord(language, word)
}
