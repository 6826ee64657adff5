package record

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"path"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A file that a reader reads is set as HTML and parsed like a page. That HTML is not stored, and nor is the file.

// Reader finds the title and the plain text of a file. Any error but an [Unreadable] ends the crawl.
type Reader struct {
	Version int
	Read    func(ctx context.Context, url string, body []byte) (title, text string, err error)
}

// Unreadable says why one file has no text.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

// Readers are by media type.
type Readers map[string]Reader

// ReaderPrefix and a media type are a reader's name in [storage.Crawl.Analyzers].
const ReaderPrefix = "sitewalk/reader "

// IsHTML reports whether a media type is that of a page.
func IsHTML(kind string) bool { return kind == typeHTML || kind == typeXHTML }

// saysNothing reports whether a declared type leaves open what a file is.
func saysNothing(kind string) bool {
	switch kind {
	case "", "application/octet-stream", "binary/octet-stream", "application/download", "application/x-download",
		"application/force-download", "application/zip", "application/x-zip-compressed":
		return true
	}
	return false
}

func sniff(head []byte) string {
	kind, _, _ := strings.Cut(http.DetectContentType(bytes.TrimPrefix(head, []byte(textutil.BOM))), ";")
	return kind
}

// forCrawlers matches the names of robots.txt and of sitemaps.
var forCrawlers = regexp.MustCompile(`(?i)^robots\.txt$|sitemap.*\.(?:xml|txt|gz)$`)

// choose returns the type of the reader that is to have a file, or "". head is its first bytes, if its type [saysNothing].
func (r Readers) choose(url string, header http.Header, head []byte) string {
	if len(r) == 0 || forCrawlers.MatchString(path.Base(urls.Path(url))) {
		return ""
	}
	declared, _ := fetch.ContentType(header)
	kinds := []string{declared}
	if len(head) > 0 {
		kinds = []string{namedType(url, header, head), sniff(head), declared}
	}
	for _, kind := range kinds {
		if r[kind].Read != nil {
			return kind
		}
	}
	return ""
}

// readsAsBefore reports whether a page of the previous crawl is HTML, or a file whose reader is still the same.
func (v *Visitor) readsAsBefore(page *storage.Page) bool {
	if page.ReadAs == "" {
		return true
	}
	reader, found := v.Readers[page.ReadAs]
	return found && reader.Version == v.PreviousVersions[ReaderPrefix+page.ReadAs]
}

// readFile makes a page of a file, or records why not. The reader runs outside the budget, since it may be slow.
func (v *Visitor) readFile(ctx context.Context, record *Record, resp *fetch.Response, file *body, previous *storage.Page) error {
	page := &record.Page
	given, charset := forReader(file, resp.Header)
	title, text, err := v.Readers[file.readAs].Read(ctx, page.URL, given)
	if err == nil && v.MaxBytes >= 0 && int64(len(title)+len(text)) > v.MaxBytes {
		err = Unreadable(fmt.Sprintf("its text is larger than the limit of %d bytes", v.MaxBytes))
	}
	if why, ok := errors.AsType[Unreadable](err); ok {
		Fail(page, unread(file.readAs, resp.Secrets.Masked(string(why))))
		return ctx.Err() // A reader that was interrupted has not failed.
	}
	if err != nil {
		return err
	}
	page.ReadAs = file.readAs
	decoded := parse.Decoded{HTML: setAsHTML(resp.Secrets.Masked(title), resp.Secrets.Masked(text)), Charset: charset}
	masked, _ := resp.Secrets.Mask(file.Bytes())
	return v.withinBudget(ctx, int64(len(decoded.HTML)), func() { v.keepPage(ctx, record, resp.Header, decoded, masked, previous) })
}

// storedFile rebuilds a file of the previous crawl from its text, so that no analyzer has it downloaded and read again.
// It returns nil if that was not kept whole.
func (v *Visitor) storedFile(ctx context.Context, page *storage.Page) *parse.Document {
	blobs, err := v.Previous.Blobs(ctx, page.Blobs.Text, page.Blobs.Layout)
	text, textErr := storeio.Read(blobs, page.Blobs.Text, storeio.Bytes)
	laidOut, layoutErr := storeio.Read(blobs, page.Blobs.Layout, func(content []byte) (layout.Layout, error) {
		return codec.ReadLayout(content, len(text))
	})
	if cmp.Or(err, textErr, layoutErr) != nil || !v.isWhole(string(text)) {
		return nil
	}
	var paragraphs strings.Builder
	for _, block := range laidOut.Blocks {
		paragraphs.Write(text[block.Text.Start:block.Text.End])
		paragraphs.WriteString("\n\n")
	}
	return v.parse(page, page.Header, parse.Decoded{HTML: setAsHTML(page.Title, paragraphs.String()), Charset: page.Charset})
}

// unread is the failure of a file that was served, and so is no fault of its site's.
func unread(kind, why string) *fetch.Failure {
	return fetch.Failf(storage.ReasonReaderFailed, "not HTML but %s, and %s", kind, why)
}

// forReader returns a copy of a file, and the charset from which it was converted if it is text. XML names its own.
func forReader(file *body, header http.Header) (given []byte, charset string) {
	given = bytes.Clone(file.Bytes())
	if !strings.HasPrefix(file.readAs, "text/") || file.readAs == "text/xml" {
		return given, ""
	}
	_, parameters := fetch.ContentType(header)
	return parse.DecodeText(given, parameters)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\f", "\n\n")

// setAsHTML returns a page that shows a plain text with its paragraphs and lines.
func setAsHTML(title, text string) []byte {
	var page bytes.Buffer
	page.WriteString("<!doctype html>")
	if title != "" {
		page.WriteString("<title>" + html.EscapeString(textutil.Storable(title)) + "</title>")
	}
	page.WriteString("<main>")
	separator := "<p>"
	for line := range strings.Lines(lineEnds.Replace(textutil.Storable(text))) {
		if strings.TrimSpace(line) == "" {
			separator = "<p>"
			continue
		}
		page.WriteString(separator)
		page.WriteString(html.EscapeString(line))
		separator = "<br>"
	}
	page.WriteString("</main>")
	return page.Bytes()
}
