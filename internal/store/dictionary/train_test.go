package dictionary

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"testing"
)

func secret(seed byte) string { return fmt.Sprintf("%x", sha256.Sum256([]byte{seed})) }

func TestADictionaryHasOnlyWhatThreePagesRepeat(t *testing.T) {
	const header, footer = "<header>The menu that every page has</header>", "<footer>The small print of every page</footer>"
	ofTwo := secret(0)
	private := []string{ofTwo}
	samples := [][]byte{nil, []byte("short"), []byte(header + ofTwo + footer), []byte(header + ofTwo + ofTwo + footer)}
	for i := range 30 {
		own := secret(byte(i + 1))
		private = append(private, own)
		samples = append(samples, fmt.Append(nil, header, own, own, own, footer))
	}
	dictionary := train(samples)
	if bytes.Count(dictionary, []byte(header)) != 1 || bytes.Count(dictionary, []byte(footer)) != 1 {
		t.Errorf("it should have the template once: %q", dictionary)
	}
	for _, text := range private {
		if bytes.Contains(dictionary, []byte(text[:8])) || bytes.Contains(dictionary, []byte(text[len(text)-8:])) {
			t.Errorf("it has part of %s: %q", text, dictionary)
		}
	}
}

func TestADictionaryIsBounded(t *testing.T) {
	page := make([]byte, 2*maxBytes)
	for i := range page {
		page[i] = byte(rand.Uint32())
	}
	if size := len(train([][]byte{page, page, page, page, page})); size == 0 || size > maxBytes {
		t.Errorf("it has %d bytes", size)
	}
}
