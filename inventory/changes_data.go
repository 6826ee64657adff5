package inventory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// dataProperty is a property of structured data, with the type of the nearest item that has one.
type dataProperty struct{ owner, name string }

func (p dataProperty) String() string { return p.owner + "." + p.name }

// pageData has the values of each property on a page, and the types that own them. How they are divided among
// blocks, and their order, are left out.
type pageData struct {
	values map[dataProperty][]string
	// byItem has the same values apart for each item that has a name, or lies within one that has.
	byItem map[dataProperty]map[string][]string
	owners map[string]bool
}

func (c *comparison) dataMayDiffer(pair pagePair) bool {
	was, is := pair.before, pair.after
	return len(was.SchemaTypes) > 0 && len(is.SchemaTypes) > 0 && was.ContentHash != is.ContentHash && was.Blobs.Details != is.Blobs.Details
}

func readPageData(blocks []storage.StructuredData) pageData {
	data := pageData{
		values: map[dataProperty][]string{},
		byItem: map[dataProperty]map[string][]string{},
		owners: map[string]bool{},
	}
	for _, block := range blocks {
		var value any
		decoder := json.NewDecoder(bytes.NewReader(block.JSON))
		if decoder.UseNumber(); decoder.Decode(&value) == nil {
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
		d.values[property] = append(d.values[property], fmt.Sprint(value))
		if item == "" {
			return
		}
		if d.byItem[property] == nil {
			d.byItem[property] = map[string][]string{}
		}
		d.byItem[property][item] = append(d.byItem[property][item], fmt.Sprint(value))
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

// swapped returns the values of a property that went from one item to another, each after its item's name.
func (c *comparison) swapped(was, is map[string][]string) (from, to string) {
	var old, updated []string
	for _, item := range slices.Sorted(maps.Keys(is)) {
		lost := c.valuesOnlyIn(c.before, was[item], c.after, is[item])
		gained := c.valuesOnlyIn(c.after, is[item], c.before, was[item])
		if lost != "" && gained != "" {
			old = append(old, item+" "+lost)
			updated = append(updated, item+" "+gained)
		}
	}
	return strings.Join(old, ", "), strings.Join(updated, ", ")
}

// noteData tells of the values that changed. A type that came or went is [ChangeSchemaTypes], and a URL that
// follows its page is no change.
func (c *comparison) noteData(before, after *model.Content) {
	was, is := readPageData(before.Details.StructuredData), readPageData(after.Details.StructuredData)
	all := maps.Clone(was.values)
	maps.Copy(all, is.values)
	var names, edits, old, updated []string
	for _, property := range slices.SortedFunc(maps.Keys(all), func(a, b dataProperty) int { return cmp.Compare(a.String(), b.String()) }) {
		from, to := c.valuesOnlyIn(c.before, was.values[property], c.after, is.values[property]), c.valuesOnlyIn(c.after, is.values[property], c.before, was.values[property])
		if from == to {
			from, to = c.swapped(was.byItem[property], is.byItem[property])
		}
		if from == to || !was.owners[property.owner] || !is.owners[property.owner] {
			continue
		}
		name := clipChanged(property.String(), changeQuoteBytes)
		old, updated = append(old, name+": "+cmp.Or(from, "none")), append(updated, name+": "+cmp.Or(to, "none"))
		if max(len(from), len(to)) > changeQuoteBytes {
			from, to = changedInContext(from, to, editContextWords)
		}
		names, edits = append(names, name), append(edits, name+" "+describeEdit(from, to))
	}
	if edits == nil {
		return
	}
	const named = 2
	say := func(edits []string) string {
		return "changed structured data: " + strings.Join(edits[:min(len(edits), named)], ", ") + otherEdits(len(edits)-named)
	}
	excerpt := func(values []string) string { return clipChanged(strings.Join(values, "; "), 2*changeExcerptBytes) }
	note := c.note(ChangeStructuredData, tierSignal, c.subject(c.pairAt(after.Row), excerpt(old), excerpt(updated)), say(edits))
	note.inOutline = say(names)
}

// valuesOnlyIn lists the values that one crawl has and the other lacks.
func (c *comparison) valuesOnlyIn(side *comparedSide, values []string, otherSide *comparedSide, others []string) string {
	surplus := map[string]int{}
	for _, value := range others {
		surplus[c.destination(otherSide, value)]--
	}
	return strings.Join(slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(value string) bool {
		key := c.destination(side, value)
		surplus[key]++
		return surplus[key] <= 0
	}), ", ")
}
