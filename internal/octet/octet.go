// Package octet tests eight bytes at once. Most of a page's texts and values are too short to repay a call of
// [bytes.IndexByte] for each byte that is looked for, and too long to be read a byte at a time.
package octet

import (
	"encoding/binary"
	"math/bits"
)

// Size is the number of bytes in an [Octet].
const Size = 8

// Octet is eight bytes, with the first lowest.
type Octet uint64

// Marks has the top bit set in each byte of an octet that passed a test. Shifting it left by 8 marks the bytes after those.
type Marks uint64

const (
	ones = 0x0101010101010101
	tops = 0x80 * ones
)

// Load returns the octet that s starts with.
func Load[S string | []byte](s S) Octet { return Octet(binary.LittleEndian.Uint64([]byte(s[:Size]))) }

// Below marks the bytes under a limit of at most 128.
func (o Octet) Below(limit byte) Marks {
	return Marks(^(o&^tops + Octet(0x80-limit)*ones | o) & tops)
}

// Between marks the bytes from one ASCII character to another.
func (o Octet) Between(first, last byte) Marks { return o.Below(last+1) &^ o.Below(first) }

// Equal marks the bytes that are c.
func (o Octet) Equal(c byte) Marks { return (o ^ Octet(c)*ones).Below(1) }

// First returns the index of the first marked byte, or [Size] if there is none.
func (m Marks) First() int { return bits.TrailingZeros64(uint64(m)) / 8 }

// Count returns how many bytes are marked.
func (m Marks) Count() int { return bits.OnesCount64(uint64(m)) }

// IndexEither returns the index of the first a or b in s at or after from, or else the length of s.
func IndexEither(s []byte, from int, a, b byte) int {
	for ; from+Size <= len(s); from += Size {
		next := Load(s[from:])
		if found := next.Equal(a) | next.Equal(b); found != 0 {
			return from + found.First()
		}
	}
	for from < len(s) && s[from] != a && s[from] != b {
		from++
	}
	return from
}
