package parse

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxProperties bounds the microdata and RDFa of one page.
const maxProperties = 10_000

type item struct {
	format     storage.DataFormat
	types      []string
	names      []string // of its properties, in order of first use
	properties map[string][]*value
}

// value is a property's: an item, a reference or text.
type value struct {
	item        *item
	text        string
	isReference bool
}

func (p *parser) readItem(open *element) {
	p.properties++
	if p.properties > maxProperties {
		return
	}
	var v value
	if p.attrs.has("itemscope") {
		v.item = &item{format: storage.FormatMicrodata, types: strings.Fields(p.attrs.get("itemtype"))}
	} else if p.attrs.has("typeof") {
		v.item = &item{format: storage.FormatRDFa, types: strings.Fields(p.attrs.get("typeof"))}
	}
	names := strings.Fields(cmp.Or(p.attrs.get("itemprop"), p.attrs.get("property")))
	if p.item != nil && len(names) > 0 {
		// An address is often an item with nothing in it but its text.
		if v.item == nil && !p.readValue(open.tag, &v) || v.item != nil && names[0] == "address" {
			open.value = &v
			open.onClose |= closeValue
		}
		if v.item != nil {
			names = names[:1] // Copies of nested items would multiply at every level.
		}
		for _, name := range names[:min(len(names), 4)] {
			p.item.add(schema.ShortName(name), &v)
		}
	} else if v.item != nil {
		p.items = append(p.items, v.item)
	}
	if v.item != nil {
		p.item = v.item
	}
}

// readValue takes a property's value from an attribute, if that is where it is.
func (p *parser) readValue(tag atom.Atom, v *value) bool {
	name := "content"
	if !p.attrs.has(name) {
		switch tag {
		case atom.A, atom.Area, atom.Link:
			name, v.isReference = "href", true
		case atom.Img, atom.Audio, atom.Video, atom.Source, atom.Iframe, atom.Embed:
			name, v.isReference = "src", true
		case atom.Time:
			name = "datetime"
		case atom.Data, atom.Meter:
			name = "value"
		}
	}
	v.text = textutil.Truncate(p.attrs.get(name), maxValue)
	v.isReference = v.isReference && v.text != ""
	return p.attrs.has(name)
}

func (it *item) add(name string, v *value) {
	if it.properties == nil {
		it.properties = map[string][]*value{}
	}
	if it.properties[name] == nil {
		it.names = append(it.names, name)
	}
	it.properties[name] = append(it.properties[name], v)
}

// appendJSON writes the item as JSON-LD would have it.
func (it *item) appendJSON(out []byte, base *urls.Base) []byte {
	out = append(out, `{"@type":`...)
	out = appendOneOrMany(out, it.types, func(out []byte, name string) []byte { return appendJSONString(out, schema.ShortName(name)) })
	for _, name := range it.names {
		out = append(appendJSONString(append(out, ','), name), ':')
		out = appendOneOrMany(out, it.properties[name], func(out []byte, v *value) []byte {
			if v.item != nil && (v.item.names != nil || v.text == "") {
				return v.item.appendJSON(out, base)
			}
			if v.isReference {
				return appendJSONString(out, cmp.Or(base.ResolveWeb(v.text), v.text))
			}
			return appendJSONString(out, v.text)
		})
	}
	return append(out, '}')
}

func appendOneOrMany[T any](out []byte, values []T, appendValue func([]byte, T) []byte) []byte {
	if len(values) == 1 {
		return appendValue(out, values[0])
	}
	out = append(out, '[')
	for i, v := range values {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendValue(out, v)
	}
	return append(out, ']')
}

func appendJSONString(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // Any string can be encoded.
	return append(out, quoted...)
}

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

// repairJSON fixes templates' faults: a comment or CDATA wrapper, a final semicolon, raw line breaks and trailing commas.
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

func schemaTypes(data []storage.StructuredData) []string {
	var types []string
	for _, block := range data {
		// In compact JSON this can only be a key: inside a string its quotes are escaped.
		key := []byte(`"@type":`)
		for _, rest, found := bytes.Cut(block.JSON, key); found; _, rest, found = bytes.Cut(rest, key) {
			types = appendTypes(types, rest)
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
