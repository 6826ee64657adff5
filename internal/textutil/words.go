// Package textutil decodes, cleans, cuts and formats text, and splits it into the tokens that word counts and
// near-duplicate signatures are made of.
//
// A token is a run of letters, digits, marks and underscores. In scripts that
// are written without spaces each character is a token, so that pairs of tokens
// are the character bigrams by which such text is usually compared.
package textutil

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

type class uint8

const (
	separator class = iota
	spaced          // part of a word that ends at a separator
	mark            // part of whatever token it follows
	cjk             // a token alone; about two make a word
	abugida         // a token alone; about four make a word
)

var asciiWord = func() (lower [256]byte) {
	for c := range rune(utf8.RuneSelf) {
		if unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' {
			lower[c] = byte(unicode.ToLower(c))
		}
	}
	return lower
}()

func classify(r rune) class {
	switch {
	case unicode.IsMark(r):
		return mark
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	case r < 0x0e00:
		return spaced
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return cjk
	case unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar):
		return abugida
	}
	return spaced
}

// Unspaced reports whether a character is of a script that is written without spaces.
func Unspaced(r rune) bool { return classify(r) >= cjk }

// The parameters of 64-bit FNV-1a, here applied to whole characters.
const (
	hashStart = 14695981039346656037
	hashPrime = 1099511628211
)

type token struct {
	start, end int
	class      class
	hash       uint64
}

// next returns the first token at or after from. At the end its class is separator.
func next(text string, from int) token { return nextFrom(text, nextASCII(text, from)) }

// nextASCII is next up to the first character that is not ASCII. Most tokens have none, nor one beside them.
func nextASCII(text string, i int) token {
	for i < len(text) && text[i] < utf8.RuneSelf && asciiWord[text[i]] == 0 {
		i++
	}
	t := token{start: i, hash: hashStart}
	for ; i < len(text) && asciiWord[text[i]] != 0; i++ {
		t.class, t.hash = spaced, (t.hash^uint64(asciiWord[text[i]]))*hashPrime
	}
	t.end = i
	return t
}

// nextFrom completes what nextASCII has begun.
func nextFrom(text string, t token) token {
	i := t.end
	for i < len(text) {
		if c := text[i]; c < utf8.RuneSelf {
			lower := asciiWord[c]
			switch {
			case lower != 0 && t.class <= spaced:
				t.class, t.hash = spaced, (t.hash^uint64(lower))*hashPrime
			case t.class == separator:
				t.start = i + 1
			default:
				t.end = i
				return t
			}
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		class := classify(r)
		switch {
		case t.class == separator && (class == separator || class == mark):
			t.start = i + size
		case t.class == separator:
			t.class = class
			fallthrough
		case class == mark || class == spaced && t.class == spaced:
			t.hash = (t.hash ^ uint64(unicode.ToLower(r))) * hashPrime
		default:
			t.end = i
			return t
		}
		i += size
	}
	t.end = i
	return t
}

// Hashes yields a hash of each token, whatever its case. Changing these needs a new signature version.
func Hashes(text string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for t := next(text, 0); t.class != separator && yield(t.hash); {
			t = next(text, t.end)
		}
	}
}

// Count returns the number of words. An apostrophe does not split one.
func Count(text string) int { return Split(text, nil) }

// Split is [Count], and also appends what [Hashes] yields to hashes, unless that is nil.
func Split(text string, hashes *[]uint64) int {
	var tokens [abugida + 1]int
	for end := 0; ; {
		t := nextASCII(text, end)
		if t.end < len(text) && text[t.end] >= utf8.RuneSelf {
			t = nextFrom(text, t)
		}
		if t.class == separator {
			return tokens[spaced] + (tokens[cjk]+1)/2 + (tokens[abugida]+3)/4
		}
		if gap := text[end:t.start]; end == 0 || gap != "'" && gap != "’" {
			tokens[t.class]++
		}
		if hashes != nil {
			*hashes = append(*hashes, t.hash)
		}
		end = t.end
	}
}

// Truncate cuts text to at most limit bytes, between characters.
func Truncate(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}
