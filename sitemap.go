package sitewalk

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse/sitemapfile"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxSitemapBytes is the sitemap protocol's limit.
	maxSitemapBytes = 50 << 20
	maxGzipLayers   = 3
)

// SitemapReader streams a sitemap in any of its forms: a URL set, an index, RSS,
// Atom or one URL a line, gzipped or not.
type SitemapReader struct {
	// MaxBytes is how much to read, after decompression. [NewSitemapReader] sets it to
	// the protocol's 50 MiB; [NoLimit] lifts it.
	MaxBytes int64

	source   io.Reader
	base     *urls.Base
	body     fetch.Capped
	warnings []string
}

// NewSitemapReader returns a reader for the sitemap at a URL, against which any
// relative entries are resolved.
func NewSitemapReader(r io.Reader, url string) *SitemapReader {
	url, _ = urls.Normalize(url) // Without one, only absolute entries can be read.
	return &SitemapReader{MaxBytes: maxSitemapBytes, source: r, base: urls.NewBase(cmp.Or(url, "about:blank"))}
}

// Warnings lists, once each, the faults that were tolerated so far.
func (s *SitemapReader) Warnings() []string { return s.warnings }

func (s *SitemapReader) warn(warning string) {
	if !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// Entries yields the entries, with their URLs normalised. If the file breaks off or
// is no sitemap, an error follows those that could be read. It can be used once.
func (s *SitemapReader) Entries() iter.Seq2[storage.SitemapEntry, error] {
	return func(yield func(storage.SitemapEntry, error) bool) {
		if err := s.read(func(entry storage.SitemapEntry) bool { return yield(entry, nil) }); err != nil {
			yield(storage.SitemapEntry{}, err)
		}
	}
}

func (s *SitemapReader) read(yield func(storage.SitemapEntry) bool) error {
	// Names and content types mislead, so only the bytes say whether it is zipped.
	source := s.source
	for layer, zipped := 0, true; zipped && layer < maxGzipLayers; layer++ {
		var err error
		if source, zipped, err = fetch.Gunzip(&fetch.Capped{R: source, Max: s.MaxBytes}); err != nil {
			return err
		}
	}
	s.body = fetch.Capped{R: source, Max: s.MaxBytes}
	found := false
	isList, err := sitemapfile.Read(&s.body, s.warn, func(written sitemapfile.Entry) bool {
		entry, ok := s.resolve(written)
		found = found || ok
		return !ok || yield(entry)
	})
	if isList && !found && err == nil {
		err = sitemapfile.NotSitemap("it has neither XML nor URLs")
	}
	if failure, ok := errors.AsType[*fetch.Failure](err); ok && failure.Reason == storage.ReasonNotSitemap {
		s.warnings = nil
	}
	return err
}

// resolve makes an entry of what is written, and reports whether it has a URL.
func (s *SitemapReader) resolve(written sitemapfile.Entry) (entry storage.SitemapEntry, ok bool) {
	entry.URL = s.base.ResolveWeb(written.Location)
	entry.IsSitemap = written.IsSitemap
	entry.LastModified = sitemapfile.ParseDate(written.Date)
	ok = written.Location != "" && entry.URL != ""
	if !ok {
		s.warn("an entry has no valid URL")
	} else if !isAbsolute(written.Location) {
		s.warn("a URL is relative")
	}
	if ok && written.Date != "" && entry.LastModified.IsZero() {
		s.warn("a date cannot be read")
	}
	for _, translation := range written.Translations {
		url := s.base.ResolveWeb(translation.URL)
		entry.Translations = append(entry.Translations, storage.Translation{Hreflang: translation.Hreflang, URL: url})
		if url != "" && !isAbsolute(translation.URL) {
			s.warn("an hreflang's URL is relative")
		}
	}
	return entry, ok
}

func isAbsolute(ref string) bool { return urls.IsWeb(strings.ToLower(ref)) }
