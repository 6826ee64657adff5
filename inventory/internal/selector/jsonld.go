package selector

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
)

var pathStep = regexp.MustCompile(`^@?[\pL\pN_:-]+$`)

// JSONLD compiles a path of properties, such as "Product.offers.price". It starts at each item of a type if its first name
// has a capital, and otherwise at every item.
func JSONLD(expr string) (Selector, error) {
	path := strings.Split(strings.TrimSpace(expr), ".")
	if slices.ContainsFunc(path, func(step string) bool { return !pathStep.MatchString(step) }) {
		return nil, errors.New("it must be names with dots between them, such as Product.offers.price")
	}
	var kind string
	if first := []rune(path[0])[0]; unicode.IsUpper(first) || unicode.IsDigit(first) {
		kind, path = path[0], path[1:]
	}
	return func(page *Page, b *budget) iter.Seq[string] {
		if page.linkedData == nil {
			page.linkedData = readLinkedData(page)
		}
		values := page.linkedData.itemsOf(kind)
		for _, name := range path {
			values = page.linkedData.follow(values, name, b)
		}
		return func(yield func(string) bool) {
			for _, value := range values {
				if !yield(valueText(value)) {
					return
				}
			}
		}
	}, nil
}

type object = map[string]any

// linkedData is a page's JSON-LD as it was written. Package schema reads it for the audit, and so drops what is blank.
type linkedData struct {
	// objects has the outermost first, and byID those that describe or name each item.
	objects []object
	byID    map[string][]object
}

func readLinkedData(page *Page) *linkedData {
	var queue []any
	for _, block := range parse.JSONLD(page.root()) {
		decoder := json.NewDecoder(bytes.NewReader(block.JSON))
		decoder.UseNumber()
		var value any
		if decoder.Decode(&value) == nil {
			queue = flatten(queue, value)
		}
	}
	data := &linkedData{byID: map[string][]object{}}
	for ; len(queue) > 0; queue = queue[1:] {
		item, ok := queue[0].(object)
		if !ok {
			continue
		}
		data.objects = append(data.objects, item)
		if id := idOf(item); id != "" {
			data.byID[id] = append(data.byID[id], item)
		}
		for _, name := range slices.Sorted(maps.Keys(item)) {
			if name != "@context" && name != "@graph" {
				queue = flatten(queue, item[name])
			}
		}
	}
	return data
}

// flatten appends a value, or what is in it if it is an array, a graph or a wrapper. It leaves out null.
func flatten(values []any, value any) []any {
	switch value := value.(type) {
	case nil:
		return values
	case []any:
		for _, element := range value {
			values = flatten(values, element)
		}
		return values
	case object:
		for _, wrapper := range []string{"@value", "@list", "@set"} {
			if inner, ok := value[wrapper]; ok {
				return flatten(values, inner)
			}
		}
		return flatten(append(values, value), value["@graph"])
	}
	return append(values, value)
}

func idOf(item object) string {
	id, _ := item["@id"].(string)
	return id
}

// itemsOf returns each item of a type once, or every item for "".
func (d *linkedData) itemsOf(kind string) (items []any) {
	isKind := func(name any) bool {
		text, _ := name.(string)
		return schema.IsA(text, kind)
	}
	seen := map[string]bool{}
	for _, item := range d.objects {
		id := idOf(item)
		if !seen[id] && (kind == "" || slices.ContainsFunc(flatten(flatten(nil, item["@type"]), item["type"]), isKind)) {
			seen[id] = id != ""
			items = append(items, item)
		}
	}
	return items
}

// follow returns the values of a property of some items.
func (d *linkedData) follow(items []any, name string, b *budget) (values []any) {
	for _, item := range items {
		if item, ok := item.(object); ok {
			values = append(values, d.property(item, name, b)...)
		}
	}
	return values
}

// stepsPerValue bounds the memory of a path that goes round in circles.
const stepsPerValue = 32

// property returns what an object states, or else the first other object with its @id that states anything.
func (d *linkedData) property(item object, name string, b *budget) (values []any) {
	parts := d.byID[idOf(item)]
	for i := 0; values == nil && i <= len(parts); i++ {
		if i > 0 {
			item = parts[i-1]
		}
		b.spend(1 + len(item))
		for _, key := range slices.Sorted(maps.Keys(item)) {
			if strings.EqualFold(schema.ShortName(key), name) {
				values = flatten(values, item[key])
			}
		}
	}
	b.spend(stepsPerValue * len(values))
	return values
}

// valueText spells a number as the page does, a bare reference as its @id, and any other object as JSON.
func valueText(value any) string {
	item, ok := value.(object)
	if !ok {
		return strings.TrimSpace(fmt.Sprint(value))
	}
	if id := idOf(item); id != "" && len(item) == 1 {
		return id
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(item) // It came from JSON.
	return strings.TrimSpace(text.String())
}
