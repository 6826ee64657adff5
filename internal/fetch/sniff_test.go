package fetch

import "testing"

func TestSniffNamesOnlyWhatIsBeyondDoubt(t *testing.T) {
	for head, want := range map[string]string{
		"\xef\xbb\xbf\n<!doctype HTML>":            "text/html",
		`<?xml version="1.0"?><html lang="en">`:    "text/html",
		"<!-- made by an editor -->\n<svg width=":  "image/svg+xml",
		`<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG`:    "image/svg+xml",
		"\x00\x00\x00\x1cftypavif\x00\x00\x00\x00": "image/avif",
		"GIF89a\x01\x00":                           "image/gif",
		"%PDF-1.7":                                 "application/pdf",
		"<!--\nfunction old() {}":                  "",
		"document.write('<html>')":                 "",
		"body { margin: 0 }":                       "",
		`<?xml version="1.0"?><rss>`:               "",
		"":                                         "",
	} {
		if got := sniff([]byte(head)); got != want {
			t.Errorf("%q is sniffed as %q, want %q", head, got, want)
		}
	}
}
