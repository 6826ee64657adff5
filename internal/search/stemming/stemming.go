// Package stemming splits text into words, and reduces them to what is compared.
//
// A word is a run of letters and digits. "c++" and "c#" keep their signs. In Korean, and in scripts that are written
// without spaces, each character is one, so that what a reader calls a word is a phrase.
//
// The search index has [Words], each under its [Language.Stem]. Everything else compares the terms of [Tokens], which are
// without case or accents and cut to their English stem. The only ASCII in a term is a-z, 0-9, "+" and "#".
//
// The search index and the built-in embedding are stored, so a change here needs new versions of those.
package stemming

import (
	_ "embed" // for the list
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	// maxTerm is the bytes of a word that count. The rest of a hash or a data URL tells nothing more.
	maxTerm = 64
	// maxCached bounds the size of one reader's cache.
	maxCached = 1 << 16
)

// Token is a term, and the bytes of the text that it stands for.
type Token struct {
	Term       string
	Start, End int
	// Common is true for an English word such as "the" or "which". It goes by the word and not by its stem, so "wills"
	// is none, and nor is one in capitals, such as "IT".
	Common bool
}

// reader caches the terms of the words that it has seen, since stemming costs many times a look-up.
type reader map[string]reading

type reading struct {
	term   string
	common bool
}

var readers = sync.Pool{New: func() any { return reader{} }}

// Words yields where each of a text's words starts and ends.
func Words(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start, end := nextWord(text, 0); start < end && yield(start, end); {
			start, end = nextWord(text, end)
		}
	}
}

// Tokens yields a text's terms in order.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		r := readers.Get().(reader)
		defer readers.Put(r)
		for start, end := range Words(text) {
			word := r.read(textutil.Truncate(text[start:end], maxTerm))
			if text[start:end] == "A" && start > 1 && text[start-1] == ' ' && isASCIIWord(text[start-2]) { // "Vitamin A"
				word.common = false
			}
			if word.term != "" && !yield(Token{word.term, start, end, word.common}) {
				return
			}
		}
	}
}

// Join returns a text's terms with a space between them.
func Join(text string) string {
	var joined strings.Builder
	joined.Grow(len(text))
	for token := range Tokens(text) {
		if joined.Len() > 0 {
			joined.WriteByte(' ')
		}
		joined.WriteString(token.Term)
	}
	return joined.String()
}

// IsCharacter reports whether a term is one character of a script whose words take several terms.
func IsCharacter(term string) bool {
	first, _ := utf8.DecodeRuneInString(term)
	return standsAlone(first)
}

func standsAlone(r rune) bool {
	return r >= 0x0e00 && (textutil.Unspaced(r) || r == 'ｰ' || r >= '가' && r <= '힣')
}

func isASCIIWord(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 }

// isMark includes the voicing signs of half-width kana, which Unicode files as letters.
func isMark(r rune) bool { return unicode.IsMark(r) || r == 'ﾞ' || r == 'ﾟ' }

// nextWord returns the first word at or after from. At the end of the text it is empty.
func nextWord(text string, from int) (start, end int) {
	// Most words are ASCII, with ASCII on both sides, and these two loops pass over those.
	for start = from; start < len(text) && text[start] < utf8.RuneSelf && !isASCIIWord(text[start]); {
		start++
	}
	for end = start; end < len(text) && isASCIIWord(text[end]); {
		end++
	}
	if end-start > 1 && (end == len(text) || text[end] < utf8.RuneSelf) {
		return start, end
	}
	for alone := false; end < len(text); {
		size := 1
		joins := isASCIIWord(text[end]) && !alone
		if text[end] >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRuneInString(text[end:])
			switch {
			case isMark(r):
				joins = end > start
			case standsAlone(r):
				joins = end == start
				alone = alone || joins
			default:
				joins = !alone && (unicode.IsLetter(r) || unicode.IsNumber(r))
			}
		}
		if !joins && end > start {
			break
		}
		end += size
		if !joins {
			start = end
		}
	}
	if letter, size := utf8.DecodeRuneInString(text[start:end]); size == end-start && unicode.Is(unicode.Latin, letter) {
		end += signs(text[end:])
	}
	return start, end
}

// signs returns the length of the "++" or "#" that makes a single letter the name of a language or a note.
func signs(rest string) int {
	for _, sign := range [...]string{"++", "#", "＋＋", "＃"} {
		if strings.HasPrefix(rest, sign) {
			return len(sign)
		}
	}
	return 0
}

func (r reader) read(word string) reading {
	if isNumber(word) { // A table of them would fill the cache.
		return reading{term: strings.Clone(word)}
	}
	known, ok := r[word]
	if !ok {
		if len(r) == maxCached {
			clear(r)
		}
		word = strings.Clone(word) // Or the whole text would stay alive.
		known = reading{stem(fold(word)), IsCommon(word)}
		r[word] = known
	}
	return known
}

// isNumber reports whether a word has only ASCII digits, and so is its own stem.
func isNumber(word string) bool {
	for i := range len(word) {
		if word[i]-'0' >= 10 {
			return false
		}
	}
	return true
}

func stem(word string) string {
	if !isASCII(word) {
		return word
	}
	return English.Stem(word)
}

// commonWords are the English words that say nothing of a subject.
const commonWords = `a about after all also am an and any are as at be because been before being between both but by
can could did do does doing each for from get got had has have he her here him his how i if in into is it its itself
just me might more most much must my no nor not of off on once only onto or other our out over per
s shall she should so some such t than that the their them then there these they this those through thus to too
under until up upon us very via was we were what when where whether which while who whom whose why will with
within without would you your`

var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(commonWords) {
		set[word], set[strings.ToUpper(word[:1])+word[1:]] = true, true
	}
	return set
})

// IsCommon is [Token.Common] for one word.
func IsCommon(word string) bool { return common()[word] }

// vagueWords are the English words that frame a question more often than they name its subject.
const vagueWords = `actually already always another anything anywhere come ever every everything exactly find give go happen
instead keep know let like look make many mean need never now one own possible put really right same say see something still sure
take tell thing together use want way work`

var vague = sync.OnceValue(func() []string { return strings.Fields(Join(vagueWords)) })

// IsVague reports whether a word is one such as "way" or "really". A site may seldom use it, and yet it tells little.
func IsVague(word string) bool { return slices.Contains(vague(), Join(word)) }

// synonymGroups has on each line everyday English words that mean nearly the same. No site's text can teach
// that its "price" is a visitor's "cost" if it only ever uses the one. Nothing stored depends on the list.
//
//go:embed synonyms.txt
var synonymGroups string

var synonyms = sync.OnceValue(func() map[string][]string {
	others := map[string][]string{}
	for line := range strings.Lines(synonymGroups) {
		group := strings.Fields(Join(strings.Join(slices.DeleteFunc(strings.Fields(line), IsCommon), " ")))
		for _, term := range group {
			for _, other := range group {
				if other != term && !slices.Contains(others[term], other) {
					others[term] = append(others[term], other)
				}
			}
		}
	}
	return others
})

// Synonyms returns the terms that mean nearly the same as one in everyday English. The caller must not change them.
func Synonyms(term string) []string { return synonyms()[term] }
