package agent

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// bounds are the most bytes in a string, and the most items in a list within an item.
type bounds struct{ text, url, items int }

// loosest cuts no URL that a crawl can have, as part of a URL is useless, and no list that a tool
// has already cut and counted. The tighter bounds are for a hostile site.
var (
	loosest = bounds{text: 500, url: storage.MaxKeyBytes, items: 25}
	tighter = []bounds{{120, storage.MaxKeyBytes, 25}, {120, 300, 25}, {40, 100, 5}, {20, 40, 1}}
)

// shrink returns a copy of a value that fits a budget. It goes by reflection so that no field is missed, not
// even one that the inventory's types gain later.
func shrink[T any](value T, budget int) T {
	own := reflect.ValueOf(&value).Elem()
	loosest.apply(own)
	for _, b := range tighter {
		if sizeOf(value) <= budget {
			break
		}
		b.apply(own)
	}
	return value
}

// apply changes a value, having copied whatever it shares with another.
func (b bounds) apply(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		limit := b.text
		if urls.IsWeb(v.String()) && !strings.Contains(v.String(), " ") {
			limit = b.url
		}
		v.SetString(clip(v.String(), limit))
	case reflect.Float64:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', 4, 64), 64) // It was just written.
		v.SetFloat(rounded)
	case reflect.Pointer:
		if !v.IsNil() {
			own := reflect.New(v.Type().Elem())
			own.Elem().Set(v.Elem())
			b.apply(own.Elem())
			v.Set(own)
		}
	case reflect.Slice:
		n := min(v.Len(), b.items)
		own := reflect.MakeSlice(v.Type(), n, n)
		for i := range reflect.Copy(own, v) {
			b.apply(own.Index(i))
		}
		v.Set(own)
	case reflect.Struct:
		for field, value := range v.Fields() {
			// A nil list becomes [], unless it is one that JSON leaves out.
			if field.IsExported() && (!value.IsZero() || !strings.Contains(field.Tag.Get("json"), ",omit")) {
				b.apply(value)
			}
		}
	default:
	}
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return textutil.Truncate(text, limit-len("…")) + "…"
}

// sizeOf is what a value adds to a tool's result, which has it twice: as JSON, and as that JSON in a string.
// Escapes count, since they can make text six times as long.
func sizeOf[T any](value T) int {
	structured, _ := json.Marshal(value) // What cannot be marshalled fails when it is sent.
	text, _ := json.Marshal(asText(value))
	return len(structured) + len(text)
}

// asText is JSON for a model to read: its fields are in their order, and List<T> is not List\u003cT\u003e.
func asText[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // As in sizeOf.
	return strings.TrimSuffix(text.String(), "\n")
}
