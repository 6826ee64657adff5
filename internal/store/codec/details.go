package codec

import (
	"encoding/json"
	"fmt"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A page's details are packed as its three commonest lists, each a count and then its items, and then the JSON of
// all the rest. Reading those as JSON too would take a tenth of an audit.
//
//	ids:       id
//	headings:  level, text
//	resources: kind, URL

// Details packs a page's details, whose raw JSON must be valid.
func Details(details storage.Details) storage.Blob {
	list := appendStrings(appendNumber(make([]byte, 0, 4096), listVersion), details.IDs)
	list = appendNumber(list, len(details.Headings))
	for _, heading := range details.Headings {
		list = appendString(appendNumber(list, heading.Level), heading.Text)
	}
	list = appendNumber(list, len(details.Resources))
	for _, resource := range details.Resources {
		list = appendString(appendString(list, string(resource.Kind)), resource.URL)
	}
	details.IDs = nil
	details.Headings = nil
	details.Resources = nil
	rest, _ := json.Marshal(&details) // Nothing but raw JSON can fail.
	return Blob(storage.BlobDetails, append(list, rest...))
}

// ReadDetails reads the content of a details blob.
func ReadDetails(content []byte) (details storage.Details, err error) {
	f := readFields(content)
	details.IDs = f.strings()
	details.Headings = readList(f, func() storage.Heading { return storage.Heading{Level: f.number(), Text: f.string()} })
	details.Resources = readList(f, func() storage.Resource {
		return storage.Resource{Kind: storage.ResourceKind(f.string()), URL: f.string()}
	})
	if f.err != nil {
		return storage.Details{}, f.err
	}
	if err := json.Unmarshal(f.rest, &details); err != nil {
		return storage.Details{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return details, nil
}
