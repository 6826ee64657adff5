package pack

import (
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Sitemap packs the pages that a sitemap lists, each as its URL and its date in
// RFC 3339, or an empty string. The zero value is empty.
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
	s.list = appendString(appendString(s.list, entry.URL), date)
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
		entries = append(entries, entry)
	}
	if f.err != nil {
		return nil, f.err
	}
	return entries, nil
}
