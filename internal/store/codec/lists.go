package codec

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Lists are written as a version number and then fields. A number is an unsigned
// varint, and a string is its length and then its bytes.
const listVersion = 1

func appendNumber(list []byte, n int) []byte { return binary.AppendUvarint(list, uint64(n)) }

func appendString(list []byte, s string) []byte { return append(appendNumber(list, len(s)), s...) }

func appendStrings(list []byte, items []string) []byte {
	list = appendNumber(list, len(items))
	for _, s := range items {
		list = appendString(list, s)
	}
	return list
}

// fields reads a list. After an error it gives zero values.
type fields struct {
	rest []byte
	err  error
}

func readFields(content []byte) *fields {
	f := &fields{rest: content}
	if version := f.number(); f.err == nil && version != listVersion {
		return &fields{err: fmt.Errorf("list version %d is from a newer sitewalk", version)}
	}
	return f
}

func (f *fields) fail() {
	f.rest = nil
	f.err = cmp.Or(f.err, errDamaged)
}

func (f *fields) number() int {
	n, size := binary.Uvarint(f.rest)
	if size <= 0 || int(n) < 0 {
		f.fail()
		return 0
	}
	f.rest = f.rest[size:]
	return int(n)
}

// count reads the number of items that follow, each of which takes a byte or more.
func (f *fields) count() int {
	n := f.number()
	if n > len(f.rest) {
		f.fail()
		return 0
	}
	return n
}

// bytes reads a string without copying it.
func (f *fields) bytes() []byte {
	n := f.count()
	s := f.rest[:n]
	f.rest = f.rest[n:]
	return s
}

func (f *fields) string() string { return string(f.bytes()) }

func (f *fields) strings() []string { return readList(f, f.string) }

// readList reads a count and so many items. None gives nil.
func readList[T any](f *fields, read func() T) []T {
	count := f.count()
	items := slices.Grow([]T(nil), count)
	for range count {
		items = append(items, read())
	}
	return items
}

// A page's details are packed as its three commonest lists, each a count and then its items, and then the JSON of
// all the rest. Reading those as JSON too would take a tenth of an audit.
//
//	ids:       id
//	headings:  level, text
//	resources: kind, URL
//
// The other fields of the resources are in the JSON, where earlier releases pass over them.
type packedDetails struct {
	*storage.Details
	// Uses is a list with each resource's flags, region and, unless flagSameAlt is set, alt.
	Uses []byte `json:"resource_uses,omitempty"`
}

const (
	flagIcon = 1 << iota
	flagSpare
	flagHiddenResource
	flagSameAlt // as the resource before it
)

func packUses(resources []storage.Resource) (list []byte) {
	alt := ""
	for _, resource := range resources {
		flags := 0
		for i, isSet := range [...]bool{resource.Icon, resource.Spare, resource.Hidden, resource.Alt == alt} {
			if isSet {
				flags |= 1 << i
			}
		}
		list = appendString(appendNumber(list, flags), string(resource.Region))
		if resource.Alt != alt {
			alt = resource.Alt
			list = appendString(list, alt)
		}
	}
	return list
}

func readUses(list []byte, resources []storage.Resource) error {
	f, alt := &fields{rest: list}, ""
	for i := 0; i < len(resources) && len(list) > 0; i++ {
		resource, flags := &resources[i], f.number()
		resource.Icon, resource.Spare, resource.Hidden = flags&flagIcon != 0, flags&flagSpare != 0, flags&flagHiddenResource != 0
		resource.Region = storage.Region(f.string())
		if flags&flagSameAlt == 0 {
			alt = f.string()
		}
		resource.Alt = alt
	}
	return f.err
}

// Details is [Packer.Details] without a dictionary.
func Details(details storage.Details) storage.Blob { return Packer(nil).Details(details) }

// Details packs a page's details, whose raw JSON must be valid.
func (p Packer) Details(details storage.Details) storage.Blob {
	list := appendStrings(appendNumber(make([]byte, 0, 4096), listVersion), details.IDs)
	list = appendNumber(list, len(details.Headings))
	for _, heading := range details.Headings {
		list = appendString(appendNumber(list, heading.Level), heading.Text)
	}
	list = appendNumber(list, len(details.Resources))
	for _, resource := range details.Resources {
		list = appendString(appendString(list, string(resource.Kind)), resource.URL)
	}
	packed := packedDetails{Details: &details, Uses: packUses(details.Resources)}
	details.IDs = nil
	details.Headings = nil
	details.Resources = nil
	rest, _ := json.Marshal(packed) // Nothing but raw JSON can fail.
	return p.Blob(storage.BlobDetails, append(list, rest...))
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
	packed := packedDetails{Details: &details}
	if err := json.Unmarshal(f.rest, &packed); err != nil {
		return storage.Details{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if err := readUses(packed.Uses, details.Resources); err != nil {
		return storage.Details{}, err
	}
	return details, nil
}

// Sitemap is a sitemap's entries, each as its URL, its date in RFC 3339 or an empty
// string, and its flags. With flagTranslated, a count follows and that many pairs of an
// hreflang and a URL. Nil is empty.
type Sitemap []byte

const (
	flagSitemap = 1 << iota
	flagTranslated
)

// Add appends an entry.
func (s *Sitemap) Add(entry storage.SitemapEntry) {
	if *s == nil {
		*s = appendNumber(nil, listVersion)
	}
	date := ""
	if !entry.LastModified.IsZero() {
		date = entry.LastModified.Format(time.RFC3339)
	}
	flags := 0
	if entry.IsSitemap {
		flags = flagSitemap
	}
	*s = appendString(appendString(*s, entry.URL), date)
	if entry.Translations == nil {
		*s = appendNumber(*s, flags)
		return
	}
	*s = appendNumber(appendNumber(*s, flags|flagTranslated), len(entry.Translations))
	for _, translation := range entry.Translations {
		*s = appendString(appendString(*s, translation.Hreflang), translation.URL)
	}
}

// Blob returns the entries, of which there is at least one.
func (s Sitemap) Blob() storage.Blob { return Blob(storage.BlobSitemap, s) }

// ReadSitemap checks the content of a sitemap blob.
func ReadSitemap(content []byte) (Sitemap, error) {
	f := readFields(content)
	for len(f.rest) > 0 {
		f.bytes() // The URL, which needs no copy to be checked.
		f.sitemapEntry("")
	}
	if f.err != nil {
		return nil, f.err
	}
	return content, nil
}

// All yields the entries.
func (s Sitemap) All() iter.Seq[storage.SitemapEntry] {
	return func(yield func(storage.SitemapEntry) bool) {
		for f := readFields(s); len(f.rest) > 0; {
			url := f.string()
			if !yield(f.sitemapEntry(url)) {
				return
			}
		}
	}
}

// Pages yields the URLs that are not other sitemaps', without copying them.
func (s Sitemap) Pages() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for f := readFields(s); len(f.rest) > 0; {
			url := f.bytes()
			if !f.sitemapEntry("").IsSitemap && !yield(url) {
				return
			}
		}
	}
}

// sitemapEntry reads what follows an entry's URL.
func (f *fields) sitemapEntry(url string) storage.SitemapEntry {
	entry := storage.SitemapEntry{URL: url}
	if date := f.string(); date != "" {
		var err error
		if entry.LastModified, err = time.Parse(time.RFC3339, date); err != nil {
			f.fail()
		}
	}
	flags := f.number()
	entry.IsSitemap = flags&flagSitemap != 0
	if flags&flagTranslated != 0 {
		entry.Translations = readList(f, func() storage.Translation { return storage.Translation{Hreflang: f.string(), URL: f.string()} })
	}
	return entry
}
