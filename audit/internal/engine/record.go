package engine

import "github.com/sitewalk-go/sitewalk/storage"

// Record is audit.Record.
type Record struct {
	URL string
	*storage.Page

	final, bestLinker *Record
	index, linkers    int
	abnormal          bool
}

// Index returns its place among [Pass.Records], from 0.
func (r *Record) Index() int { return r.index }

// Final returns the record at which the URL's redirects end: its own if it has none, and nil if they leave the site.
func (r *Record) Final() *Record { return r.final }

// OK reports whether there is a record, and it is an ok page.
func (r *Record) OK() bool { return r != nil && r.Outcome == storage.OutcomeOK }

// Fails reports whether there is a record, and it is broken or leads to a URL that is.
func (r *Record) Fails() bool { return r.endsIn(storage.OutcomeBroken) }

// Unread reports whether there is a record, and the crawl cannot say what it leads to.
func (r *Record) Unread() bool {
	return r.endsIn(storage.OutcomeSkipped) || r.endsIn(storage.OutcomeRefused) || r.endsIn(storage.OutcomeDisallowed)
}

func (r *Record) endsIn(outcome storage.Outcome) bool {
	return r != nil && r.final != nil && r.final.Outcome == outcome
}

// Abnormal reports whether the page has one fault that explains all others: an empty page's missing title is not a
// second fault. It is false until the page has been shown.
func (r *Record) Abnormal() bool { return r.abnormal }

// Judged reports whether there is a record, and it is a page that [Pass.EachIndexable] shows.
func (r *Record) Judged() bool { return r.OK() && r.Indexable && !r.abnormal }

// Linkers counts the other pages that link to this very URL, once every page has been shown.
func (r *Record) Linkers() int { return r.linkers }

// BestLinker returns the one of them with the highest link score, or nil.
func (r *Record) BestLinker() *Record { return r.bestLinker }
