package codec

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/sitewalk-go/sitewalk/storage"
)

func prose(seed uint64, size int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "word%d ", random.IntN(1000))
	}
	return text[:size]
}

func baseOf(content []byte) *Base { return &Base{Hash: Name(content), Content: content} }

func TestBasedDataIsAFrameWithARawDictionary(t *testing.T) {
	sizes := []int{100, 5000, 128 << 10, 700 << 10}
	for _, baseSize := range sizes {
		base := baseOf(prose(1, baseSize))
		plain, err := zstd.NewReader(nil, zstd.WithDecoderDictRaw(0, base.Content))
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range sizes {
			content := prose(1, size)
			content[size/2] = '!'
			blob := Packer{storage.BlobText: base}.Blob(storage.BlobText, content)
			if blob.Hash != Blob(storage.BlobText, content).Hash || BaseOf(blob.Data) != base.Hash {
				t.Fatalf("%d bytes on %d have the hash %s and the base %q", size, baseSize, blob.Hash, BaseOf(blob.Data))
			}
			ours, ourErr := BasedContent(blob.Data, base.Content)
			theirs, theirErr := plain.DecodeAll(blob.Data[basedHeaderBytes:], nil)
			if !bytes.Equal(ours, content) || !bytes.Equal(theirs, content) {
				t.Errorf("%d bytes on %d came back changed: %v, %v", size, baseSize, ourErr, theirErr)
			}
		}
		plain.Close()
	}
}

func TestDamagedBasedDataIsNeverOtherContent(t *testing.T) {
	base, content := baseOf(prose(1, 2000)), append(prose(1, 1000), prose(2, 300)...)
	data := Packer{storage.BlobText: base}.Data(storage.BlobText, content)
	if _, err := Content(data); err == nil {
		t.Error("it was unpacked without its base")
	}
	if _, err := BasedContent(data, prose(3, 2000)); err == nil {
		t.Error("it was unpacked with another base")
	}
	for i := basedHeaderBytes; i < len(data); i++ {
		flipped := bytes.Clone(data)
		flipped[i] ^= 0x11
		for _, damaged := range [][]byte{data[:i], flipped} {
			if got, err := BasedContent(damaged, base.Content); err == nil && !bytes.Equal(got, content) {
				t.Errorf("damage at byte %d gave other content", i)
			}
		}
	}
}

func TestADeltaNamesItsWholeCopy(t *testing.T) {
	whole, content := baseOf(prose(1, 20000)), append(prose(1, 20000), "nonce"...)
	delta := Delta(whole, content, sha256.Sum256(content))
	if plain := Blob(storage.BlobHTML, content); WholeCopy(delta.Data) != whole.Hash || delta.Hash != plain.Hash || len(delta.Data) > 200 {
		t.Errorf("the delta on %s is %s, of %d bytes", whole.Hash, delta.Hash, len(delta.Data))
	}
}
