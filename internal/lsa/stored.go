package lsa

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
)

// Version is part of a stored model's name. Raise it when the same texts would give other vectors, or the
// stored form changes: crawls are then embedded again when next asked about.
const Version = "1"

// header starts a stored model. The scales, the directions, and the terms with a space after each follow. Numbers
// are little-endian.
type header struct{ Dimensions, Terms uint32 }

// Bytes returns the model's stored form.
func (m *Model) Bytes() []byte {
	// These types have fixed sizes, so nothing can fail.
	data, _ := binary.Append(nil, binary.LittleEndian, header{uint32(m.dimensions), uint32(len(m.terms))})
	data, _ = binary.Append(data, binary.LittleEndian, m.scales)
	data, _ = binary.Append(data, binary.LittleEndian, m.directions)
	for _, term := range m.terms {
		data = append(append(data, term...), ' ')
	}
	return data
}

var errDamaged = errors.New("the stored model is damaged")

// Read undoes [Model.Bytes].
func Read(data []byte) (*Model, error) {
	var h header
	rest := bytes.NewBuffer(data)
	err := binary.Read(rest, binary.LittleEndian, &h)
	if err != nil || h.Dimensions == 0 || h.Dimensions > maxDimensions || uint64(h.Terms)*uint64(h.Dimensions+4) > uint64(rest.Len()) {
		return nil, errDamaged
	}
	m := &Model{dimensions: int(h.Dimensions), scales: make([]float32, h.Terms), directions: make([]int8, h.Terms*h.Dimensions)}
	err = errors.Join(binary.Read(rest, binary.LittleEndian, m.scales), binary.Read(rest, binary.LittleEndian, m.directions))
	if m.terms = slices.Collect(strings.FieldsFuncSeq(rest.String(), func(r rune) bool { return r == ' ' })); err != nil || len(m.terms) != len(m.scales) {
		return nil, errDamaged
	}
	m.indexTerms()
	return m, nil
}
