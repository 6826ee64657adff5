// Package logo checks an image that a user gives, and embeds it in a page.
package logo

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"html/template"
	"image"
	_ "image/gif" // These three register their formats.
	_ "image/jpeg"
	_ "image/png"
	"net/http"

	"golang.org/x/net/html/charset"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 1 << 20

// maxPixels bounds the memory that checking a small file can take.
const maxPixels = 25_000_000

const svgType = "image/svg+xml"

// mediaType goes by the content. What is no other image can only be SVG.
func mediaType(file []byte) string {
	switch sniffed := http.DetectContentType(file); sniffed {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return sniffed
	}
	return svgType
}

// Source returns a file that passed [Check] as a data URL, and none as "". It is only for an img element, in which
// SVG runs no script and loads nothing.
func Source(file []byte) template.URL {
	if len(file) == 0 {
		return ""
	}
	return template.URL("data:" + mediaType(file) + ";base64," + base64.StdEncoding.EncodeToString(file))
}

// Check returns why a file is no image or is too large, in words that start with "it".
func Check(file []byte) error {
	switch {
	case len(file) > MaxBytes:
		return fmt.Errorf("it is larger than %d MiB; save it about 600 pixels wide", MaxBytes>>20)
	case mediaType(file) == svgType && !isSVG(file):
		return errors.New("it is not a PNG, JPEG, WebP or GIF image, nor a whole SVG file with its xmlns")
	}
	return checkPixels(file)
}

// checkPixels decodes a file, unless it is in a format that only browsers know.
func checkPixels(file []byte) error {
	size, _, err := image.DecodeConfig(bytes.NewReader(file))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil
	case int64(size.Width)*int64(size.Height) > maxPixels:
		return fmt.Errorf("it has %d by %d pixels; save it about 600 pixels wide", size.Width, size.Height)
	}
	if _, _, err := image.Decode(bytes.NewReader(file)); err != nil {
		return fmt.Errorf("it is damaged or cut short (%w); save it again", err)
	}
	return nil
}

func isSVG(file []byte) bool {
	var root struct {
		XMLName xml.Name `xml:"http://www.w3.org/2000/svg svg"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(file))
	decoder.Strict = false // Some editors declare entities of their own.
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder.Decode(&root) == nil
}
