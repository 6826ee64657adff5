package classify

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/octet"
)

const (
	// mostTextWords is how much of a block is looked up. Its start tells "Subscribe to" from prose.
	mostTextWords = 10
	longestWord   = 20
)

// NameWords yields the words of an element's names in lower case, such as "post" and "meta" for "postMeta-2".
// Each is good until the next.
func NameWords(names string) iter.Seq[[]byte] { return spelled(names, len(names), true) }

// TextWords is [NameWords] for the first words of a block.
func TextWords(text string) iter.Seq[[]byte] { return spelled(text, mostTextWords, false) }

func spelled(text string, most int, splitsAtCapitals bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var buffer spelling
		for w := range words(text, most, splitsAtCapitals) {
			if !yield(w.spell(&buffer)) {
				return
			}
		}
	}
}

// word is up to [longestWord] bytes in lower case, the first of them lowest, and then zeros.
type word struct{ start, middle, end uint64 }

type spelling [3 * 8]byte

func (w word) spell(buffer *spelling) []byte {
	binary.LittleEndian.PutUint64(buffer[0:], w.start)
	binary.LittleEndian.PutUint64(buffer[8:], w.middle)
	binary.LittleEndian.PutUint64(buffer[16:], w.end)
	return buffer[:(bits.Len64(w.start)+bits.Len64(w.middle)+bits.Len64(w.end)+7)/8]
}

func (w word) hash() uint64 { return (w.start ^ (w.middle+w.end)*goldenRatio) * goldenRatio }

// words yields those of the first so many that have more than one letter.
func words(text string, most int, splitsAtCapitals bool) iter.Seq[word] {
	return func(yield func(word) bool) {
		for i, left := 0, most; i < len(text) && left > 0; left-- {
			var w word
			w, i = nextWord(text, i, splitsAtCapitals)
			if w.start > 0xff && !yield(w) {
				return
			}
		}
	}
}

// nextWord returns the first word from an offset on, and where it ends. It reads eight bytes at once.
func nextWord(text string, i int, splitsAtCapitals bool) (w word, end int) {
	for i < len(text) && !isLetter(text[i]) {
		i++
	}
	afterCapital := uint64(0x80) // as the first letter ends no word
	for part := 0; ; part++ {
		x := eightBytes(text, i)
		capitals := uint64(octet.Octet(x).Between('A', 'Z'))
		x |= capitals >> 2
		ends := topBits &^ (x | uint64(octet.Octet(x).Between('a', 'z')))
		if splitsAtCapitals {
			ends |= capitals &^ (capitals<<8 | afterCapital)
		}
		x &= ends&-ends>>7 - 1
		switch part {
		case 0:
			w.start = x
		case 1:
			w.middle = x
		case 2:
			w.end = x & (1<<(8*(longestWord-16)) - 1)
		}
		if ends != 0 {
			return w, i + bits.TrailingZeros64(ends)/8
		}
		i += 8
		afterCapital = capitals >> 56
	}
}

const everyByte, topBits = 0x0101010101010101, 0x8080808080808080

// eightBytes returns those from an offset on, with zeros for any that are past the end.
func eightBytes(text string, i int) (x uint64) {
	if len(text) >= 8 {
		from := min(i, len(text)-8)
		return uint64(octet.Load(text[from:])) >> (8 * uint(i-from))
	}
	for k := len(text) - 1; k >= i; k-- {
		x = x<<8 | uint64(text[k])
	}
	return x
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c >= utf8.RuneSelf }
