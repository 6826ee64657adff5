// Package sitemapfile finds the entries of a sitemap, a sitemap index, a feed or a list of URLs. It reads on past any fault.
package sitemapfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/mail"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxProlog is how far into a sitemap its first tag is looked for.
const maxProlog = 64 << 10

// NotSitemap is the error for a file of another kind.
func NotSitemap(why string) error {
	return fetch.Failf(storage.ReasonNotSitemap, "not a sitemap: %s", why)
}

// Entry is an entry as it is written. Its Location is empty if it has none.
type Entry struct {
	Location, Date string
	IsSitemap      bool
	Translations   []storage.Translation
}

// Read yields a file's entries until yield returns false, and tells warn of each fault that it tolerates. It reports
// whether it took the file for a list of URLs, having found no XML.
func Read(file io.Reader, warn func(string), yield func(Entry) bool) (isList bool, err error) {
	raw := bufio.NewReader(file)
	mark, err := raw.Peek(len(textutil.BOM))
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	isUTF8 := string(mark) == textutil.BOM
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), maxProlog)
	head, _ := text.Peek(maxProlog) // An error comes again when reading gets that far.
	start, encoding := prolog(head)
	switch {
	case start < 0 && !bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")):
		return true, readLines(text, warn, yield)
	case start > 0:
		warn("white space or other text comes before the XML")
		_, _ = text.Discard(start) // These bytes are buffered.
	}
	if isUTF8 {
		encoding = ""
	}
	return false, readXML(decode(text, encoding, warn), warn, yield)
}

// documentStart matches an XML declaration and its encoding, or a sitemap's or page's root element.
var documentStart = regexp.MustCompile(`(?i)<\?xml\s(?:[^>]*encoding\s*=\s*["']([^"']*))?[^>]*>|<!--|` +
	`<(?:\w+:)?(?:urlset|sitemapindex|rss|rdf|feed|html)\b`)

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

func decode(text io.Reader, label string, warn func(string)) io.Reader {
	declared, err := htmlindex.Get(label)
	if err != nil || declared == unicode.UTF8 {
		return text
	}
	warn(notUTF8)
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return text // It has been converted, or its declaration could not have been read.
	}
	return declared.NewDecoder().Reader(text)
}

func readLines(text io.Reader, warn func(string), yield func(Entry) bool) error {
	lines := bufio.NewScanner(text)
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
			warn(notUTF8)
		}
		switch {
		case line == "":
		case !urls.IsWeb(strings.ToLower(line)):
			warn("a line is not a URL")
		case !yield(Entry{Location: line}):
			return nil
		}
	}
	return lines.Err()
}

// ParseDate reads the W3C's forms, their common misspellings and RSS's.
func ParseDate(date string) time.Time {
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
	parsed = parsed.UTC()
	if parsed.Year() < 1 || parsed.Year() > 9999 {
		return time.Time{} // It could not be stored.
	}
	return parsed
}
