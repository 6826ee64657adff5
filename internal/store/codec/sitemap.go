package codec

import (
	"iter"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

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
		f.sitemapEntry()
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
			if !yield(f.sitemapEntry()) {
				return
			}
		}
	}
}

func (f *fields) sitemapEntry() storage.SitemapEntry {
	entry := storage.SitemapEntry{URL: f.string()}
	if date := f.string(); date != "" {
		var err error
		if entry.LastModified, err = time.Parse(time.RFC3339, date); err != nil {
			f.fail()
		}
	}
	flags := f.number()
	entry.IsSitemap = flags&flagSitemap != 0
	if flags&flagTranslated != 0 {
		for range f.count() {
			entry.Translations = append(entry.Translations, storage.Translation{Hreflang: f.string(), URL: f.string()})
		}
	}
	return entry
}
