package codec

import (
	"encoding/binary"
	"math"
)

// Vector packs values as little-endian 32-bit floats, which is how vector extensions for SQLite read them.
func Vector(values []float32) []byte {
	data := make([]byte, 0, 4*len(values))
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
	}
	return data
}

// ReadVector undoes [Vector].
func ReadVector(data []byte) ([]float32, error) {
	if len(data)%4 != 0 {
		return nil, errDamaged
	}
	values := make([]float32, len(data)/4)
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return values, nil
}
