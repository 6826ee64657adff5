package codec

import (
	"crypto/sha256"
	"encoding/base64"
	"runtime"

	"github.com/klauspost/compress/zstd"

	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Base is a blob whose content others are compressed against: a dictionary, or an earlier copy of a page.
type Base struct {
	// Hash must be from [Name].
	Hash    storage.Hash
	Content []byte
}

// Packer makes blobs with a dictionary for each kind that has one. It never changes. Nil has none.
type Packer map[storage.BlobKind]*Base

// Each kind has its own encoders, since one that changes its base has to index the new one.
var basedCompressors = map[storage.BlobKind]*pool.Spares[compressor]{
	storage.BlobHTML:    {},
	storage.BlobText:    {},
	storage.BlobLinks:   {},
	storage.BlobDetails: {},
	storage.BlobLayout:  {},
}

// TakesBase reports whether blobs of a kind can be packed against a [Base].
func TakesBase(kind storage.BlobKind) bool { return basedCompressors[kind] != nil }

// Data packs content of a kind that [TakesBase].
func (p Packer) Data(kind storage.BlobKind, content []byte) []byte {
	base := p[kind]
	if base == nil {
		return Data(content)
	}
	c := takeCompressor(basedCompressors[kind])
	defer basedCompressors[kind].Put(c)
	if c.base != base {
		if c.encoder.ResetWithOptions(nil, zstd.WithEncoderDictRaw(0, base.Content)) != nil {
			return Data(content)
		}
		c.base = base
	}
	header, err := base64.RawURLEncoding.AppendDecode([]byte{methodBased}, []byte(base.Hash))
	if err != nil || len(header) != basedHeaderBytes {
		return Data(content)
	}
	return c.compress(header, content)
}

// Content unpacks a blob that the packer made.
func (p Packer) Content(blob storage.Blob) ([]byte, error) {
	if base := p[blob.Kind]; base != nil && base.Hash == BaseOf(blob.Data) {
		return BasedContent(blob.Data, base.Content)
	}
	return Content(blob.Data)
}

// Dictionary packs a dictionary. It is of the kind that it serves, so that it is deleted with those blobs.
func Dictionary(kind storage.BlobKind, content []byte) storage.Blob {
	return storage.Blob{Kind: kind, Hash: Name(append([]byte("dictionary of "+kind), content...)), Data: Data(content)}
}

// Delta packs a page's HTML against a whole copy, which must be no delta itself.
func Delta(whole *Base, content []byte, sum [sha256.Size]byte) storage.Blob {
	blob := Packer{storage.BlobHTML: whole}.SummedBlob(storage.BlobHTML, content, sum)
	if blob.Data[0] == methodBased {
		blob.Data[0] = methodDelta
	}
	return blob
}

// WholeCopy returns the hash of the copy that a [Delta]'s data was packed against, or "" for any other data.
func WholeCopy(data []byte) storage.Hash {
	if len(data) == 0 || data[0] != methodDelta {
		return ""
	}
	return BaseOf(data)
}

const basedHeaderBytes = 1 + nameBytes

// BaseOf returns the hash of the blob without which some data cannot be unpacked, or "".
func BaseOf(data []byte) storage.Hash {
	if !hasBase(data) {
		return ""
	}
	return storage.Hash(base64.RawURLEncoding.EncodeToString(data[1:basedHeaderBytes]))
}

func hasBase(data []byte) bool {
	return len(data) > basedHeaderBytes && (data[0] == methodBased || data[0] == methodDelta)
}

// basedDecoders has those that are free. A decoder has one base at a time.
var basedDecoders = func() chan *zstd.Decoder {
	free := make(chan *zstd.Decoder, runtime.GOMAXPROCS(0))
	for range cap(free) {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxContentBytes), zstd.WithDecoderConcurrency(1))
		free <- decoder
	}
	return free
}()

// BasedContent unpacks data that has a base, given the content of the blob that [BaseOf] names.
func BasedContent(data, base []byte) ([]byte, error) { return (*Buffer)(nil).BasedContent(data, base) }

// BasedContent unpacks data that has a base, whose content must not be in the buffer.
func (b *Buffer) BasedContent(data, base []byte) ([]byte, error) {
	if !hasBase(data) {
		return nil, errDamaged
	}
	decoder := <-basedDecoders
	defer func() { basedDecoders <- decoder }()
	if err := decoder.ResetWithOptions(nil, zstd.WithDecoderDictRaw(0, base)); err != nil {
		return nil, err
	}
	return b.decode(decoder, data[basedHeaderBytes:])
}
