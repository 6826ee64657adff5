package parse

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

func (p *parser) addJSONLD(script []byte) {
	script = bytes.TrimSpace(script)
	if len(script) == 0 {
		return
	}
	data := storage.StructuredData{Format: storage.FormatJSONLD}
	var compact bytes.Buffer
	if err := json.Compact(&compact, script); err != nil {
		data.Error = textutil.Storable(err.Error())
		if json.Compact(&compact, repairJSON(script)) != nil {
			compact.Reset()
		}
	}
	if nestsTooDeep(compact.Bytes()) {
		data.Error = "it is nested too deeply"
	} else if compact.Len() > 0 {
		data.JSON = compact.Bytes()
	}
	p.doc.Details.StructuredData = append(p.doc.Details.StructuredData, data)
}

// nestsTooDeep reports whether valid JSON would pass encoding/json's limit of 10,000 levels
// once it is inside a record, which could then be written but not read.
func nestsTooDeep(block []byte) bool {
	const margin = 16
	return bytes.Count(block, []byte("["))+bytes.Count(block, []byte("{")) > 10_000-margin &&
		!json.Valid(slices.Concat(bytes.Repeat([]byte("["), margin), block, bytes.Repeat([]byte("]"), margin)))
}

var scriptWrapper = regexp.MustCompile(`^(?:\s|//|/\*|\*/|<!--|<!\[CDATA\[)+|(?:\s|;|//|/\*|\*/|-->|\]\]>)+$`)

// repairJSON fixes the faults that templates commonly make: a comment or CDATA
// wrapper, a final semicolon, line breaks in strings and trailing commas.
func repairJSON(script []byte) []byte {
	script = scriptWrapper.ReplaceAll(script, nil)
	repaired := make([]byte, 0, len(script))
	inString, escaped := false, false
	for _, c := range script {
		switch {
		case escaped:
			escaped = false
		case inString && c == '\\':
			escaped = true
		case c == '"':
			inString = !inString
		case inString && c < ' ':
			c = ' '
		case !inString && (c == '}' || c == ']'):
			repaired = bytes.TrimRight(repaired, ", \t\r\n")
		}
		repaired = append(repaired, c)
	}
	return repaired
}

// schemaTypes returns the values of every "@type" in the data, sorted, once each.
func schemaTypes(data []storage.StructuredData) []string {
	var types []string
	for _, block := range data {
		// In compact JSON this can only be a key: inside a string its quotes are escaped.
		for rest, found := []byte(block.JSON), true; found; {
			_, rest, found = bytes.Cut(rest, []byte(`"@type":`))
			if found {
				types = appendTypes(types, rest)
			}
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// appendTypes appends the string, or the strings of the array, that text starts with.
func appendTypes(types []string, text []byte) []string {
	tokens := json.NewDecoder(bytes.NewReader(text))
	token, _ := tokens.Token() // The JSON is valid.
	many := token == json.Delim('[')
	if many {
		token, _ = tokens.Token()
	}
	for name, ok := token.(string); ok; name, ok = token.(string) {
		name = schema.ShortName(name)
		if name != "" {
			types = append(types, textutil.Truncate(textutil.Storable(name), maxAnchor))
		}
		if !many {
			break
		}
		token, _ = tokens.Token()
	}
	return types
}
