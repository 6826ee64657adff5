package business

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// role is a set of the parts that a word can play. Each vocabulary has its own.
type role uint32

// vocabulary has the roles of words and short phrases, in lower case.
type vocabulary map[string]role

const (
	maxPhraseTokens = 4
	maxPhraseBytes  = 40
)

// newVocabulary takes lists with white space between their entries, and "_" for a space within one.
func newVocabulary(lists map[role]string) vocabulary {
	v := vocabulary{}
	for r, list := range lists {
		for entry := range strings.FieldsSeq(list) {
			v[strings.ReplaceAll(entry, "_", " ")] |= r
		}
	}
	return v
}

// appendLower lets a caller look a word up without allocating.
func appendLower(buffer []byte, word string) []byte {
	for _, r := range word {
		switch {
		case r >= utf8.RuneSelf:
			buffer = utf8.AppendRune(buffer, unicode.ToLower(r))
		case isUpper(byte(r)):
			buffer = append(buffer, byte(r)|0x20)
		default:
			buffer = append(buffer, byte(r))
		}
	}
	return buffer
}

func (v vocabulary) of(word string) role {
	if len(word) > maxPhraseBytes {
		return 0
	}
	var buffer [maxPhraseBytes]byte
	return v[string(appendLower(buffer[:0], word))]
}

// after returns the longest entry that comes next, or else the next token.
func (v vocabulary) after(p prose, from int) (token, role) {
	phrase := p.after(from)
	r, last := v.of(phrase.text), phrase
	for range maxPhraseTokens - 1 {
		if last = p.after(last.end()); last.crossesLine() {
			break
		}
		if text := string(p[phrase.start:last.end()]); v.of(text) != 0 {
			phrase.text, r = text, v.of(text)
		}
	}
	return phrase, r
}

// before is [vocabulary.after] in the other direction.
func (v vocabulary) before(p prose, to int) (token, role) {
	phrase := p.before(to)
	r, first, end := v.of(phrase.text), phrase, phrase.end()
	for range maxPhraseTokens - 1 {
		if first = p.before(first.start); first.crossesLine() {
			break
		}
		if text := string(p[first.start:end]); v.of(text) != 0 {
			phrase.text, phrase.start, r = text, first.start, v.of(text)
		}
	}
	return phrase, r
}

// leadingTo yields up to limit phrases before an offset, the nearest first.
func (v vocabulary) leadingTo(p prose, to, limit int) iter.Seq2[token, role] {
	return func(yield func(token, role) bool) {
		for range limit {
			phrase, r := v.before(p, to)
			if phrase.text == "" || !yield(phrase, r) {
				return
			}
			to = phrase.start
		}
	}
}
