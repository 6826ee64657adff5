package agent

import (
	"cmp"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Sizes are in bytes as they are sent: see sizeOf. A result is at most the head and one item, or else its budget.
const (
	defaultBudget = 16_000
	largestBudget = 48_000
	headBudget    = 18_000
	itemBudget    = largestBudget - headBudget
)

const (
	mostItems = 100
	// The default limits, for lists of large items and of small ones.
	fewItems, manyItems = 10, 20
	usualPassages       = 5
)

// Window chooses a page of a list. The default limit is 10, or 20 for small items and 5 for passages.
type Window struct {
	Limit  int `json:"limit,omitempty" jsonschema:"Up to 100."`
	Offset int `json:"offset,omitempty" jsonschema:"From next_offset."`
}

// Paging says which part of the whole list a result has.
type Paging struct {
	// Total is the length of the whole list, where that is known.
	Total *int `json:"total,omitempty"`
	// NextOffset is the offset that gives more, or 0 at the end.
	NextOffset int `json:"next_offset,omitempty"`
}

func (w Window) limitOr(usual int) int { return min(cmp.Or(w.Limit, usual), mostItems) }

// ofPassages states the default limit for passages, so that they have the largest budget.
func (w Window) ofPassages() Window { return Window{Limit: w.limitOr(usualPassages), Offset: w.Offset} }

// oneMore asks the inventory for an item beyond the window, which shows whether the list goes on.
func (w Window) oneMore(usual int) inventory.Window {
	return inventory.Window{Offset: w.Offset, Limit: w.limitOr(usual) + 1}
}

// budget is small unless the caller has asked for a number.
func (w Window) budget() int {
	if w.Limit == 0 {
		return defaultBudget
	}
	return largestBudget
}

// paged is a pointer to a result that embeds [Paging].
type paged[Out any] interface {
	*Out
	paging() *Paging
}

func (p *Paging) paging() *Paging { return p }

// fill bounds a result, and then gives its list a window on all the items.
func fill[Out, T any, P paged[Out]](out P, list *[]T, all []T, w Window, usual int) P {
	return fillFrom(out, list, all[min(w.Offset, len(all)):], new(len(all)), w, usual)
}

// fillFrom is fill for items that start at the window's offset. It takes at least one, so that paging ends.
func fillFrom[Out, T any, P paged[Out]](out P, list *[]T, rest []T, total *int, w Window, usual int) P {
	*out = shrink(*out, headBudget)
	budget := w.budget() - sizeOf(out)
	*list = []T{}
	for _, item := range first(rest, w.limitOr(usual)) {
		item = shrink(item, itemBudget)
		budget -= sizeOf(item)
		if budget < 0 && len(*list) > 0 {
			break
		}
		*list = append(*list, item)
	}
	out.paging().Total = total
	if len(*list) < len(rest) {
		out.paging().NextOffset = w.Offset + len(*list)
	}
	return out
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func convert[From, To any](items []From, change func(From) To) []To {
	changed := make([]To, len(items))
	for i, item := range items {
		changed[i] = change(item)
	}
	return changed
}

// keep returns the items that are wanted, and leaves the list as it is: it may be the inventory's own.
func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// bounds are the most bytes in a string, and the most items in a list within an item. A passage is a field with the
// tag bound:"passage".
type bounds struct{ text, passage, url, items int }

// loosest cuts no URL that a crawl can have, as part of a URL is useless, and no list that a tool
// has already cut and counted. The tighter bounds are for a hostile site.
var (
	loosest = bounds{text: 500, passage: itemBudget, url: storage.MaxKeyBytes, items: 25}
	tighter = []bounds{{120, 12_000, storage.MaxKeyBytes, 25}, {120, 6000, 300, 25}, {40, 1500, 100, 5}, {20, 20, 40, 1}}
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
			switch {
			case field.Tag.Get("bound") == "passage":
				value.SetString(clip(value.String(), b.passage))
			// A nil list becomes [], unless it is one that JSON leaves out.
			case field.IsExported() && (!value.IsZero() || !strings.Contains(field.Tag.Get("json"), ",omit")):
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
