package logo

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"

	"golang.org/x/net/html/charset"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const svgNamespace = "http://www.w3.org/2000/svg"

// entity finds those that a DOCTYPE declares. Some editors name the namespace by one.
var entity = regexp.MustCompile(`<!ENTITY\s+(\S+)\s+["']([^"']{0,200})["']`)

// checkSVG is as strict as a browser, which shows nothing of a file that is not well-formed.
func checkSVG(file []byte) error {
	decoder := newDecoder(file)
	root, err := findRoot(decoder)
	switch {
	case err != nil && bytes.Contains(file, []byte("<svg")):
		return damaged(err)
	case err != nil, root.Local != "svg":
		return errFormat
	case root.Space != svgNamespace:
		return errors.New(`its svg element lacks xmlns="` + svgNamespace + `", which a browser needs in a file`)
	}
	if err := decoder.Skip(); err != nil {
		return damaged(err)
	}
	if _, err := findRoot(decoder); !errors.Is(err, io.EOF) {
		return damaged(errors.New("there is more after the end of the svg element"))
	}
	return nil
}

func newDecoder(file []byte) *xml.Decoder {
	text, marked := textutil.DecodeBOM(file)
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Entity = map[string]string{}
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if marked != "" {
			return input, nil
		}
		return charset.NewReaderLabel(label, input)
	}
	return decoder
}

// findRoot reads up to the next element, past what XML allows outside one.
func findRoot(decoder *xml.Decoder) (xml.Name, error) {
	for {
		isFirst := decoder.InputOffset() == 0
		token, err := decoder.Token()
		if err != nil {
			return xml.Name{}, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			return token.Name, nil
		case xml.Directive:
			for _, declared := range entity.FindAllSubmatch(token, -1) {
				decoder.Entity[string(declared[1])] = string(declared[2])
			}
		case xml.ProcInst:
			if token.Target == "xml" && !isFirst {
				return xml.Name{}, errors.New("something comes before its XML declaration")
			}
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return xml.Name{}, errors.New("there is text outside the svg element")
			}
		}
	}
}
