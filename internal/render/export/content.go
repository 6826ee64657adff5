package export

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Deltas are the pages of a crawl to write.
type Deltas struct {
	Crawl int64
	Pages iter.Seq2[inventory.PageDelta, error]
	// Compared is true if they are what differs from another crawl, so that each row must say how.
	Compared bool
}

// Scripts depend on these columns: add to the end, and change none.

type contentRow struct {
	URL       string `json:"url" width:"60"`
	Title     string `json:"title" width:"40"`
	Markdown  string `json:"markdown" width:"80"`
	Author    string `json:"author" width:"20"`
	Published string `json:"published" width:"22"`
	Modified  string `json:"modified" width:"22"`
	// TextHash is the same for exact copies of a page, whose links and so whose Markdown may differ.
	TextHash string `json:"text_hash" width:"35"`
	source
}

type passageRow struct {
	URL      string       `json:"url" width:"60"`
	ID       string       `json:"id" width:"18"`
	Anchor   string       `json:"anchor" width:"20"`
	Headings headingPath  `json:"headings" width:"40"`
	Markdown string       `json:"markdown" width:"80"`
	Text     string       `json:"text" width:"80"`
	Hash     storage.Hash `json:"hash" width:"25"`
	source
}

// source is what both tables say of a row's page.
type source struct {
	NotIndexable storage.Reason `json:"not_indexable" width:"20"`
	Cut          bool           `json:"cut"`
	Crawl        int64          `json:"crawl"`
}

type changedContentRow struct {
	Change inventory.Delta `json:"change"`
	contentRow
}

type changedPassageRow struct {
	Change inventory.Delta `json:"change"`
	passageRow
}

type headingPath []string

func (p headingPath) String() string { return strings.Join(p, " > ") }

// Content writes a row for each page.
func Content(w io.Writer, format Format, d Deltas) error {
	if !d.Compared {
		return write(w, format, "content", d.Pages, d.contentRow)
	}
	return write(w, format, "content", d.Pages, func(page *inventory.PageDelta) changedContentRow {
		return changedContentRow{page.Change, d.contentRow(page)}
	})
}

// Passages writes a row for each passage.
func Passages(w io.Writer, format Format, d Deltas) error {
	if !d.Compared {
		return write(w, format, "passages", d.passageRows, func(row *changedPassageRow) passageRow { return row.passageRow })
	}
	return write(w, format, "passages", d.passageRows, func(row *changedPassageRow) changedPassageRow { return *row })
}

func (d Deltas) contentRow(page *inventory.PageDelta) contentRow {
	content := &page.Content
	row := contentRow{
		URL: content.URL, Title: content.Title, Markdown: content.Markdown, Author: content.Author,
		Published: timestamp(content.Published), Modified: timestamp(content.Modified), source: d.source(page),
	}
	if page.Change != inventory.DeltaRemoved {
		sum := sha256.Sum256([]byte(content.Title + "\n" + content.Text))
		row.TextHash = hex.EncodeToString(sum[:16])
	}
	return row
}

func (d Deltas) passageRows(yield func(changedPassageRow, error) bool) {
	for page, err := range d.Pages {
		if err != nil {
			yield(changedPassageRow{}, err)
			return
		}
		for _, p := range page.Passages {
			row := passageRow{
				URL: page.Content.URL, ID: p.ID, Anchor: p.Anchor, Headings: append(headingPath{}, p.Headings...),
				Markdown: p.Markdown, Text: p.Text, Hash: p.Hash, source: d.source(&page),
			}
			if !yield(changedPassageRow{p.Change, row}, nil) {
				return
			}
		}
	}
}

func (d Deltas) source(page *inventory.PageDelta) source {
	return source{NotIndexable: page.NotIndexable, Cut: page.Content.Cut, Crawl: d.Crawl}
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339)
}
