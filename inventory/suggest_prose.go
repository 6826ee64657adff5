package inventory

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/terms"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	fewestSentenceWords = 5
	mostSentenceBytes   = 500
)

// isCodeBlock goes by its signs, since a page's text does not say what was in a pre element.
func isCodeBlock(block string) bool {
	const bytesPerSign = 50
	signs := 0
	for i := range len(block) {
		if strings.IndexByte("{}=<>|\\#*[]", block[i]) >= 0 {
			signs++
		}
	}
	for _, opening := range []string{"$ ", "# ", ">>>", "//", "/*", "--"} {
		if strings.HasPrefix(block, opening) {
			return true
		}
	}
	return signs*bytesPerSign > len(block) || strings.HasSuffix(block, ";") || strings.HasSuffix(block, "}")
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

// sentenceLength returns the bytes of a text's first sentence.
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
	return len(word) == 1 && unicode.IsLetter(rune(word[0]))
}

func isProse(sentence string) bool {
	if len(sentence) > mostSentenceBytes || strings.ContainsAny(sentence, "{}") || words.Count(sentence) < fewestSentenceWords {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(sentence, `)"'”’»」）`))
	// Thai and Lao have no full stop.
	return last == ':' || unicode.Is(unicode.Sentence_Terminal, last) || unicode.In(last, unicode.Thai, unicode.Lao)
}

// standsAlone reports whether some words of a sentence are whole, and no piece of a longer word, path or name.
func standsAlone(sentence string, at storage.Span) bool {
	before, anchor, after := sentence[:at.Start], sentence[at.Start:at.End], sentence[at.End:]
	first, _ := utf8.DecodeRuneInString(anchor)
	last, _ := utf8.DecodeLastRuneInString(anchor)
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, size := utf8.DecodeRuneInString(after)
	following, _ := utf8.DecodeRuneInString(after[size:])
	switch {
	case strings.ContainsRune(`_-./\$@%=:<&#~`, previous), strings.ContainsRune(`_-/\@=(>[*`, next):
		return false
	case (next == '.' || next == ':') && following != ' ' && following != ')' && size < len(after):
		return false
	case words.Unspaced(first) || words.Unspaced(last):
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
	initial, _ := utf8.DecodeRuneInString(neighbour)
	first, _ := utf8.DecodeRuneInString(anchor)
	if !unicode.IsUpper(initial) || !unicode.IsUpper(first) {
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
	for token := range terms.Tokens(text) {
		if text[:token.Start] == " " {
			return text[token.Start:token.End]
		}
		break
	}
	return ""
}

// isContentWord reports whether there is a word, and it is not one such as "the".
func isContentWord(word string) bool { return word != "" && !terms.IsCommon(terms.Join(word)) }
