package lsa

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// Version is part of a stored model's name. Raise it when the same texts would give other vectors, or the
// stored form changes: crawls are then embedded again when next asked about.
const Version = "1"

// header starts a stored model. The terms, the scales and the directions follow. Numbers are little-endian.
type header struct{ Dimensions, Terms uint32 }

// Bytes returns the model's stored form.
func (m *Model) Bytes() []byte {
	var data []byte
	for _, part := range []any{header{uint32(m.dimensions), uint32(len(m.terms))}, m.terms, m.scales, m.directions} {
		data, _ = binary.Append(data, binary.LittleEndian, part) // These types have fixed sizes, so it cannot fail.
	}
	return data
}

var errDamaged = errors.New("the stored model is damaged")

// Read undoes [Model.Bytes].
func Read(data []byte) (*Model, error) {
	var h header
	rest := bytes.NewBuffer(data)
	err := binary.Read(rest, binary.LittleEndian, &h)
	if err != nil || h.Dimensions == 0 || h.Dimensions > maxDimensions || uint64(h.Terms)*uint64(8+4+h.Dimensions) != uint64(rest.Len()) {
		return nil, errDamaged
	}
	m := &Model{
		dimensions: int(h.Dimensions), terms: make([]uint64, h.Terms),
		scales: make([]float32, h.Terms), directions: make([]int8, h.Terms*h.Dimensions),
	}
	for _, part := range []any{m.terms, m.scales, m.directions} {
		_ = binary.Read(rest, binary.LittleEndian, part) // Their lengths have been checked.
	}
	m.indexTerms()
	return m, nil
}
