package sitewalk

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"net/http"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/journal"
	"github.com/sitewalk-go/sitewalk/internal/pack"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxSitemapBytes is the sitemap protocol's limit.
	maxSitemapBytes = 50 << 20
	maxGzipLayers   = 3
	// maxProlog is how far into a sitemap its first tag is looked for.
	maxProlog = 4096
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

func notSitemap(format string, args ...any) error {
	return fetch.Failf(storage.ReasonNotSitemap, "not a sitemap: "+format, args...)
}

var xmlDeclaration = regexp.MustCompile(`^<\?xml\s(?:[^>]*encoding\s*=\s*["']([^"']*))?[^>]*>`)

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
	text := bufio.NewReaderSize(transform.NewReader(&s.body, unicode.BOMOverride(transform.Nop)), maxProlog)
	head, _ := text.Peek(maxProlog) // An error comes again when reading gets that far.
	content := bytes.TrimLeft(head, " \t\r\n")
	if !bytes.HasPrefix(content, []byte("<")) {
		return s.readLines(text, yield)
	}

	// encoding/xml rejects a declaration of another version or encoding, so it gets none.
	encoding := unicode.UTF8
	if declaration := xmlDeclaration.FindSubmatch(content); declaration != nil {
		if len(content) < len(head) {
			s.warn("white space comes before the XML declaration")
		}
		if declared, err := htmlindex.Get(string(declaration[1])); err == nil && declared != unicode.UTF8 {
			s.warn("the encoding is not UTF-8")
			if !bytes.HasPrefix(bytes.ToLower(declaration[1]), []byte("utf-16")) { // That has been converted.
				encoding = declared
			}
		}
		_, _ = text.Discard(len(head) - len(content) + len(declaration[0])) // These bytes are buffered.
	}
	controls := runes.Remove(runes.Predicate(func(r rune) bool {
		forbidden := r < ' ' && r != '\t' && r != '\n' && r != '\r'
		if forbidden {
			s.warn("it has control characters, which XML forbids")
		}
		return forbidden
	}))
	return s.readXML(transform.NewReader(text, transform.Chain(encoding.NewDecoder(), controls)), yield)
}

func (s *SitemapReader) readLines(text io.Reader, yield func(storage.SitemapEntry) bool) error {
	lines, found := bufio.NewScanner(text), false
	for lines.Scan() {
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			if line = strings.TrimSpace(line); line == "" {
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
	}
	if err := lines.Err(); !found && (err == nil || errors.Is(err, bufio.ErrTooLong)) {
		s.warnings = nil
		return notSitemap("it has neither XML nor URLs")
	}
	return lines.Err()
}

// sitemapItems maps each format's root element to the element of its entries.
var sitemapItems = map[string]string{"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "rdf": "item", "feed": "entry"}

func (s *SitemapReader) readXML(text io.Reader, yield func(storage.SitemapEntry) bool) error {
	decoder := xml.NewDecoder(text)
	decoder.Strict, decoder.Entity = false, xml.HTMLEntity // A bare "&" is the commonest fault.
	item := ""
	for {
		token, err := decoder.Token()
		if _, syntax := errors.AsType[*xml.SyntaxError](err); item == "" && (syntax || errors.Is(err, io.EOF)) {
			return notSitemap("it is not XML")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		if name := strings.ToLower(start.Name.Local); ok && item == "" {
			if item = sitemapItems[name]; item == "" {
				return notSitemap("it starts with <%s>", name)
			}
		} else if ok && name == item {
			location, date, err := readSitemapItem(decoder, start.Name.Space)
			if err != nil {
				return err
			}
			entry, ok := s.entry(location, date)
			if entry.IsSitemap = item == "sitemap"; ok && !yield(entry) {
				return nil
			}
		}
	}
}

// readSitemapItem reads to the end of an entry. Only children in the entry's own
// namespace count, which leaves out image:loc and the like.
func readSitemapItem(decoder *xml.Decoder, namespace string) (location, date string, err error) {
	var child xml.StartElement
	var text []byte
	permalink := ""
	for depth := 0; depth >= 0; {
		token, err := decoder.Token()
		if err != nil {
			return "", "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth == 1 {
				child, text = token, text[:0]
			}
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if depth--; depth != 0 || child.Name.Space != namespace {
				continue
			}
			value := string(bytes.TrimSpace(text))
			switch strings.ToLower(child.Name.Local) {
			case "loc", "link":
				if rel := xmlAttribute(child, "rel"); rel == "" || rel == "alternate" {
					location = cmp.Or(location, xmlAttribute(child, "href"), value)
				}
			case "guid":
				if xmlAttribute(child, "isPermaLink") != "false" && urls.IsWeb(value) {
					permalink = value
				}
			case "lastmod", "updated", "modified", "pubdate":
				date = value
			}
		}
	}
	return cmp.Or(location, permalink), date, nil
}

func xmlAttribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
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

// search reads the sitemaps that an origin's robots.txt names, or else its
// /sitemap.xml, and those that they name.
func (s *sitemapSearch) search(ctx context.Context, origin string) error {
	s.searched[origin] = true
	policy, err := s.client.robots.policy(ctx, origin)
	if err != nil {
		return err
	}
	for queue, host := namedSitemaps(policy, origin), urls.BareHost(origin); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if file.Origin = origin; s.seen[file.URL] {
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
		for _, entry := range entries {
			if entry.IsSitemap {
				queue = append(queue, storage.SitemapFile{URL: entry.URL, NamedBy: file.URL})
			}
		}
	}
	return nil
}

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
func (s *sitemapSearch) load(ctx context.Context, file *storage.SitemapFile) ([]storage.SitemapEntry, error) {
	crawl := &s.journal.Crawl
	if i := slices.IndexFunc(crawl.Sitemaps, func(kept storage.SitemapFile) bool { return kept.URL == file.URL }); i >= 0 {
		if *file = crawl.Sitemaps[i]; file.Sitemaps == 0 {
			return nil, nil // Its pages were queued with it.
		}
		return stored.Fetch(ctx, s.journal.Contents(), file.Entries, pack.ReadSitemap)
	}
	entries, err := s.fetch(ctx, file)
	if err != nil {
		return nil, err
	}
	var packed pack.Sitemap
	for _, entry := range entries {
		if packed.Add(entry); entry.IsSitemap {
			file.Sitemaps++
		} else {
			file.URLs++
			s.found(entry.URL)
		}
	}
	var batch storage.Batch
	if len(entries) > 0 {
		batch.Blobs = []storage.Blob{packed.Blob()}
		file.Entries = batch.Blobs[0].Hash
	}
	crawl.Sitemaps = append(crawl.Sitemaps, *file)
	s.read(batch)
	return entries, nil
}

func (s *sitemapSearch) fetch(ctx context.Context, file *storage.SitemapFile) (entries []storage.SitemapEntry, err error) {
	var reader *SitemapReader
	get := func(ctx context.Context, req fetch.Request) (*fetch.Response, error) {
		if s.seen[req.URL] {
			return &fetch.Response{Status: http.StatusOK}, nil // It redirects to one that has been read.
		}
		if failure := s.client.scope.admitStart(req.URL); failure != nil {
			return &fetch.Response{Failure: failure}, nil
		}
		req.Read = func(_ *fetch.Response, body io.Reader) error {
			reader, entries = NewSitemapReader(body, req.URL), nil
			reader.MaxBytes = s.client.options.MaxSitemapBytes
			return reader.read(func(entry storage.SitemapEntry) bool {
				entries = append(entries, entry)
				return true
			})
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
	case storage.ReasonServerError, storage.ReasonTimeout, storage.ReasonConnection, storage.ReasonMaxBytes, storage.ReasonBadResponse,
		storage.ReasonThrottled, storage.ReasonChallenge, storage.ReasonHostGivenUp:
		s.journal.FallShort(storage.ReasonSitemapUnreadable)
	default: // Search engines get no more from it than we did.
	}
	return entries, nil
}
