package codec

import (
	"crypto/sha256"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// briefMark takes the place of the last character of a hash, which [Name] never ends with.
const briefMark = "-"

// Brief packs what stands for a signature that the page's stored text gives again. It has a hash of its own, as
// a page with the same words whose text was cut needs the signature itself.
func Brief(signature, brief []byte) storage.Blob {
	sum := sha256.Sum256(signature)
	hash := Name(append([]byte(storage.BlobSignature), sum[:]...))
	return storage.Blob{Kind: storage.BlobSignature, Hash: storage.Hash(shape.SignatureKey(hash) + briefMark), Data: Uncompressed(brief)}
}

// IsBrief reports whether a page's signature blob is a [Brief].
func IsBrief(hash storage.Hash) bool { return strings.HasSuffix(string(hash), briefMark) }

// SignatureSource returns the blob that gives a page's signature: the signature itself, or if that is a [Brief] the text to sign.
func SignatureSource(blobs storage.PageBlobs) (hash storage.Hash, isText bool) {
	if IsBrief(blobs.Signature) {
		return blobs.Text, true
	}
	return blobs.Signature, false
}

// SameSignature reports whether two pages have the same signature, or both have none.
func SameSignature(a, b storage.PageBlobs) bool {
	return shape.SignatureKey(a.Signature) == shape.SignatureKey(b.Signature)
}
