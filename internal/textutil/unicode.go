package textutil

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte order mark in UTF-8.
const BOM = "\uFEFF"

// DecodeBOM returns a file that starts with a byte order mark in UTF-8 and without the mark, and the charset that
// the mark names: "utf-8", "utf-16le" or "utf-16be". It returns any other file as it is, with no charset.
func DecodeBOM(file []byte) (text []byte, charset string) {
	for mark, charset := range map[string]string{BOM: "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"} {
		if bytes.HasPrefix(file, []byte(mark)) {
			text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), file) // It replaces what it cannot read.
			return text, charset
		}
	}
	return file, ""
}

// ToUTF16 returns a text in UTF-16 with a byte order mark, as Windows programs write it.
func ToUTF16(text []byte) []byte {
	file, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text) // It replaces what it cannot read.
	return file
}
