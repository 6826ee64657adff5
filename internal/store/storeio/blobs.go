package storeio

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxBases is how many blobs one can rest on: a delta on a whole copy, and that on a dictionary.
const maxBases = 2

// Blobs is some blobs' data.
type Blobs map[storage.Hash][]byte

// Blobs fetches blobs, skipping empty hashes, and with them those that they were packed against.
func (c Crawl) Blobs(ctx context.Context, hashes ...storage.Hash) (Blobs, error) {
	hashes = slices.DeleteFunc(hashes, func(hash storage.Hash) bool { return hash == "" })
	return WithBases(hashes, c.Bases, func(hashes []storage.Hash) (Blobs, error) { return c.Store.Blobs(ctx, c.Site, hashes) })
}

// WithBases fetches blobs, and then those that they were packed against, unless these are known.
func WithBases(hashes []storage.Hash, known Blobs, fetch func([]storage.Hash) (Blobs, error)) (Blobs, error) {
	blobs, bases := make(Blobs, len(hashes)), map[storage.Hash]bool{}
	for round := 0; round <= maxBases && len(hashes) > 0; round++ {
		found, err := fetch(hashes)
		if err != nil {
			return nil, err
		}
		maps.Copy(blobs, found)
		hashes = nil
		for _, data := range found {
			base := codec.BaseOf(data)
			if base == "" || bases[base] {
				continue
			}
			bases[base] = true
			if known[base] != nil {
				blobs[base] = known[base]
			} else if blobs[base] == nil {
				hashes = append(hashes, base)
			}
		}
	}
	// A dictionary serves many, so it is unpacked once. Read tells of one that is damaged.
	for base := range bases {
		if data := blobs[base]; codec.IsCompressed(data) {
			if content, err := codec.Content(data); err == nil {
				blobs[base] = codec.Uncompressed(content)
			}
		}
	}
	return blobs, nil
}

// content unpacks a blob that may rest on some others.
func (b Blobs) content(hash storage.Hash, others int, buffer *codec.Buffer) ([]byte, error) {
	data, found := b[hash]
	if !found {
		return nil, storage.ErrNotFound
	}
	base := codec.BaseOf(data)
	if base == "" || others == 0 {
		return buffer.Content(data)
	}
	content, err := b.content(base, others-1, nil)
	if err != nil {
		return nil, fmt.Errorf("its base %s: %w", base, err)
	}
	return buffer.BasedContent(data, content)
}

// Read unpacks one of the blobs and decodes its content. The empty hash gives the
// zero value.
func Read[T any](blobs Blobs, hash storage.Hash, decode func([]byte) (T, error)) (T, error) {
	return read(blobs, hash, nil, decode)
}

// maxSpareBuffer keeps one huge page's memory from being held for the others.
const maxSpareBuffer = 4 << 20

var spareBuffers = sync.Pool{New: func() any { return new(codec.Buffer) }}

// Peek is [Read] for a decoder that keeps no part of the content, whose memory is then used again.
func Peek[T any](blobs Blobs, hash storage.Hash, decode func([]byte) (T, error)) (T, error) {
	buffer := spareBuffers.Get().(*codec.Buffer)
	value, err := read(blobs, hash, buffer, decode)
	if cap(*buffer) <= maxSpareBuffer {
		spareBuffers.Put(buffer)
	}
	return value, err
}

func read[T any](blobs Blobs, hash storage.Hash, buffer *codec.Buffer, decode func([]byte) (T, error)) (value T, err error) {
	if hash == "" {
		return value, nil
	}
	content, err := blobs.content(hash, maxBases, buffer)
	if err == nil {
		value, err = decode(content)
	}
	if err != nil {
		return value, fmt.Errorf("blob %s: %w", hash, err)
	}
	return value, nil
}

// Fetch is [Crawl.Blobs] and [Read] for one blob.
func Fetch[T any](ctx context.Context, c Crawl, hash storage.Hash, decode func([]byte) (T, error)) (value T, err error) {
	blobs, err := c.Blobs(ctx, hash)
	if err != nil {
		return value, err
	}
	return Read(blobs, hash, decode)
}

// String is the decoder that copies content.
func String(content []byte) (string, error) { return string(content), nil }

// Bytes is the decoder that leaves content as it is.
func Bytes(content []byte) ([]byte, error) { return content, nil }
