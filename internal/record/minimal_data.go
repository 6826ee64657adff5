package record

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Structured data can carry the page itself: themes mark the whole article as one property, and each
// menu entry as another. Such a value becomes [excerpt.Gap], so that the property is still seen to be there.

var bodyProperties = []string{"articlebody", "text", "maincontentofpage", "transcript"}

// reduceData returns structured data without the page's body or menu, and with its other texts cut short.
func reduceData(data json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	type container struct {
		isObject bool
		items    int    // keys and values so far
		property string // that the next value belongs to
		isMenu   bool
	}
	var out []byte
	open := []container{{}}
	for {
		token, err := decoder.Token()
		if err != nil {
			return out // The data has been checked, so this is its end.
		}
		in := &open[len(open)-1]
		if token == json.Delim('}') || token == json.Delim(']') {
			out, open = append(out, byte(token.(json.Delim))), open[:len(open)-1]
			continue
		}
		isKey := in.isObject && in.items%2 == 0
		if in.isObject && !isKey {
			out = append(out, ':')
		} else if in.items > 0 {
			out = append(out, ',')
		}
		in.items++
		switch value := token.(type) {
		case json.Delim:
			out, open = append(out, byte(value)), append(open, container{isObject: value == '{', property: in.property, isMenu: in.isMenu})
			continue
		case string:
			switch {
			case isKey:
				if value != "@value" {
					in.property = strings.ToLower(value[strings.LastIndexAny(value, "/:#")+1:])
				}
			case in.property == "@type":
				in.isMenu = in.isMenu || strings.HasSuffix(value, "SiteNavigationElement")
			case value == "" || urls.IsWeb(value) && !strings.Contains(value, " "):
			case in.isMenu || slices.Contains(bodyProperties, in.property):
				token = excerpt.Gap
			default:
				token = excerpt.Cut(value)
			}
		}
		encoded, _ := json.Marshal(token) // It has just been decoded.
		out = append(out, encoded...)
	}
}
