package suggest

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/keyphrase"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	fewestSentenceWords = 5
	mostSentenceBytes   = 500
)

// isCodeBlock goes by its signs, for code that is not in a pre element and for pages that were stored without a layout.
func isCodeBlock(block string) bool {
	const bytesPerSign = 50
	signs := 0
	for i := range len(block) {
		switch block[i] {
		case '{', '}', '=', '<', '>', '|', '\\', '#', '*', '[', ']':
			signs++
		}
	}
	opens := func(opening string) bool { return strings.HasPrefix(block, opening) }
	return signs*bytesPerSign > len(block) || strings.HasSuffix(block, ";") || strings.HasSuffix(block, "}") ||
		slices.ContainsFunc([]string{"$ ", "# ", ">>>", "//", "/*", "--"}, opens)
}

// proseSentences yields where the sentences of a block lie in it, passing over labels, cells and code.
func proseSentences(block string) iter.Seq[storage.Span] {
	return func(yield func(storage.Span) bool) {
		if isCodeBlock(block) {
			return
		}
		for start := 0; start < len(block); {
			end := start + sentenceLength(block[start:])
			if isProse(block[start:end]) && !yield(storage.Span{Start: start, End: end}) {
				return
			}
			start = len(block) - len(strings.TrimLeft(block[end:], " "))
		}
	}
}

func sentenceLength(text string) int {
	for i, r := range text {
		if r != '.' && r != '!' && r != '?' && (r < utf8.RuneSelf || !unicode.Is(unicode.Sentence_Terminal, r)) {
			continue
		}
		rest := strings.TrimLeft(text[i+utf8.RuneLen(r):], `)"'”’»」）`)
		if r >= utf8.RuneSelf || strings.HasPrefix(rest, " ") && !isAbbreviation(text[:i]) {
			return len(text) - len(rest)
		}
	}
	return len(text)
}

// isAbbreviation reports whether a full stop after a text leaves the sentence open.
func isAbbreviation(text string) bool {
	word := strings.TrimLeft(text[strings.LastIndexByte(text, ' ')+1:], "(")
	switch strings.ToLower(word) {
	case "e.g", "i.e", "cf", "vs", "mr", "mrs", "ms", "dr", "st", "z.b", "bzw", "ex":
		return true
	}
	return strings.HasSuffix(word, ".") || len(word) == 1 && unicode.IsLetter(rune(word[0]))
}

func isProse(sentence string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(sentence, `)"'”’»」）`))
	// Thai and Lao have no full stop.
	ended := last == '.' || last == ':' || unicode.In(last, unicode.Sentence_Terminal, unicode.Thai, unicode.Lao)
	if !ended || len(sentence) > mostSentenceBytes || strings.ContainsAny(sentence, "{}") ||
		textutil.Count(sentence) < fewestSentenceWords {
		return false
	}
	opening, _, _ := strings.Cut(sentence, " ")
	first, _ := utf8.DecodeRuneInString(opening)
	return (!unicode.IsLower(first) || isIdentifier(opening)) && !isTranscript(sentence)
}

// isTranscript reports whether a text has statements or a program's answers in it, as in "DROP t; ERROR: ...".
func isTranscript(text string) bool {
	if !strings.ContainsAny(text, ";:") {
		return false
	}
	ended := false
	for word := range strings.FieldsSeq(text) {
		if len(word) > 2 && hasCapital(word) && (ended || strings.HasSuffix(word, ":") && !strings.HasSuffix(text, word)) &&
			word == strings.ToUpper(word) {
			return true
		}
		ended = strings.HasSuffix(word, ";")
	}
	return false
}

func hasCapital(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsUpper(first)
}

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
	isContentWord := func(word string) bool { return !introduced && word != "" && !keyphrase.IsStopWord(language, word) }
	return anchorContext{
		introduced: introduced,
		wordBefore: isContentWord(before),
		wordAfter:  isContentWord(after),
		proper:     before != "" && hasCapital(sentence[at.Start:]) && language != "de", // German gives every noun a capital.
	}
}

// clarity is under 1 where the name may be only a part of what is meant, or an ordinary word.
func (s anchorContext) clarity(shape nameShape) float64 {
	switch {
	case shape == shapeIdentifier && s.wordAfter:
		return 0.9
	case shape == shapeIdentifier, shape == shapeWord && s.proper:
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
	kinds := []string{"module", "package", "library", "extension", "plugin", "command", "statement", "program", "utility", "tool", "app"}
	return slices.Contains(kinds, word)
}

// endsWithDeterminer reports whether what follows a text refers back to something, as in "this style guide".
func endsWithDeterminer(before string) bool {
	return slices.Contains([]string{"this", "these", "those", "following", "same", "own"}, strings.ToLower(wordBefore(before)))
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
