package record

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/parse/skeleton"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Reading is [storage.Page.Reading]. Raise it whenever the same response would give a
// different record, so that the next crawl reads unchanged pages again. If it would give other words,
// say for which pages in [minReading].
const Reading = 4

// minReading returns [storage.Page.MinReading].
func minReading(doc *parse.Document) int {
	if doc.Reworded {
		return 3
	}
	return 0
}

func (v *Visitor) readPage(ctx context.Context, record *Record, resp *fetch.Response, body []byte, previous *storage.Page) {
	decoded, body := decode(resp, body)
	record.Page.SniffedType = sniffBinary(body)
	if resp.MayBeRendered && parse.HasMount(decoded.HTML) {
		fetch.DropValidators(record.Page.Header)
	}
	v.keepPage(ctx, record, resp.Header, decoded, body, previous)
}

// usualBlobs counts the HTML, text, layout, details, links and signature.
const usualBlobs = 6

// keepPage fills in an ok page's record from its HTML, and from the body that was served.
func (v *Visitor) keepPage(
	ctx context.Context, record *Record, header http.Header, decoded parse.Decoded, body []byte, previous *storage.Page,
) {
	endTurn := v.ParseBudget.takeTurn()
	defer endTurn()
	page := &record.Page
	doc := v.parse(page, header, decoded)
	defer doc.Release()
	sum := sha256.Sum256(body)
	page.Outcome, page.Reading = storage.OutcomeOK, Reading
	page.Size = int64(len(body))
	page.Charset = decoded.Charset
	page.ContentHash = hex.EncodeToString(sum[:16])
	record.HasPassword = v.SignedIn && hasPasswordField(decoded.HTML)
	v.summarize(page, doc)
	record.packer = v.Dictionaries.Packer()
	record.Blobs = slices.Grow(record.Blobs, usualBlobs)

	// The blobs of a whole page tell which inputs have changed. Any other is cut only after the analyzers have seen it.
	whole := v.isWhole(doc.Text)
	if whole {
		v.keepContent(record, doc)
	}
	if previous != nil { // Its HTML may have to come from the store.
		endTurn()
	}
	if v.KeepHTML && page.ReadAs == "" {
		v.keepHTML(ctx, record, body, sum, previous)
	}
	endTurn()
	v.analyze(ctx, record, doc, previous, func(a Analyzer) bool {
		return previous == nil || v.outdated(a, previous, page.Header) || !a.Inputs.unchanged(previous, page, whole)
	})
	if !whole {
		v.keepContent(record, doc)
	}
}

// Reread returns the record that a stored page would be given now, and its whole text. It runs no analyzer.
func (v *Visitor) Reread(page storage.Page, body []byte) (*Record, string) {
	_, parameters := fetch.ContentType(page.Header)
	doc := v.parse(&page, page.Header, parse.Decode(body, parameters))
	defer doc.Release()
	page.Reading = Reading
	page.Title, page.Description, page.H1, page.Canonical, page.Blobs.Text = "", "", "", "", ""
	record, text := &Record{Page: page}, doc.Text
	v.summarize(&record.Page, doc)
	v.keepContent(record, doc)
	return record, text
}

func (v *Visitor) parse(page *storage.Page, header http.Header, decoded parse.Decoded) *parse.Document {
	doc := parse.Read(parse.Input{
		URL: page.URL, Header: header, HTML: decoded.HTML, Charset: decoded.Charset,
		XHTML: page.ContentType == typeXHTML, AllMain: page.ReadAs != "", Agent: v.Agent, MaxLinks: v.MaxLinks, Transient: true,
	})
	doc.Details.CharsetDeclared = decoded.Declared
	v.dropIgnored(page.URL, doc)
	for i := range doc.Links {
		link := &doc.Links[i]
		link.Internal = urls.IsWeb(link.URL) && v.Internal(link.URL)
	}
	return doc
}

// keepContent cuts a document down to what the crawl keeps, and adds its layout, text, details and links to the record.
func (v *Visitor) keepContent(record *Record, doc *parse.Document) {
	page := &record.Page
	others := v.otherPages(page.URL, doc)
	var laidOut layout.Layout
	if v.Minimal {
		page.VisibleHash = excerpt.VisibleHash(page, doc.Text, doc.Links, &doc.Details)
		doc = reduceContent(doc)
	} else {
		marked := doc.Marked()
		laidOut = marked.Layout
		if page.ReadAs == "" {
			page.Skeleton = skeleton.Read(marked, doc.Details.Meta)
		}
	}
	if v.MaxText >= 0 && len(doc.Text) > v.MaxText {
		cutText(doc, v.MaxText)
		laidOut = laidOut.Cut(len(doc.Text))
	}
	if !v.Minimal {
		page.Blobs.Layout = record.add(record.packer.Layout(&laidOut))
	}
	if doc.Text != "" {
		text := record.packer.Blob(storage.BlobText, doc.TextBytes())
		text.Text = doc.Text
		page.Blobs.Text = record.add(text)
	}
	page.Blobs.Details = record.add(record.packer.Details(doc.Details))
	links, outline := record.packer.Links(doc.Links, others)
	page.Blobs.Links = record.add(links)
	record.Outline = outline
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

func sniffBinary(body []byte) string {
	if kind := http.DetectContentType(body); !strings.HasPrefix(kind, "text/") && kind != "application/octet-stream" {
		return kind
	}
	return ""
}

func cutText(doc *parse.Document, limit int) {
	doc.Text = strings.Clone(textutil.Truncate(doc.Text, limit)) // Or the batch would keep all of it alive.
	if main := doc.Details.Main; main != nil {
		doc.Details.Main = &storage.Span{Start: min(main.Start, len(doc.Text)), End: min(main.End, len(doc.Text))}
	}
	for i := range doc.Links {
		if link := &doc.Links[i]; link.Text.End > len(doc.Text) {
			link.Text = storage.Span{}
		}
	}
}

func (v *Visitor) summarize(page *storage.Page, doc *parse.Document) {
	details := &doc.Details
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
	page.WordCount = doc.WordCount
	page.MinReading = minReading(doc)
	page.SchemaTypes = doc.SchemaTypes
	page.LinksOmitted = doc.LinksOmitted
	page.Images, page.ImagesWithoutAlt = doc.Images, doc.ImagesWithoutAlt
	for _, relation := range details.Relations {
		if page.Canonical == "" && relation.Rel == "canonical" && !relation.Qualified && relation.Source != storage.SourceBody {
			page.Canonical = strings.Clone(relation.URL)
		}
	}
	page.Robots = DirectivesFor(v.Agent, details.Robots)
	SetIndexable(page)
}

// otherPages returns the other internal pages that a page names outside its links.
func (v *Visitor) otherPages(self string, doc *parse.Document) []string {
	named := slices.Clone(doc.Frames)
	for _, relation := range doc.Details.Relations {
		named = append(named, relation.URL)
	}
	named = slices.DeleteFunc(named, func(url string) bool { return url == "" || url == self || !v.Internal(url) })
	slices.Sort(named)
	return slices.Compact(named)
}

// SetIndexable records whether a page could be indexed at the time that it was fetched.
func SetIndexable(page *storage.Page) {
	expired := func(directive string) bool {
		date, ok := strings.CutPrefix(directive, "unavailable_after:")
		return ok && passed(strings.ToUpper(date), page.FetchedAt)
	}
	switch {
	case slices.Contains(page.Robots, "noindex"):
		page.NotIndexable = storage.ReasonNoindex
	case slices.ContainsFunc(page.Robots, expired):
		page.NotIndexable = storage.ReasonExpired
	case page.Canonical != "" && page.Canonical != page.URL:
		page.NotIndexable = storage.ReasonCanonicalized
	default:
		page.NotIndexable = ""
	}
	page.Indexable = page.NotIndexable == ""
}

// passed reports whether an RFC 822, RFC 850 or ISO 8601 date is before now. Google ignores an unreadable one.
func passed(date string, now time.Time) bool {
	if _, rest, hasWeekday := strings.Cut(date, ", "); hasWeekday {
		date = rest
	}
	for _, layout := range [...]string{
		time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", time.DateOnly, time.RFC822, time.RFC822Z,
		"2 Jan 2006 15:04:05 MST", "2 Jan 2006 15:04:05 -0700", "2-Jan-06 15:04:05 MST", "2-Jan-2006 15:04:05 MST",
	} {
		// In UTC, or a zone's name would mean what it does on this machine.
		if until, err := time.ParseInLocation(layout, date, time.UTC); err == nil {
			return until.Before(now)
		}
	}
	return false
}

// DirectivesFor returns [storage.Page.Robots] for a crawler's name in lower case.
func DirectivesFor(agent string, tags []storage.RobotsTag) []string {
	var directives []string
	for _, tag := range tags {
		if tag.Agent != "" && tag.Agent != "googlebot" && tag.Agent != agent {
			continue
		}
		for _, directive := range tag.Directives {
			if directive == "none" {
				directives = append(directives, "noindex", "nofollow")
			} else {
				directives = append(directives, directive)
			}
		}
	}
	slices.Sort(directives)
	return slices.Compact(directives)
}
