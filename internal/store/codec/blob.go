// Package codec is the stored form of blobs.
//
// A blob's first byte says how the rest is compressed: 0 not at all, 1 as a zstd frame, 2 as the 16 bytes of a [Dictionary]'s hash and
// a zstd frame with that raw dictionary, 3 likewise with a whole copy of the page for a dictionary. Its hash is the first 16 bytes, in
// unpadded base64url, of SHA-256(kind + SHA-256(content)), so it does not depend on the compressor.
package codec

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/klauspost/compress/zstd"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	methodNone byte = iota
	methodZstd
	methodBased
	methodDelta
)

const (
	nameBytes       = 16
	maxContentBytes = 4 << 30
)

type compressor struct {
	encoder *zstd.Encoder
	base    *Base // that the encoder has
	out     bytes.Buffer
}

func takeCompressor(spares *pool.Spares[compressor]) *compressor {
	c := spares.Get()
	if c.encoder == nil {
		c.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), // The options are valid.
			zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(512<<10), zstd.WithLowerEncoderMem(true))
	}
	return c
}

// compress returns a header and a frame, unless that gains nothing.
func (c *compressor) compress(header, content []byte) []byte {
	c.out.Reset()
	c.out.Write(header)
	c.encoder.ResetContentSize(&c.out, int64(len(content)))
	_, err := c.encoder.Write(content)
	if errors.Join(err, c.encoder.Close()) != nil || c.out.Len() > len(content) {
		return Uncompressed(content)
	}
	return bytes.Clone(c.out.Bytes())
}

// The encoders are used as streams, and the decoders are made at start-up, because
// zstd's other calls make a channel on first use. One made inside a user's
// testing/synctest bubble would be fatal to use outside it.
var (
	compressors pool.Spares[compressor]
	decoder, _  = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxContentBytes))
)

// Blob packs content without a dictionary.
func Blob(kind storage.BlobKind, content []byte) storage.Blob { return Packer(nil).Blob(kind, content) }

// Blob packs content.
func (p Packer) Blob(kind storage.BlobKind, content []byte) storage.Blob {
	return p.SummedBlob(kind, content, sha256.Sum256(content))
}

// SummedBlob is Blob for a caller that has the content's SHA-256.
func (p Packer) SummedBlob(kind storage.BlobKind, content []byte, sum [sha256.Size]byte) storage.Blob {
	blob := storage.Blob{Kind: kind, Hash: Name(append([]byte(kind), sum[:]...))}
	if kind == storage.BlobSignature { // Hashes do not compress.
		blob.Data = Uncompressed(content)
	} else {
		blob.Data = p.Data(kind, content)
	}
	return blob
}

// Name returns the first 16 bytes of the SHA-256 of some content, in unpadded base64url.
func Name(content []byte) storage.Hash {
	sum := sha256.Sum256(content)
	return storage.Hash(base64.RawURLEncoding.EncodeToString(sum[:nameBytes]))
}

// Data packs content, compressing it unless that gains nothing. [Content] undoes it.
func Data(content []byte) []byte {
	c := takeCompressor(&compressors)
	defer compressors.Put(c)
	return c.compress([]byte{methodZstd}, content)
}

// Uncompressed packs content so that unpacking it costs nothing.
func Uncompressed(content []byte) []byte { return append([]byte{methodNone}, content...) }

// IsCompressed reports whether data is compressed, and by itself.
func IsCompressed(data []byte) bool { return len(data) > 0 && data[0] == methodZstd }

// Weigh estimates the bytes that blobs hold until they are stored.
func Weigh(blobs []storage.Blob) (weight int) {
	const perTarget = 48
	for _, blob := range blobs {
		weight += len(blob.Data) + len(blob.Text)
		for _, target := range blob.Targets {
			weight += perTarget + len(target.URL)
		}
	}
	return weight
}

var errDamaged = errors.New("the stored data is damaged")

// Content unpacks data that has no base.
func Content(data []byte) ([]byte, error) { return (*Buffer)(nil).Content(data) }

// Content unpacks data that has no base.
func (b *Buffer) Content(data []byte) ([]byte, error) {
	switch {
	case len(data) == 0, data[0] == methodBased, data[0] == methodDelta:
		return nil, errDamaged
	case data[0] == methodNone:
		return data[1:], nil
	case data[0] == methodZstd:
		return b.decode(decoder, data[1:])
	}
	return nil, fmt.Errorf("compression method %d is from a newer sitewalk", data[0])
}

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
