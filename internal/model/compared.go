package model

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// HasUtility reports whether any URL is a utility URL. None is in a crawl that was stored before families were known.
func (s *Site) HasUtility() bool { return slices.ContainsFunc(s.Rows, (*Row).Utility) }

// WithoutUtility returns a model of the crawl for comparing it with another, which may be nil. It lacks the URLs that are
// utility URLs in either, as each crawl reads another sample of those. It has rows of its own, unless it lacks nothing.
func (s *Site) WithoutUtility(other *Site) *Site {
	if other == nil {
		other = &Site{}
	}
	ours, theirs := s.HasUtility(), other.HasUtility()
	if !ours && !theirs {
		return s
	}
	return s.without(func(row *Row) bool {
		counterpart := other.Row(row.URL)
		switch {
		case row.Outcome == storage.OutcomeRefused: // That is about the crawler, whatever it asked for.
			return false
		case row.Utility():
			return !differsFromUtility(counterpart, row)
		case counterpart.Utility():
			return !differsFromUtility(row, counterpart)
		}
		// What may lie behind utility pages alone is found or not by the luck of the sample.
		mayBeBehind := !row.Indexable && !row.Graph.InSitemap && (!ours || row.OK() && row.Graph.Depth == nil)
		return counterpart == nil && theirs && mayBeBehind
	})
}

// differsFromUtility reports whether one crawl has a page of the site where the other has a utility URL, as when a section
// turns noindex or into a login form.
func differsFromUtility(page, utility *Row) bool {
	switch {
	case !page.IsContent() || utility.Reason == storage.ReasonAction:
		return false
	case page.Indexable:
		return page.Graph.DuplicateGroup == 0 || utility.OK() && !utility.Indexable
	}
	return utility.OK() && utility.Title != page.Title
}

// without returns a model that lacks some URLs, and shares the records and blobs of the others.
func (s *Site) without(drop func(*Row) bool) *Site {
	return s.rewritten(func(row *Row) *storage.Page {
		if drop(row) {
			return nil
		}
		return row.Page
	})
}

// rewritten returns a model with the given record for each URL, or without the URL if that is nil. It can make no new ok page.
func (s *Site) rewritten(record func(*Row) *storage.Page) *Site {
	part := &Site{contents: s.contents, unrequested: s.unrequested, blobs: s.blobs, earlier: s.earlier}
	for _, row := range s.Rows {
		page := record(row)
		if page == nil {
			continue
		}
		kept := &Row{ID: len(part.Rows), PageID: -1, URL: row.URL, Page: page, Final: row.Final}
		part.Rows = append(part.Rows, kept)
		if kept.OK() {
			kept.PageID = len(part.Pages)
			part.Pages = append(part.Pages, kept)
			part.headers = append(part.headers, s.headers[row.PageID])
		}
	}
	part.byURL = newURLIndex(part.Rows)
	for _, row := range part.Rows {
		if row.Final != nil {
			row.Final = part.Row(row.Final.URL)
		}
	}
	return part
}
