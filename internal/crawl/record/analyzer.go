package record

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Signature names the analyzer whose result is the page's signature blob. Any other's is JSON for [storage.Page.Extracted].
const Signature = "sitewalk/signature"

// Analyzer is work on one page alone, done in the worker that read it. Its result lasts from crawl to crawl
// until its version or its inputs change.
type Analyzer struct {
	Name    string
	Version int
	Inputs  Inputs
	// Run returns nil if it has no result.
	Run func(context.Context, storage.Page, *parse.Document) ([]byte, error)
	// Brief is for the signature. It returns what may stand for it while the whole text is stored, or nil.
	Brief func(signature []byte) []byte
}

// Inputs is what a result depends on, besides the URL. With none set it may depend on anything, so only a 304 keeps it.
type Inputs struct{ HTML, Header, Text, Links, Details bool }

// analyze gives a record the analyzers' results, running those that stale says have none to keep in the previous record.
func (v *Visitor) analyze(ctx context.Context, record *Record, doc *parse.Document, previous *storage.Page, stale func(Analyzer) bool) {
	// A text that is cut is stored only later, and a reused one may have been cut by another limit.
	whole := record.Page.Blobs.Text != "" && !record.Page.NotModified
	page := record.Page
	page.Blobs = storage.PageBlobs{}
	for _, analyzer := range v.Analyzers {
		if !stale(analyzer) && !record.lacksTextFor(analyzer, previous) {
			record.carryOver(analyzer.Name, previous)
			continue
		}
		if analyzer.Name == Delivery {
			record.Content = newContent(record.Page, doc)
			continue
		}
		result := storage.Extracted{Name: analyzer.Name}
		switch value, err := analyzer.Run(ctx, page, doc); {
		case err != nil:
			result.Error = textutil.Storable(cmp.Or(err.Error(), "failed"))
		case value == nil:
			continue
		case analyzer.Name == Signature:
			record.Page.Blobs.Signature = record.add(analyzer.signatureBlob(value, whole))
			continue
		default:
			result.Value = []byte(textutil.Storable(string(value)))
		}
		record.Page.Extracted = append(record.Page.Extracted, result)
	}
}

func (a Analyzer) signatureBlob(signature []byte, wholeText bool) storage.Blob {
	if wholeText && a.Brief != nil {
		if brief := a.Brief(signature); brief != nil {
			return codec.Brief(signature, brief)
		}
	}
	return codec.Blob(storage.BlobSignature, signature)
}

// lacksTextFor reports whether an analyzer's previous result is a brief signature of a text that the record does not have.
func (r *Record) lacksTextFor(analyzer Analyzer, previous *storage.Page) bool {
	return analyzer.Name == Signature && codec.IsBrief(previous.Blobs.Signature) && r.Page.Blobs.Text != previous.Blobs.Text
}

func (r *Record) carryOver(name string, previous *storage.Page) {
	if name == Signature {
		r.Page.Blobs.Signature = r.add(storage.Blob{Kind: storage.BlobSignature, Hash: previous.Blobs.Signature})
	} else if i := slices.IndexFunc(previous.Extracted, func(e storage.Extracted) bool { return e.Name == name }); i >= 0 {
		r.Page.Extracted = append(r.Page.Extracted, previous.Extracted[i])
	}
}

// outdated reports whether an analyzer has to run whatever the body is: the previous crawl did not run this version
// of it or store its result, or it failed, or it reads a header that has changed.
func (v *Visitor) outdated(analyzer Analyzer, previous *storage.Page, header http.Header) bool {
	version, ran := v.PreviousVersions[analyzer.Name]
	failed := func(e storage.Extracted) bool { return e.Name == analyzer.Name && e.Error != "" }
	return !ran || analyzer.Name == Delivery || version != analyzer.Version || slices.ContainsFunc(previous.Extracted, failed) ||
		analyzer.Inputs.Header && !sameButForDate(previous.Header, header)
}

func sameButForDate(a, b http.Header) bool {
	a = maps.Clone(a)
	b = maps.Clone(b)
	a.Del("Date")
	b.Del("Date")
	return maps.EqualFunc(a, b, slices.Equal)
}

// unchanged reports whether two records of a page show that these parts of it are the same. Their blobs show that only if
// they are whole.
func (in Inputs) unchanged(before, now *storage.Page, whole bool) bool {
	headerDiffers := func(name string) bool { return !slices.Equal(before.Header[name], now.Header[name]) }
	switch {
	case in == Inputs{}:
		return false
	case now.ReadAs != "": // A reader may find other text in the same bytes.
	case before.ContentHash == now.ContentHash && before.Charset == now.Charset && !slices.ContainsFunc(parsedHeaders, headerDiffers):
		return true
	}
	return !in.HTML &&
		(!in.Text || whole && before.Blobs.Text == now.Blobs.Text && before.WordCount == now.WordCount) &&
		(!in.Links || whole && before.Blobs.Links == now.Blobs.Links) &&
		(!in.Details || whole && before.Blobs.Details == now.Blobs.Details && before.Language == now.Language)
}

// isWhole reports whether a page with this text is stored uncut, and so its links and details too.
func (v *Visitor) isWhole(text string) bool {
	return !v.Minimal && (v.MaxText < 0 || !storeio.TextLimit(v.MaxText).Cuts(text))
}

// storedDocument rebuilds a page of the previous crawl for some analyzers. It returns nil if what they need was not kept.
func (v *Visitor) storedDocument(ctx context.Context, page *storage.Page, needs func(Analyzer) bool) *parse.Document {
	// A blob that cannot be read costs a request, not the crawl.
	if page.ReadAs != "" {
		return v.storedFile(ctx, page)
	}
	if page.Blobs.HTML != "" {
		body, err := storeio.Fetch(ctx, *v.Previous, page.Blobs.HTML, storeio.Bytes)
		if err != nil {
			return nil
		}
		_, parameters := fetch.ContentType(page.Header)
		return v.parse(page, page.Header, parse.Decode(body, parameters))
	}
	if slices.ContainsFunc(v.Analyzers, func(a Analyzer) bool { return needs(a) && (a.Inputs.HTML || a.Inputs == Inputs{}) }) {
		return nil
	}
	blobs, err := v.Previous.Blobs(ctx, page.Blobs.Text, page.Blobs.Links, page.Blobs.Details)
	text, textErr := storeio.Read(blobs, page.Blobs.Text, storeio.Bytes)
	links, linksErr := storeio.Read(blobs, page.Blobs.Links, codec.ReadLinks)
	details, detailsErr := storeio.Read(blobs, page.Blobs.Details, codec.ReadDetails)
	doc := &parse.Document{Text: string(text), Links: links, Details: details}
	if cmp.Or(err, textErr, linksErr, detailsErr) != nil || !v.isWhole(doc.Text) {
		return nil
	}
	return doc
}
