package textutil

import "testing"

func TestDecodeBOM(t *testing.T) {
	for _, test := range []struct{ file, text, charset string }{
		{"", "", ""},
		{"caf\xe9", "caf\xe9", ""},
		{"\xef\xbb", "\xef\xbb", ""},
		{"\xef\xbb\xbfcaf\xe9", "caf\xe9", "utf-8"},
		{"\xff\xfe", "", "utf-16le"},
		{"\xff\xfe\xe9\x00", "é", "utf-16le"},
		{"\xfe\xff\x00\xe9\x00", "é\uFFFD", "utf-16be"},
	} {
		if text, charset := DecodeBOM([]byte(test.file)); string(text) != test.text || charset != test.charset {
			t.Errorf("DecodeBOM(%q) = %q, %q, want %q, %q", test.file, text, charset, test.text, test.charset)
		}
	}
}
