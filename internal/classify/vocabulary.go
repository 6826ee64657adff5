package classify

import (
	"iter"
	"unicode/utf8"
)

// Vocabulary says which way words point: above zero to main content, and below it away, by at most [MaxCue].
type Vocabulary map[string]int8

// MaxCue is the strongest that a word can point.
const MaxCue = 31

const (
	// mostTextWords is how much of a block is looked up. Its start tells "Subscribe to" from prose.
	mostTextWords = 10
	longestWord   = 20
)

// NameWords yields the words of an element's names in lower case, such as "post" and "meta" for "postMeta-2".
// Each is good until the next.
func NameWords(names string) iter.Seq[[]byte] { return words(names, len(names), true) }

// TextWords is [NameWords] for the first words of a block.
func TextWords(text string) iter.Seq[[]byte] { return words(text, mostTextWords, false) }

func words(text string, most int, splitsAtCapitals bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var buffer [longestWord]byte
		for i := 0; i < len(text) && most > 0; most-- {
			for i < len(text) && !isLetter(text[i]) {
				i++
			}
			word := buffer[:0]
			for ; i < len(text) && isLetter(text[i]); i++ {
				c := text[i]
				if splitsAtCapitals && len(word) > 0 && isCapital(c) && !isCapital(text[i-1]) {
					break
				}
				if isCapital(c) {
					c |= 0x20
				}
				if len(word) < longestWord {
					word = append(word, c)
				}
			}
			if len(word) > 1 && !yield(word) {
				return
			}
		}
	}
}

func isCapital(c byte) bool { return c-'A' < 26 }
func isDigit(c byte) bool   { return c-'0' < 10 }
func isLetter(c byte) bool  { return (c|0x20)-'a' < 26 || c >= utf8.RuneSelf }

// cue sums up the known words of something.
type cue struct{ least, most, sum, known int16 }

// readNames splits an unknown word into two that are known, if it can, such as "navheader".
func (v Vocabulary) readNames(words iter.Seq[[]byte]) (c cue) {
	const shortest = 3
	for word := range words {
		found := v.cue(word)
		for at := shortest; found.known == 0 && at <= len(word)-shortest; at++ {
			if first := v.cue(word[:at]); first.known > 0 && v.cue(word[at:]).known > 0 {
				found = first.and(v.cue(word[at:]))
			}
		}
		c = c.and(found)
	}
	return c
}

func (v Vocabulary) cue(word []byte) cue {
	value, ok := v[string(word)]
	if !ok {
		return cue{}
	}
	return cue{int16(value), int16(value), int16(value), 1}
}

func (c cue) and(other cue) cue {
	const mostKnown = 500 // which keeps the sum in range
	switch {
	case c.known == 0:
		return other
	case other.known == 0:
		return c
	case c.known+other.known > mostKnown:
		other.sum, other.known = 0, 0
	}
	return cue{min(c.least, other.least), max(c.most, other.most), c.sum + other.sum, c.known + other.known}
}

func (c cue) mean() int16 { return c.sum / max(c.known, 1) }
