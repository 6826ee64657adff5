package sitewalk

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse/sitemapxml"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxSitemapBytes is the sitemap protocol's limit.
	maxSitemapBytes = 50 << 20
	maxGzipLayers   = 3
	// maxProlog is how far into a sitemap its first tag is looked for.
	maxProlog = 64 << 10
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

// documentStart matches an XML declaration, with any encoding, or the root element of a
// sitemap or of a page.
var documentStart = regexp.MustCompile(`(?i)<\?xml\s(?:[^>]*encoding\s*=\s*["']([^"']*))?[^>]*>|<!--|<(?:\w+:)?(?:urlset|sitemapindex|rss|rdf|feed|html)\b`)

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
	raw := bufio.NewReader(&s.body)
	mark, err := raw.Peek(len(textutil.BOM))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	isUTF8 := string(mark) == textutil.BOM
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), maxProlog)
	head, _ := text.Peek(maxProlog) // An error comes again when reading gets that far.
	start, encoding := prolog(head)
	switch {
	case start < 0 && !bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")):
		return s.readLines(text, yield)
	case start > 0:
		s.warn("white space or other text comes before the XML")
		_, _ = text.Discard(start) // These bytes are buffered.
	}
	if isUTF8 {
		encoding = ""
	}
	err = sitemapxml.Read(s.decode(text, encoding), s.warn, func(written sitemapxml.Entry) bool {
		entry, ok := s.entry(written.Location, written.Date)
		entry.IsSitemap = written.IsSitemap
		for _, translation := range written.Translations {
			url := s.base.ResolveWeb(translation.URL)
			if entry.Translations = append(entry.Translations, storage.Translation{Hreflang: translation.Hreflang, URL: url}); url != "" && !urls.IsWeb(strings.ToLower(translation.URL)) {
				s.warn("an hreflang's URL is relative")
			}
		}
		return !ok || yield(entry)
	})
	if failure, ok := errors.AsType[*fetch.Failure](err); ok && failure.Reason == storage.ReasonNotSitemap {
		s.warnings = nil
	}
	return err
}

// prolog returns how much comes before a file's XML that should not, such as a script's
// error messages, or -1 if it finds no XML. It also returns the declared encoding.
func prolog(head []byte) (junk int, encoding string) {
	at := documentStart.FindSubmatchIndex(head)
	if at == nil {
		return -1, ""
	}
	before, declared := bytes.TrimSpace(head[:at[0]]), head[at[0]+1] == '?'
	if !declared && (len(before) == 0 || bytes.HasPrefix(before, []byte("<!")) || bytes.HasPrefix(before, []byte("<?"))) {
		return 0, ""
	}
	return at[0], string(head[max(at[2], 0):max(at[3], 0)])
}

// decode converts XML from the encoding that it declares.
func (s *SitemapReader) decode(text io.Reader, label string) io.Reader {
	declared, err := htmlindex.Get(label)
	if err != nil || declared == unicode.UTF8 {
		return text
	}
	if s.warn(sitemapxml.NotUTF8); strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return text // It has been converted, or its declaration could not have been read.
	}
	return declared.NewDecoder().Reader(text)
}

func (s *SitemapReader) readLines(text io.Reader, yield func(storage.SitemapEntry) bool) error {
	lines, found := bufio.NewScanner(text), false
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexAny(data, "\r\n"); end >= 0 {
			return end + 1, data[:end], nil
		}
		// Half a line that an error cut short is no URL. One too long to hold comes in parts.
		if len(data) > 0 && atEOF && lines.Err() == nil || len(data) >= bufio.MaxScanTokenSize {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		if !utf8.ValidString(line) {
			s.warn(sitemapxml.NotUTF8)
		}
		if line == "" {
			continue
		}
		if !urls.IsWeb(strings.ToLower(line)) {
			s.warn("a line is not a URL")
		} else if entry, ok := s.entry(line, ""); ok {
			if found = true; !yield(entry) {
				return nil
			}
		}
	}
	if !found && lines.Err() == nil {
		s.warnings = nil
		return sitemapxml.NotSitemap("it has neither XML nor URLs")
	}
	return lines.Err()
}

func (s *SitemapReader) entry(location, date string) (entry storage.SitemapEntry, ok bool) {
	if entry.URL = s.base.ResolveWeb(location); location == "" || entry.URL == "" {
		s.warn("an entry has no valid URL")
		return entry, false
	}
	if !urls.IsWeb(strings.ToLower(location)) {
		s.warn("a URL is relative")
	}
	if entry.LastModified = parseSitemapDate(date); date != "" && entry.LastModified.IsZero() {
		s.warn("a date cannot be read")
	}
	return entry, true
}

// parseSitemapDate reads the W3C's forms, their common misspellings and RSS's.
func parseSitemapDate(date string) time.Time {
	if date == "" {
		return time.Time{}
	}
	parsed, err := time.Parse(time.RFC3339, date)
	for _, layout := range [...]string{
		time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01", "2006", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateTime,
	} {
		if err != nil {
			parsed, err = time.Parse(layout, date)
		}
	}
	if err != nil {
		parsed, _ = mail.ParseDate(date) // Zero if this fails too.
	}
	if parsed = parsed.UTC(); parsed.Year() < 1 || parsed.Year() > 9999 {
		return time.Time{} // It could not be stored.
	}
	return parsed
}

// sitemapSearch finds and reads the sitemaps of a crawl. After an interruption it goes
// the same way again, taking the files that it has from the store.
type sitemapSearch struct {
	client  *siteClient
	journal *journal.Journal
	// found is told of each page, and read of each file once it is in the journal's crawl.
	found func(url string)
	read  func(storage.Batch)

	searched map[string]bool // origins
	seen     map[string]bool // URLs, first and final
	perHost  map[string]int
}

// begun returns the origins whose files the crawl has, in the order in which it met them.
func (s *sitemapSearch) begun() (origins []string) {
	for _, file := range s.journal.Crawl.Sitemaps {
		origins = append(origins, file.Origin)
	}
	return origins
}

// search reads the sitemaps that an origin's robots.txt names, or else its
// /sitemap.xml, and those that they name.
func (s *sitemapSearch) search(ctx context.Context, origin string) error {
	s.searched[origin] = true
	policy, err := s.client.robots.policy(ctx, origin)
	if err != nil {
		return err
	}
	var queue []storage.SitemapFile
	host, queued := urls.BareHost(origin), map[string]bool{}
	enqueue := func(file storage.SitemapFile) {
		// Twice the limit leaves room for files that turn out to have been read under another URL.
		if !queued[file.URL] && !s.seen[file.URL] && !over(len(queued)/2, s.client.options.MaxSitemaps) {
			file.Origin = origin
			queued[file.URL], queue = true, append(queue, file)
		}
	}
	for _, file := range namedSitemaps(policy, origin) {
		file.URL = storableURL(s.client.secrets, file.URL)
		enqueue(file)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if s.seen[file.URL] {
			continue
		}
		if s.perHost[host]++; over(s.perHost[host], s.client.options.MaxSitemaps) {
			s.journal.FallShort(storage.ReasonMaxSitemaps)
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

// storableURL returns a URL from a sitemap or robots.txt as the crawl keeps it.
func storableURL(secrets secret.Set, url string) string { return urls.Cut(secrets.Masked(url)) }

func namedSitemaps(policy *robotsPolicy, origin string) (files []storage.SitemapFile) {
	for _, named := range policy.robots.Sitemaps {
		file := storage.SitemapFile{URL: urls.NewBase(policy.file.URL).ResolveWeb(named), NamedBy: policy.file.URL}
		if !urls.IsWeb(strings.ToLower(named)) {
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

// load fills in a sitemap's record and returns what it lists, fetching and saving it
// unless the crawl has it already.
func (s *sitemapSearch) load(ctx context.Context, file *storage.SitemapFile) (codec.Sitemap, error) {
	crawl := &s.journal.Crawl
	if i := slices.IndexFunc(crawl.Sitemaps, func(kept storage.SitemapFile) bool { return kept.URL == file.URL }); i >= 0 {
		if *file = crawl.Sitemaps[i]; file.Sitemaps == 0 {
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
			file.URLs, file.Translated = file.URLs+1, file.Translated+min(len(entry.Translations), 1)
			s.found(entry.URL)
		}
	}
	var batch storage.Batch
	if len(entries) > 0 {
		batch.Blobs = []storage.Blob{entries.Blob()}
		file.Entries = batch.Blobs[0].Hash
	}
	crawl.Sitemaps = append(crawl.Sitemaps, *file)
	s.read(batch)
	return entries, nil
}

func (s *sitemapSearch) fetch(ctx context.Context, file *storage.SitemapFile) (entries codec.Sitemap, err error) {
	var reader *SitemapReader
	limit := s.client.options.MaxSitemapBytes
	get := func(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
		if s.seen[req.URL] {
			return &fetch.Response{Status: http.StatusOK}, nil // It redirects to one that has been read.
		}
		if failure := s.client.scope.admitStart(req.URL); failure != nil {
			return &fetch.Response{Failure: failure}, nil
		}
		req.Read = func(resp *fetch.Response, body io.Reader) error {
			reader, entries = NewSitemapReader(body, req.URL), nil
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
				if entries.Add(entry); over(int64(len(entries))/2, limit) {
					return fetch.TooLarge(limit)
				}
			}
			return nil
		}
		return s.client.get(ctx, req)
	}
	request := fetch.Request{URL: file.URL, Accept: "application/xml,text/xml,*/*;q=0.5", Cookies: s.client.cookies}
	final, status, failure, err := fetch.Follow(ctx, request, s.client.options.MaxRedirects, get)
	if err != nil {
		return nil, err
	}
	if file.Status = status; final != file.URL {
		file.FinalURL = final
	}
	if reader != nil {
		file.Size, file.Warnings = reader.body.N, append(file.Warnings, reader.warnings...)
	}
	if failure == nil {
		return entries, nil
	}
	file.Reason, file.Detail = failure.Reason, s.client.detail(failure)
	switch failure.Reason {
	case storage.ReasonServerError, storage.ReasonTimeout, storage.ReasonConnection, storage.ReasonMaxBytes, storage.ReasonBadResponse, storage.ReasonBadHeader,
		storage.ReasonThrottled, storage.ReasonChallenge, storage.ReasonHostGivenUp:
		s.journal.FallShort(storage.ReasonSitemapUnreadable)
	default: // Search engines get no more from it than we did.
	}
	return entries, nil
}
