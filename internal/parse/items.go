package parse

import (
	"cmp"
	"encoding/json"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxProperties bounds the microdata and RDFa of one page.
const maxProperties = 10_000

// item is a microdata or RDFa Lite item.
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

// readItem reads the microdata or RDFa attributes of the element just opened.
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
		if v.item == nil && !p.readValue(open.tag, &v) {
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

func (p *parser) finishStructuredData(base *urls.Base) {
	details := &p.doc.Details
	for _, item := range p.items {
		details.StructuredData = append(details.StructuredData,
			storage.StructuredData{Format: item.format, JSON: item.appendJSON(nil, base)})
	}
	p.doc.SchemaTypes = schemaTypes(details.StructuredData)
}

// appendJSON writes the item as JSON-LD would have it.
func (it *item) appendJSON(out []byte, base *urls.Base) []byte {
	out = append(out, `{"@type":`...)
	out = appendOneOrMany(out, it.types, func(out []byte, name string) []byte { return appendJSONString(out, schema.ShortName(name)) })
	for _, name := range it.names {
		out = append(appendJSONString(append(out, ','), name), ':')
		out = appendOneOrMany(out, it.properties[name], func(out []byte, v *value) []byte {
			if v.item != nil {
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
