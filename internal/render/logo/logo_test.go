package logo

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const (
	svg  = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"><text>Café</text></svg>`
	webp = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"
)

func pictures(t *testing.T) (asPNG, asJPEG, asGIF string) {
	t.Helper()
	var p, j, g bytes.Buffer
	picture := image.NewGray(image.Rect(0, 0, 40, 10))
	if err := errors.Join(png.Encode(&p, picture), jpeg.Encode(&j, picture, nil), gif.Encode(&g, picture, nil)); err != nil {
		t.Fatal(err)
	}
	return p.String(), j.String(), g.String()
}

func TestAnImageIsKnownByItsContent(t *testing.T) {
	asPNG, asJPEG, asGIF := pictures(t)
	for file, want := range map[string]string{
		asPNG: "png", asJPEG: "jpeg", asGIF: "gif", webp: "webp", svg: "svg+xml",
		textutil.BOM + `<?xml version="1.0"?>` + "\r\n<!-- Drawn by hand -->" + svg + "\r\n":                 "svg+xml",
		`<?xml version="1.0" encoding="iso-8859-1"?>` + strings.ReplaceAll(svg, "é", "\xe9"):                 "svg+xml",
		`<!DOCTYPE svg [<!ENTITY ns "urn:editor">]><svg xmlns:x="&ns;" xmlns="http://www.w3.org/2000/svg"/>`: "svg+xml",
	} {
		if err := Check([]byte(file)); err != nil || !strings.HasPrefix(string(Source([]byte(file))), "data:image/"+want+";base64,") {
			t.Errorf("%.60q is not taken for %s: %v", file, want, err)
		}
	}
}

func TestWhatIsNoImageIsRefused(t *testing.T) {
	asPNG, asJPEG, asGIF := pictures(t)
	for file, want := range map[string]string{
		"":                                    "not a PNG, JPEG",
		"%PDF-1.7":                            "not a PNG, JPEG",
		"<!doctype html><html>" + svg:         "not a PNG, JPEG",
		asPNG + strings.Repeat(" ", MaxBytes): "larger than 1 MiB",
		svg[:len(svg)-3]:                      "whole SVG",
		asPNG[:len(asPNG)-20]:                 "cut short",
		asJPEG[:len(asJPEG)/2]:                "cut short",
		asGIF[:6] + "\xff\xff\xff\xff" + asGIF[10:]: "65535 by 65535 pixels",
		"<svg></svg>": "xmlns",
	} {
		if err := Check([]byte(file)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q gave %v, want %q", file, err, want)
		}
	}
}
