package record

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/visible"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// reading is [storage.Page.Reading]. Raise it whenever the same response would give a
// different record, so that the next crawl reads unchanged pages again.
const reading = 2

// readPage fills in the record of an HTML page.
func (v *Visitor) readPage(ctx context.Context, record *Record, resp *fetch.Response, body []byte) {
	page := &record.Page
	decoded, body := decode(resp, body)
	read := parse.Read(parse.Input{
		URL: page.URL, Header: resp.Header, HTML: decoded.HTML, Charset: decoded.Charset,
		XHTML: page.ContentType == typeXHTML, Agent: v.Agent, MaxLinks: v.MaxLinks,
	})
	read.Details.CharsetDeclared = decoded.Declared
	for i := range read.Links {
		link := &read.Links[i]
		link.Internal = urls.IsWeb(link.URL) && v.Internal(link.URL)
	}
	sum := sha256.Sum256(body)
	page.Outcome, page.Size, page.Charset, page.ContentHash = storage.OutcomeOK, int64(len(body)), decoded.Charset, hex.EncodeToString(sum[:16])
	page.Reading, page.SniffedType = reading, sniffBinary(body)
	v.summarize(page, &read)
	page.Extracted = v.Extract(ctx, &Content{Page: *page, HTML: decoded.HTML, Text: read.Text, Links: read.Links, Details: read.Details})

	keep := func(hash *storage.Hash, blob storage.Blob) {
		*hash, record.Blobs = blob.Hash, append(record.Blobs, blob)
	}
	references := v.references(page.URL, &read)
	if v.Minimal {
		page.VisibleHash = visible.Hash(page, read.Text, read.Links, &read.Details)
		read = reduceContent(read)
	} else if signature := v.Sign(read.Text); signature != nil {
		keep(&page.Blobs.Signature, codec.Blob(storage.BlobSignature, signature))
	}
	if v.KeepHTML {
		keep(&page.Blobs.HTML, codec.SummedBlob(storage.BlobHTML, body, sum))
	}
	if v.MaxText >= 0 && len(read.Text) > v.MaxText {
		read.Text = strings.Clone(textutil.Truncate(read.Text, v.MaxText)) // Or the batch would keep all of it alive.
	}
	if read.Text != "" {
		text := codec.Blob(storage.BlobText, []byte(read.Text))
		text.Text = read.Text
		keep(&page.Blobs.Text, text)
	}
	clipSpans(&read)
	keep(&page.Blobs.Details, codec.Details(read.Details))
	var links storage.Blob
	links, record.Outline = codec.Links(read.Links, references)
	keep(&page.Blobs.Links, links)
}

// decode returns a page in UTF-8 and its body to store, both without credentials.
func decode(resp *fetch.Response, body []byte) (parse.Decoded, []byte) {
	body, _ = resp.Secrets.Mask(body)
	_, parameters := fetch.ContentType(resp.Header)
	decoded := parse.Decode(body, parameters)
	if !strings.HasPrefix(decoded.Charset, "utf-16") {
		return decoded, body
	}
	if masked, found := resp.Secrets.Mask(decoded.HTML); found { // Its bytes hid them.
		body = append([]byte(textutil.BOM), masked...)
		decoded = parse.Decode(body, "")
	}
	return decoded, body
}

// sniffBinary returns the binary format that a body starts like, or "".
func sniffBinary(body []byte) string {
	if kind := http.DetectContentType(body); !strings.HasPrefix(kind, "text/") && kind != "application/octet-stream" {
		return kind
	}
	return ""
}

// clipSpans keeps spans from pointing past the text that is kept.
func clipSpans(read *parse.Page) {
	if main := read.Details.Main; main != nil {
		read.Details.Main = &storage.Span{Start: min(main.Start, len(read.Text)), End: min(main.End, len(read.Text))}
	}
	for i := range read.Links {
		if link := &read.Links[i]; link.Text.End > len(read.Text) {
			link.Text = storage.Span{}
		}
	}
}

// summarize sets the page's fields from what was read.
func (v *Visitor) summarize(page *storage.Page, read *parse.Page) {
	details := &read.Details
	if len(details.Titles) > 0 {
		page.Title = details.Titles[0]
	}
	if len(details.Descriptions) > 0 {
		page.Description = details.Descriptions[0]
	}
	if i := slices.IndexFunc(details.Headings, func(h storage.Heading) bool { return h.Level == 1 }); i >= 0 {
		page.H1 = strings.Clone(details.Headings[i].Text) // Or the record would keep the whole text alive.
	}
	page.Language = cmp.Or(details.Lang, page.Header.Get("Content-Language"))
	page.WordCount, page.SchemaTypes, page.LinksOmitted = read.WordCount, read.SchemaTypes, read.LinksOmitted
	page.Images, page.ImagesWithoutAlt = read.Images, read.ImagesWithoutAlt
	for _, relation := range details.Relations {
		if page.Canonical == "" && relation.Rel == "canonical" && !relation.Qualified && relation.Source != storage.SourceBody {
			page.Canonical = relation.URL
		}
	}
	page.Robots = directivesFor(v.Agent, details.Robots)
	judgeIndexable(page)
}

// references returns the other internal pages that a page names outside its links.
func (v *Visitor) references(self string, read *parse.Page) []string {
	named := read.Frames
	for _, relation := range read.Details.Relations {
		named = append(named, relation.URL)
	}
	named = slices.DeleteFunc(named, func(url string) bool { return url == "" || url == self || !v.Internal(url) })
	slices.Sort(named)
	return slices.Compact(named)
}
