package octet

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestMarksAreThoseOfEachByteAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	edges := []byte{0, 1, 0x1f, ' ', '!', 0x7f, 0x80, 0xa0, 0xc2, 0xff}
	for range 10_000 {
		var s [Size]byte
		var below, equal Marks
		c := edges[random.IntN(len(edges))]
		for i := range s {
			s[i] = edges[random.IntN(len(edges))]
			if s[i] < ' ' {
				below |= 0x80 << (8 * i)
			}
			if s[i] == c {
				equal |= 0x80 << (8 * i)
			}
		}
		if o := Load(s[:]); o.Below(' ') != below || o.Equal(c) != equal {
			t.Fatalf("% x: below a space %x, want %x; equal to %x %x, want %x", s, o.Below(' '), below, c, o.Equal(c), equal)
		}
	}
}

func TestIndexEitherFindsTheFirstAtAnyPlace(t *testing.T) {
	for length := range 3 * Size {
		for want := 1; want <= length; want++ {
			s := bytes.Repeat([]byte("."), length)
			s[0] = 'a'
			copy(s[want:], "ba")
			if got := IndexEither(s, 1, 'a', 'b'); got != want {
				t.Errorf("%q: got %d, want %d", s, got, want)
			}
		}
	}
}

func TestBetweenIncludesBothEndsAndOnlyASCII(t *testing.T) {
	marks := Load("@AMZ[\xc1\xdaa").Between('A', 'Z')
	if marks != 0x80808000 || marks.Count() != 3 {
		t.Errorf("got %x, with a count of %d", marks, marks.Count())
	}
}
