package prose

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Role is a bit set of what a word can mean. Each vocabulary defines its own bits.
type Role uint32

// Vocabulary has the roles of words and short phrases, in lower case.
type Vocabulary map[string]Role

// The limits on an entry.
const (
	MaxPhraseTokens = 4
	maxPhraseBytes  = 40
)

// NewVocabulary takes lists with white space between their entries, and "_" for a space within one.
func NewVocabulary(lists map[Role]string) Vocabulary {
	v := Vocabulary{}
	for r, list := range lists {
		for entry := range strings.FieldsSeq(list) {
			v[strings.ReplaceAll(entry, "_", " ")] |= r
		}
	}
	return v
}

// Of returns the roles of a word in any case, without allocating.
func (v Vocabulary) Of(word string) Role {
	if len(word) > maxPhraseBytes {
		return 0
	}
	var lower [maxPhraseBytes]byte
	for i := range len(word) {
		c := word[i]
		if c >= utf8.RuneSelf {
			return v[string(appendLower(lower[:i], word[i:]))]
		}
		if IsUpper(c) {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	return v[string(lower[:len(word)])]
}

func appendLower(lower []byte, text string) []byte {
	for _, r := range text {
		lower = utf8.AppendRune(lower, unicode.ToLower(r))
	}
	return lower
}

// After returns the longest entry that comes next, or else the next token.
func (v Vocabulary) After(p Text, from int) (Token, Role) {
	phrase := p.After(from)
	r := v.Of(phrase.Text)
	last := phrase
	for range MaxPhraseTokens - 1 {
		last = p.After(last.End())
		if last.CrossesLine() {
			break
		}
		if text := string(p[phrase.Start:last.End()]); v.Of(text) != 0 {
			phrase.Text = text
			r = v.Of(text)
		}
	}
	return phrase, r
}

// Before is [Vocabulary.After] in the other direction.
func (v Vocabulary) Before(p Text, to int) (Token, Role) {
	phrase := p.Before(to)
	r := v.Of(phrase.Text)
	first := phrase
	end := phrase.End()
	for range MaxPhraseTokens - 1 {
		first = p.Before(first.Start)
		if first.CrossesLine() {
			break
		}
		if text := string(p[first.Start:end]); v.Of(text) != 0 {
			phrase.Text = text
			phrase.Start = first.Start
			r = v.Of(text)
		}
	}
	return phrase, r
}

// LeadingTo yields up to limit phrases before an offset, the nearest first.
func (v Vocabulary) LeadingTo(p Text, to, limit int) iter.Seq2[Token, Role] {
	return func(yield func(Token, Role) bool) {
		for range limit {
			phrase, r := v.Before(p, to)
			if phrase.Text == "" || !yield(phrase, r) {
				return
			}
			to = phrase.Start
		}
	}
}
