package codec

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
)

// Lists are written as a version number and then fields. A number is an unsigned
// varint, and a string is its length and then its bytes.
const listVersion = 1

func appendNumber(list []byte, n int) []byte { return binary.AppendUvarint(list, uint64(n)) }

func appendString(list []byte, s string) []byte { return append(appendNumber(list, len(s)), s...) }

func appendStrings(list []byte, items []string) []byte {
	list = appendNumber(list, len(items))
	for _, s := range items {
		list = appendString(list, s)
	}
	return list
}

// fields reads a list. After an error it gives zero values.
type fields struct {
	rest []byte
	err  error
}

func readFields(content []byte) *fields {
	f := &fields{rest: content}
	if version := f.number(); f.err == nil && version != listVersion {
		f.rest = nil
		f.err = fmt.Errorf("list version %d is from a newer sitewalk", version)
	}
	return f
}

func (f *fields) fail() {
	f.rest = nil
	f.err = cmp.Or(f.err, errDamaged)
}

func (f *fields) number() int {
	n, size := binary.Uvarint(f.rest)
	if size <= 0 || int(n) < 0 {
		f.fail()
		return 0
	}
	f.rest = f.rest[size:]
	return int(n)
}

// count reads the number of items that follow, each of which takes a byte or more.
func (f *fields) count() int {
	n := f.number()
	if n > len(f.rest) {
		f.fail()
		return 0
	}
	return n
}

// bytes reads a string without copying it.
func (f *fields) bytes() []byte {
	n := f.count()
	s := f.rest[:n]
	f.rest = f.rest[n:]
	return s
}

func (f *fields) string() string { return string(f.bytes()) }

func (f *fields) strings() []string { return readList(f, f.string) }

// readList reads a count and so many items. None gives nil.
func readList[T any](f *fields, read func() T) []T {
	count := f.count()
	items := slices.Grow([]T(nil), count)
	for range count {
		items = append(items, read())
	}
	return items
}
