package model

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// IsReadFile reports whether there is a row, and it is an ok page that a reader made of a file.
func (r *Row) IsReadFile() bool { return r.OK() && r.ReadAs != "" }

// IsHTML reports whether there is a row, and it is an ok page that was served as one.
func (r *Row) IsHTML() bool { return r.OK() && r.ReadAs == "" }

// HTMLPages returns a new slice of the ok pages that are not files.
func (s *Site) HTMLPages() []*Row { return Filter(s.Pages, (*Row).IsHTML) }

// AsFile returns the record that a read file would have without its reader. It keeps ReadAs, and what holds of any
// file: the links that lead to it, and what its header tells search engines.
func AsFile(page *storage.Page) *storage.Page {
	return &storage.Page{
		URL: page.URL, FinalURL: page.FinalURL, Status: page.Status, WithSession: page.WithSession, Lead: page.Lead,
		Outcome: storage.OutcomeNotHTML, Reason: storage.ReasonContentType, Detail: "not HTML but " + page.ReadAs,
		FetchedAt: page.FetchedAt, FirstByte: page.FirstByte, Elapsed: page.Elapsed, TLS: page.TLS,
		Size: page.Size, Transferred: page.Transferred, ContentType: page.ContentType, ReadAs: page.ReadAs,
		Robots: page.Robots, NotIndexable: page.NotIndexable,
		Graph: &storage.Graph{InSitemap: page.Graph.InSitemap, Family: page.Graph.Family, Inbound: page.Graph.Inbound},
	}
}

// ForComparing returns a model of the crawl without what differs from another, which may be nil, only by how the two were made.
func (s *Site) ForComparing(other *Site) *Site {
	part := s.WithoutUtility(other)
	if other == nil || !slices.ContainsFunc(part.Pages, (*Row).IsReadFile) {
		return part
	}
	hasRead := map[string]bool{}
	for _, page := range other.Pages {
		hasRead[page.ReadAs] = true
	}
	return part.rewritten(func(row *Row) *storage.Page {
		switch counterpart := other.Row(row.URL); {
		case !row.IsReadFile():
		case counterpart == nil && urls.IsAsset(row.URL) && !hasRead[row.ReadAs]: // Without a reader, it is not even requested.
			return nil
		case counterpart != nil && isReadOtherwise(row, counterpart):
			return AsFile(row.Page)
		}
		return row.Page
	})
}

// isReadOtherwise reports whether another crawl left a read file unread, or found other text in the same bytes.
func isReadOtherwise(file, other *Row) bool {
	if !other.IsReadFile() {
		return other.Outcome == storage.OutcomeNotHTML
	}
	return file.ContentHash == other.ContentHash &&
		(file.Title != other.Title || file.Blobs.Text != other.Blobs.Text || file.WordCount != other.WordCount)
}
