package textutil

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

var utf16 = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)

// IsUTF16 reports whether a file has a UTF-16 byte order mark, as Windows programs write them.
func IsUTF16(file []byte) bool {
	return bytes.HasPrefix(file, []byte("\xff\xfe")) || bytes.HasPrefix(file, []byte("\xfe\xff"))
}

// FromUTF16 converts such a file to UTF-8. It returns any other as it is.
func FromUTF16(file []byte) []byte {
	if IsUTF16(file) {
		file, _ = utf16.NewDecoder().Bytes(file) // It replaces what it cannot read.
	}
	return file
}

// ToUTF16 is the reverse of [FromUTF16].
func ToUTF16(text []byte) []byte {
	file, _ := utf16.NewEncoder().Bytes(text) // Likewise.
	return file
}
