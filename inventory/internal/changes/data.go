package changes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/textdiff"
	"github.com/sitewalk-go/sitewalk/storage"
)

// dataProperty is a property of structured data, with the type of the nearest item that has one.
type dataProperty struct{ owner, name string }

func (p dataProperty) String() string { return p.owner + "." + p.name }

// pageData has the values of each property on a page, and the types that own them. How they are divided among
// blocks, and their order, are left out.
type pageData struct {
	values map[dataProperty]itemValues
	owners map[string]bool
}

// itemValues has a property's values by the name of the nearest item that has one, or under "".
type itemValues map[string][]string

func (v itemValues) all() []string { return slices.Concat(slices.Collect(maps.Values(v))...) }

// DataMayDiffer reports whether a page has structured data in both crawls, and it may have changed.
func DataMayDiffer(was, is *model.Row) bool {
	return len(was.SchemaTypes) > 0 && len(is.SchemaTypes) > 0 && was.ContentHash != is.ContentHash && was.Blobs.Details != is.Blobs.Details
}

func readPageData(blocks []storage.StructuredData) pageData {
	data := pageData{map[dataProperty]itemValues{}, map[string]bool{}}
	for _, block := range blocks {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(block.JSON))
		decoder.UseNumber()
		if decoder.Decode(&value) == nil {
			data.add(dataProperty{}, "", value)
		}
	}
	return data
}

func (d pageData) add(property dataProperty, item string, value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, element := range value {
			d.add(property, item, element)
		}
	case map[string]any:
		kind := value["@type"]
		if kinds, ok := kind.([]any); ok && len(kinds) > 0 {
			kind = slices.MinFunc(kinds, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
		if name, ok := kind.(string); ok {
			property.owner = name[strings.LastIndexAny(name, "/:")+1:]
			d.owners[property.owner] = true
		}
		item = cmp.Or(itemName(value), item)
		for name, inner := range value {
			switch {
			case name == "@value", name == "@graph", name == "@list", name == "@id" && len(value) == 1:
				d.add(property, item, inner)
			case !strings.HasPrefix(name, "@"):
				d.add(dataProperty{property.owner, name}, item, inner)
			}
		}
	case json.Number:
		written := value.String()
		if strings.Contains(written, ".") && !strings.ContainsAny(written, "eE") {
			written = strings.TrimSuffix(strings.TrimRight(written, "0"), ".")
		}
		d.add(property, item, written)
	default:
		if d.values[property] == nil {
			d.values[property] = itemValues{}
		}
		d.values[property][item] = append(d.values[property][item], fmt.Sprint(value))
	}
}

// itemName returns what tells an item from the others of its type, or "".
func itemName(item map[string]any) string {
	for _, property := range []string{"name", "headline", "sku", "dayOfWeek"} {
		switch value := item[property].(type) {
		case string:
			return value
		case []any:
			return strings.Trim(fmt.Sprint(value), "[]")
		}
	}
	return ""
}

// DataEdit is the values that a property of structured data lost and gained.
type DataEdit struct{ Name, From, To string }

// DataEdits compares the types that a page has in both crawls. A URL that follows its page is no change.
func (c *Comparison) DataEdits(before, after *model.Content) (edits []DataEdit) {
	was, is := readPageData(before.Details.StructuredData), readPageData(after.Details.StructuredData)
	all := maps.Clone(was.values)
	maps.Copy(all, is.values)
	for _, property := range slices.SortedFunc(maps.Keys(all), func(a, b dataProperty) int { return cmp.Compare(a.String(), b.String()) }) {
		from, to := c.diffValues(was.values[property].all(), is.values[property].all())
		if from == to {
			from, to = c.swapped(was.values[property], is.values[property])
		}
		if from != to && was.owners[property.owner] && is.owners[property.owner] {
			edits = append(edits, DataEdit{textdiff.Clip(property.String(), textdiff.QuoteBytes), from, to})
		}
	}
	return edits
}

// swapped returns the values of a property that went from one item to another, each after its item's name.
func (c *Comparison) swapped(was, is itemValues) (from, to string) {
	var old, updated []string
	for _, item := range slices.Sorted(maps.Keys(is)) {
		if lost, gained := c.diffValues(was[item], is[item]); item != "" && lost != "" && gained != "" {
			old = append(old, item+" "+lost)
			updated = append(updated, item+" "+gained)
		}
	}
	return strings.Join(old, ", "), strings.Join(updated, ", ")
}

// diffValues lists the values that only the earlier crawl has, and those that only the later has.
func (c *Comparison) diffValues(was, is []string) (lost, gained string) {
	onlyIn := func(side *Side, values, others []string) string {
		surplus := map[string]int{}
		for _, value := range others {
			surplus[side.other.Destination(value)]--
		}
		return strings.Join(slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(value string) bool {
			key := side.Destination(value)
			surplus[key]++
			return surplus[key] <= 0
		}), ", ")
	}
	return onlyIn(c.Before, was, is), onlyIn(c.After, is, was)
}
