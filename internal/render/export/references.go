package export

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/lookup/checked"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Scripts depend on these columns: add to the end, and change none.

// referenceRow has null for what no answer has said.
type referenceRow struct {
	URL          string          `json:"url" width:"60"`
	Roles        []storage.Role  `json:"roles" width:"16"`
	Verdict      storage.Verdict `json:"verdict"`
	Status       *int            `json:"status"`
	Reason       storage.Reason  `json:"reason" width:"20"`
	Detail       string          `json:"detail" width:"40"`
	FinalURL     string          `json:"final_url" width:"40"`
	ContentType  string          `json:"content_type" width:"20"`
	Size         *int64          `json:"size"`
	FailingSince string          `json:"failing_since" width:"22"`
	CheckedAt    string          `json:"checked_at" width:"22"`
	Texts        textList        `json:"texts" width:"40"`
	PageCount    int             `json:"page_count"`
	Pages        pageList        `json:"pages" width:"60"`
}

type textList []string

func (l textList) String() string { return strings.Join(l, " | ") }

// pageList is whole in JSON. In a table it has the URLs that fit a spreadsheet's cell, as a logo may be on every page.
type pageList []string

func (l pageList) String() string {
	length := 0
	for i, url := range l {
		length += len(url) + len(" ")
		if length > maxCellLength-len(cutMark) {
			return strings.Join(l[:i], " ") + cutMark
		}
	}
	return strings.Join(l, " ")
}

// References writes a row for each URL of a check that a part of a site uses, whether or not the check has run.
func References(ctx context.Context, w io.Writer, format Format, part Part, check storage.Check) error {
	used := func(yield func(archive.Reference, error) bool) {
		for reference, err := range part.Crawl.References(ctx, check) {
			reference.Pages = slices.DeleteFunc(reference.Pages, func(url string) bool { return !part.Has(url) })
			if (err != nil || len(reference.Pages) > 0) && !yield(reference, err) {
				return
			}
		}
	}
	return write(w, format, string(check), used, newReferenceRow)
}

func newReferenceRow(reference *archive.Reference) referenceRow {
	row := referenceRow{
		URL: reference.URL, Roles: reference.Roles, Verdict: checked.VerdictOf(*reference),
		Texts: list(reference.Texts), PageCount: len(reference.Pages), Pages: reference.Pages,
	}
	if result := reference.Result; result != nil {
		row.Reason, row.Detail = result.Reason, result.Detail
		row.Status, row.Size = unlessZero(result.Status), unlessZero(result.Size)
		row.FinalURL, row.ContentType = result.FinalURL, result.ContentType
		row.FailingSince, row.CheckedAt = timestamp(result.FailingSince), timestamp(result.CheckedAt)
	}
	return row
}

func unlessZero[T int | int64](n T) *T {
	if n == 0 {
		return nil
	}
	return &n
}
