package words

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// FromUTF16 converts a file that has a UTF-16 byte order mark, as Windows programs
// write them, to UTF-8. It returns any other as it is.
func FromUTF16(file []byte) []byte {
	if bytes.HasPrefix(file, []byte("\xff\xfe")) || bytes.HasPrefix(file, []byte("\xfe\xff")) {
		file, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Bytes(file) // It replaces what it cannot read.
	}
	return file
}
