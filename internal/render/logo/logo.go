// Package logo checks an image that a user gives, and embeds it in a page.
package logo

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"html/template"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 1 << 20

// maxPixels bounds the memory that a small file can take once it is decoded.
const maxPixels = 25_000_000

const svgType = "image/svg+xml"

var errFormat = errors.New("it is not a PNG, JPEG, WebP, GIF or SVG image")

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

// Check returns why a browser would not show a file, or why it is too large, in words that start with "it".
func Check(file []byte) error {
	switch {
	case len(file) == 0:
		return errors.New("it is empty")
	case len(file) > MaxBytes:
		return fmt.Errorf("it is larger than %d MiB; save it about 600 pixels wide", MaxBytes>>20)
	}
	switch mediaType(file) {
	case "image/png":
		return checkPixels(file, png.DecodeConfig, png.Decode)
	case "image/jpeg":
		return checkPixels(file, jpeg.DecodeConfig, jpeg.Decode)
	case "image/gif":
		return checkPixels(file, gif.DecodeConfig, gif.Decode)
	case "image/webp":
		return checkWebP(file)
	}
	return checkSVG(file)
}

func damaged(cause error) error { return fmt.Errorf("it is damaged (%w); save it again", cause) }

func checkPixels(file []byte, measure func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error)) error {
	size, err := measure(bytes.NewReader(file))
	if err == nil && int64(size.Width)*int64(size.Height) > maxPixels {
		return fmt.Errorf("it has %d by %d pixels; save it about 600 wide", size.Width, size.Height)
	}
	if err == nil {
		_, err = decode(bytes.NewReader(file))
	}
	if _, isRare := errors.AsType[jpeg.UnsupportedError](err); err != nil && !isRare { // Browsers read more kinds of JPEG.
		return damaged(err)
	}
	return nil
}

// checkWebP goes by the length in the file's header, as the standard library has no decoder.
func checkWebP(file []byte) error {
	const header = len("RIFF....")
	if int64(binary.LittleEndian.Uint32(file[4:])) > int64(len(file)-header) {
		return damaged(io.ErrUnexpectedEOF)
	}
	return nil
}
