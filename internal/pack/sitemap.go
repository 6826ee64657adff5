package pack

import (
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Sitemap packs a sitemap's entries, each as its URL, its date in RFC 3339 or an empty
// string, and 1 for another sitemap or 0 for a page. The zero value is empty.
type Sitemap struct{ list []byte }

// Add appends an entry.
func (s *Sitemap) Add(entry storage.SitemapEntry) {
	if s.list == nil {
		s.list = appendNumber(nil, listVersion)
	}
	date := ""
	if !entry.LastModified.IsZero() {
		date = entry.LastModified.Format(time.RFC3339)
	}
	kind := 0
	if entry.IsSitemap {
		kind = 1
	}
	s.list = appendNumber(appendString(appendString(s.list, entry.URL), date), kind)
}

// Blob returns the entries, of which there is at least one.
func (s *Sitemap) Blob() storage.Blob { return Blob(storage.BlobSitemap, s.list) }

// ReadSitemap reads the entries from the content of a sitemap blob.
func ReadSitemap(content []byte) ([]storage.SitemapEntry, error) {
	f := readFields(content)
	var entries []storage.SitemapEntry
	for len(f.rest) > 0 {
		entry := storage.SitemapEntry{URL: f.string()}
		if date := f.string(); date != "" {
			var err error
			if entry.LastModified, err = time.Parse(time.RFC3339, date); err != nil {
				f.fail()
			}
		}
		entry.IsSitemap = f.number() == 1
		entries = append(entries, entry)
	}
	if f.err != nil {
		return nil, f.err
	}
	return entries, nil
}
