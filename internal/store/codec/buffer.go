package codec

import (
	"fmt"

	"github.com/klauspost/compress/zstd"
)

// Buffer is memory in which each content that is unpacked overwrites the last. With a nil one, each has its own.
type Buffer []byte

func (b *Buffer) decode(decoder *zstd.Decoder, frame []byte) ([]byte, error) {
	if b == nil {
		b = new(Buffer)
	}
	content, err := decoder.DecodeAll(frame, (*b)[:0])
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	*b = content
	return content, nil
}
