package fetch

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"
)

// rootElement finds the first tag that is no comment or XML declaration.
var rootElement = regexp.MustCompile(`(?is)^(?:\s|<\?xml[^>]*>|<!--.*?-->)*<(?:!doctype\s+)?([a-z]+)[\s>]`)

// sniff returns the media type that the start of a body shows beyond doubt, or "".
func sniff(head []byte) string {
	if root := rootElement.FindSubmatch(bytes.TrimPrefix(head, []byte("\xef\xbb\xbf"))); root != nil {
		switch strings.ToLower(string(root[1])) {
		case "svg":
			return "image/svg+xml"
		case "html", "head", "body", "title", "meta":
			return "text/html"
		}
		return ""
	}
	if len(head) >= 12 {
		switch string(head[4:12]) {
		case "ftypavif", "ftypavis":
			return "image/avif"
		case "ftypheic", "ftypheix":
			return "image/heic"
		}
	}
	// net/http takes any comment for HTML, and whatever is printable for text.
	kind := http.DetectContentType(head)
	if strings.HasPrefix(kind, "text/") || kind == "application/octet-stream" {
		return ""
	}
	return kind
}
