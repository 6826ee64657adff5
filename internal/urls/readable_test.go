package urls

import "testing"

func TestReadable(t *testing.T) {
	for text, want := range map[string]string{
		"/caf%C3%A9.html":                "/café.html",
		"Links to /%e6%97%a5%E6%9C%AC/a": "Links to /日本/a",
		"/a%20b%2Fc%25C3%25A9":           "/a%20b%2Fc%25C3%25A9",
		"/%93%fa%96%7b":                  "/%93%fa%96%7b", // Shift JIS
		"/caf%E9":                        "/caf%E9",
		"/a%E2%80%AEb":                   "/a%E2%80%AEb", // It would reverse what follows.
		"/%E6%97%A5%E6%9C…":              "/日%E6%9C…",
		"50% of pages":                   "50% of pages",
	} {
		if got := Readable(text); got != want {
			t.Errorf("Readable(%q) = %q, want %q", text, got, want)
		}
	}
}
