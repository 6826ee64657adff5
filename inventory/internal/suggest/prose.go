package suggest

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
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
		switch block[i] {
		case '{', '}', '=', '<', '>', '|', '\\', '#', '*', '[', ']':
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
