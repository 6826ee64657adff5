package preview

import (
	"encoding/json"
	"reflect"
	"sort"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// moves are applied in turn.
type moves []*move

func (ms moves) rewrite(text string) string {
	for _, m := range ms {
		text = m.rewrite(text)
	}
	return text
}

// rewriteRobots is rewrite for a robots.txt, whose rules are paths from the root.
func (ms moves) rewriteRobots(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, ":")
		value = strings.TrimLeft(value, " \t")
		if strings.TrimSpace(name) == "" {
			value = ""
		}
		out.WriteString(line[:len(line)-len(value)])
		out.WriteString(ms.rewrite(value))
	}
	return out.String()
}

// walk rewrites every text in what a pointer leads to, so that a field which a record gains needs no mention here.
func (ms moves) walk(pointer any) { ms.walkValue(reflect.ValueOf(pointer)) }

func (ms moves) walkValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[string]() { // The others are hashes and enums.
			v.SetString(ms.rewrite(v.String()))
		}
	case reflect.Pointer:
		ms.walkValue(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				ms.walkValue(field)
			}
		}
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[json.RawMessage]() {
			v.SetBytes(ms.rewriteJSON(v.Bytes()))
			return
		}
		for i := range v.Len() {
			ms.walkValue(v.Index(i))
		}
	case reflect.Map:
		ms.walkMap(v)
	default:
	}
}

func (ms moves) walkMap(v reflect.Value) {
	if v.IsNil() {
		return
	}
	rewritten := func(old reflect.Value) reflect.Value {
		value := reflect.New(old.Type()).Elem()
		value.Set(old)
		ms.walkValue(value)
		return value
	}
	moved := reflect.MakeMapWithSize(v.Type(), v.Len())
	for key, value := range v.Seq2() {
		moved.SetMapIndex(rewritten(key), rewritten(value))
	}
	v.Set(moved)
}

// rewriteJSON keeps the order of keys and all escapes.
func (ms moves) rewriteJSON(data []byte) []byte {
	parts := strings.Split(string(data), `"`)
	for i, part := range parts {
		parts[i] = ms.rewrite(part)
	}
	if moved := []byte(strings.Join(parts, `"`)); json.Valid(moved) {
		return moved
	}
	return data
}

// content is what is kept of a page outside its record.
type content struct {
	text       string
	links      []storage.Link
	references []string
	details    storage.Details
	layout     layout.Layout
}

// rewriteContent moves a page's addresses, and keeps every offset on the words that it was on.
func (ms moves) rewriteContent(c *content) {
	for _, m := range ms {
		if edits := m.edits(c.text); edits != nil {
			c.text = apply(c.text, edits)
			c.shift(edits)
		}
	}
	for i := range c.links { // There are too many of these to walk.
		link := &c.links[i]
		link.URL = ms.rewrite(link.URL)
		link.Href = ms.rewrite(link.Href)
		link.Anchor = ms.rewrite(link.Anchor)
		link.Fragment = ms.rewrite(link.Fragment)
	}
	ms.walk(&c.references)
	ms.walk(&c.details)
	ms.walk(&c.layout.Images)
}

func (c *content) shift(edits []edit) {
	growth := make([]int, len(edits)+1) // by the edits before each
	for i, e := range edits {
		growth[i+1] = growth[i] + len(e.text) - (e.End - e.Start)
	}
	offset := func(at int) int {
		i := sort.Search(len(edits), func(i int) bool { return edits[i].End > at })
		if i < len(edits) {
			at = min(at, edits[i].Start)
		}
		return at + growth[i]
	}
	shift := func(span *storage.Span) { *span = storage.Span{Start: offset(span.Start), End: offset(span.End)} }
	for i := range c.links {
		shift(&c.links[i].Text)
	}
	for i := range c.details.HiddenText {
		shift(&c.details.HiddenText[i])
	}
	if c.details.Main != nil {
		shift(c.details.Main)
	}
	for i := range c.layout.Blocks {
		shift(&c.layout.Blocks[i].Text)
	}
	for i := range c.layout.Styles {
		shift(&c.layout.Styles[i].Text)
	}
	for i := range c.layout.Images {
		c.layout.Images[i].At = offset(c.layout.Images[i].At)
	}
}
