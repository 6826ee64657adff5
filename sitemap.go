package sitewalk

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse/sitemapfile"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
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

// sitemapSearch reads a crawl's sitemaps. A resumed one goes the same way, with the files that are stored.
type sitemapSearch struct {
	*run
	searched map[string]bool // origins
	seen     map[string]bool // URLs, first and final
	perHost  map[string]int
}

// read queues what the sitemaps of some origins name, and what was held back for them. Origins that were begun come first.
func (s *sitemapSearch) read(ctx context.Context, origins ...string) error {
	var begun []string
	for _, file := range s.journal.Crawl.Sitemaps {
		begun = append(begun, file.Origin)
	}
	for _, origin := range append(begun, origins...) {
		if s.options.Order == OrderLinksOnly || s.searched[origin] {
			continue
		}
		s.report(PhaseSitemaps, nil)
		if err := s.search(ctx, origin); err != nil {
			return err
		}
	}
	s.frontier.release(storage.HoldSitemaps)
	s.write(storage.Batch{})
	return nil
}

// search reads the sitemaps of an origin's robots.txt, or else /sitemap.xml, and those that they name.
func (s *sitemapSearch) search(ctx context.Context, origin string) error {
	s.searched[origin] = true
	policy, err := s.robots.policy(ctx, origin)
	if err != nil {
		return err
	}
	var queue []storage.SitemapFile
	host, queued := urls.BareHost(origin), map[string]bool{}
	enqueue := func(file storage.SitemapFile) {
		// Twice the limit leaves room for files that turn out to have been read under another URL.
		if !queued[file.URL] && !s.seen[file.URL] && !over(len(queued)/2, s.options.MaxSitemaps) {
			file.Origin = origin
			queued[file.URL] = true
			queue = append(queue, file)
		}
	}
	for _, file := range namedSitemaps(policy, origin) {
		file.URL = storableURL(s.secrets, file.URL)
		enqueue(file)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if s.seen[file.URL] {
			continue
		}
		s.perHost[host]++
		if over(s.perHost[host], s.options.MaxSitemaps) {
			s.journal.RecordUnread(storage.ReasonMaxSitemaps)
			break
		}
		entries, err := s.load(ctx, &file)
		if err != nil {
			return err
		}
		s.seen[file.URL], s.seen[file.FinalURL] = true, true
		if file.Sitemaps == 0 {
			continue
		}
		for entry := range entries.All() {
			if entry.IsSitemap {
				enqueue(storage.SitemapFile{URL: entry.URL, NamedBy: file.URL})
			}
		}
	}
	return nil
}

func storableURL(secrets secret.Set, url string) string { return urls.Cut(secrets.Masked(url)) }

func namedSitemaps(policy *robotsPolicy, origin string) (files []storage.SitemapFile) {
	for _, named := range policy.robots.Sitemaps {
		file := storage.SitemapFile{URL: urls.NewBase(policy.file.URL).ResolveWeb(named), NamedBy: policy.file.URL}
		if !isAbsolute(named) {
			file.Warnings = []string{"robots.txt names it by a relative URL"}
		}
		if file.URL != "" {
			files = append(files, file)
		}
	}
	if files == nil {
		return []storage.SitemapFile{{URL: origin + "/sitemap.xml"}}
	}
	return files
}

// load fills in a sitemap's record and returns its entries. One that the crawl lacks is fetched and saved.
func (s *sitemapSearch) load(ctx context.Context, file *storage.SitemapFile) (codec.Sitemap, error) {
	crawl := &s.journal.Crawl
	if i := slices.IndexFunc(crawl.Sitemaps, func(kept storage.SitemapFile) bool { return kept.URL == file.URL }); i >= 0 {
		*file = crawl.Sitemaps[i]
		if file.Sitemaps == 0 {
			return nil, nil // Its pages were queued with it.
		}
		return storeio.Fetch(ctx, s.journal.Contents(), file.Entries, codec.ReadSitemap)
	}
	entries, err := s.fetch(ctx, file)
	if err != nil {
		return nil, err
	}
	for entry := range entries.All() {
		if entry.IsSitemap {
			file.Sitemaps++
		} else {
			file.URLs++
			file.Translated += min(len(entry.Translations), 1)
			s.frontier.addFromSitemap(entry.URL)
		}
	}
	var batch storage.Batch
	if len(entries) > 0 {
		batch.Blobs = []storage.Blob{entries.Blob()}
		file.Entries = batch.Blobs[0].Hash
	}
	crawl.Sitemaps = append(crawl.Sitemaps, *file)
	s.write(batch)
	return entries, nil
}

func (s *sitemapSearch) fetch(ctx context.Context, file *storage.SitemapFile) (entries codec.Sitemap, err error) {
	var reader *SitemapReader
	limit := s.options.MaxSitemapBytes
	get := func(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
		if s.seen[req.URL] {
			return &fetch.Response{Status: http.StatusOK}, nil // It redirects to one that has been read.
		}
		if failure := s.scope.admitStart(req.URL); failure != nil {
			return &fetch.Response{Failure: failure}, nil
		}
		req.Read = func(resp *fetch.Response, body io.Reader) error {
			reader = NewSitemapReader(body, req.URL)
			entries = nil
			reader.MaxBytes = limit
			for entry, err := range reader.Entries() {
				if err != nil {
					return err
				}
				entry.URL = storableURL(resp.Secrets, entry.URL)
				for i, translation := range entry.Translations {
					entry.Translations[i] = storage.Translation{
						Hreflang: resp.Secrets.Masked(translation.Hreflang),
						URL:      storableURL(resp.Secrets, translation.URL),
					}
				}
				// Relative entries can come to far more than the file.
				entries.Add(entry)
				if over(int64(len(entries))/2, limit) {
					return fetch.TooLarge(limit)
				}
			}
			return nil
		}
		return s.get(ctx, req)
	}
	request := fetch.Request{URL: file.URL, Accept: "application/xml,text/xml,*/*;q=0.5", Cookies: s.cookies}
	final, status, failure, err := fetch.Follow(ctx, request, s.options.MaxRedirects, get)
	if err != nil {
		return nil, err
	}
	file.Status = status
	if final != file.URL {
		file.FinalURL = final
	}
	if reader != nil {
		file.Size = reader.body.N
		file.Warnings = append(file.Warnings, reader.warnings...)
	}
	if failure == nil {
		return entries, nil
	}
	file.Reason = failure.Reason
	file.Detail = s.detail(failure)
	switch failure.Reason {
	case storage.ReasonServerError, storage.ReasonTimeout, storage.ReasonConnection,
		storage.ReasonMaxBytes, storage.ReasonBadResponse, storage.ReasonBadHeader,
		storage.ReasonThrottled, storage.ReasonChallenge, storage.ReasonHostGivenUp:
		s.journal.RecordUnread(storage.ReasonSitemapUnreadable)
	default: // Search engines get no more from it than we did.
	}
	return entries, nil
}
