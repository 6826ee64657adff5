package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Structured data can carry the page itself: themes mark the whole article as one property, each paragraph as
// one, or each menu entry. Such a value becomes [excerpt.Gap], so that the property is still seen to be there.

var bodyProperties = []string{"articlebody", "text", "maincontentofpage", "transcript"}

const (
	// A text longer than longestName is prose, of which a page's structured data keeps maxProse. Both are in characters.
	longestName = 80
	maxProse    = 1000
)

// reduceData returns structured data without the page's body or menu, and with its other texts cut short.
func reduceData(blocks []storage.StructuredData) (kept []storage.StructuredData) {
	var r dataReducer
	for _, block := range blocks {
		reduced := storage.StructuredData{Format: block.Format, Error: excerpt.Cut(block.Error)}
		decoder := json.NewDecoder(bytes.NewReader(block.JSON))
		decoder.UseNumber()
		var tree any // Its shape is the page's to choose.
		if decoder.Decode(&tree) == nil {
			reduced.JSON, _ = json.Marshal(r.reduce(tree, false)) // It has just been decoded.
		}
		kept = append(kept, reduced)
	}
	return kept
}

// dataReducer counts the prose that it has kept.
type dataReducer struct{ prose int }

// reduce changes a value in place, and returns it. Of one that is withheld, only types and URLs stay.
func (r *dataReducer) reduce(value any, withheld bool) any {
	switch value := value.(type) {
	case string:
		return r.reduceText(value, withheld)
	case []any:
		for i := range value {
			value[i] = r.reduce(value[i], withheld)
		}
	case map[string]any:
		types, _ := json.Marshal([]any{value["@type"], value["type"]})
		isMenu := bytes.Contains(types, []byte("SiteNavigationElement"))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := strings.ToLower(key[strings.LastIndexAny(key, "/:#")+1:])
			isBody := slices.Contains(bodyProperties, name)
			value[key] = r.reduce(value[key], (withheld || isMenu || isBody) && name != "@type" && name != "type")
		}
	}
	return value
}

func (r *dataReducer) reduceText(text string, withheld bool) string {
	if text == "" || urls.IsWeb(text) && !urls.TooLong(text) && !strings.Contains(text, " ") {
		return text
	}
	text = excerpt.Cut(text)
	if length := utf8.RuneCountInString(text); length > longestName && !withheld {
		r.prose += length
		withheld = r.prose > maxProse
	}
	if withheld {
		return excerpt.Gap
	}
	return text
}
