package engine

import (
	"cmp"
	"math/bits"
	"net/http"
	"sync"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/sitemaps"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Record is audit.Record.
type Record struct {
	URL string
	*storage.Page

	Index, Linkers int     `json:"-"`
	BestLinker     *Record `json:"-"`
	Abnormal       bool    `json:"-"`

	final *Record
}

// Final returns the record at which the URL's redirects end: its own if it has none, and nil if they leave the site.
func (r *Record) Final() *Record { return r.final }

// OK reports whether there is a record, and it is an ok page.
func (r *Record) OK() bool { return r != nil && r.Outcome == storage.OutcomeOK }

// Fails reports whether there is a record, and it is broken or leads to a URL that is.
func (r *Record) Fails() bool { return r.endsIn(storage.OutcomeBroken) }

// Locked reports whether there is a record, and it asks for a login or leads to a URL that does. Such a one [Record.Fails] too.
func (r *Record) Locked() bool { return r.Fails() && r.final.NeedsLogin() }

// Unread reports whether there is a record, and the crawl cannot say what it leads to.
func (r *Record) Unread() bool {
	return r.endsIn(storage.OutcomeSkipped) || r.endsIn(storage.OutcomeRefused) || r.endsIn(storage.OutcomeDisallowed)
}

func (r *Record) endsIn(outcome storage.Outcome) bool {
	return r != nil && r.final != nil && r.final.Outcome == outcome
}

// Utility reports whether there is a record, and it belongs to a [storage.Family].
func (r *Record) Utility() bool { return r != nil && r.Graph.Family != "" }

// PassedOver reports whether there is a record, and it is a utility URL or an action that the crawl chose not to read, or
// leads to one.
func PassedOver(r *Record) bool {
	if !r.Unread() {
		return false
	}
	return r.final.Utility() || r.final.Reason == storage.ReasonFamily || r.final.Reason == storage.ReasonAction
}

// Judged reports whether there is a record, and it is a page that [Pass.EachIndexable] shows.
func (r *Record) Judged() bool { return r.OK() && r.Indexable && !r.Abnormal && !r.Utility() }

// Page is audit.Page.
type Page struct {
	*Record
	Header  http.Header
	Details storage.Details
	Text    string
	Links   []Link
}

// Link is audit.Link.
type Link struct {
	storage.Link
	Target *Record
}

// unpacked is a page, and what else was worked out ahead of its turn.
type unpacked struct {
	Page
	abnormal bool
}

// spareLinks has the links of the pages that have been shown, to be written over. They are most of what an audit would allocate.
// Each pool has the slices with one capacity, a power of two, so that a short list holds no long one's memory.
type spareLinks [bits.UintSize + 1]sync.Pool

func (spare *spareLinks) take(count int) []Link {
	size := bits.Len(uint(count))
	if links, isSpare := spare[size].Get().(*[]Link); isSpare {
		return (*links)[:count]
	}
	return make([]Link, count, 1<<size)
}

func (spare *spareLinks) put(links []Link) {
	if links != nil {
		spare[bits.Len(uint(len(links)))].Put(&links)
	}
}

// readPages shows every HTML page to the rules that asked.
func (s *Site) readPages() error {
	translations, err := s.sitemapHreflang()
	if err != nil {
		return err
	}
	lastLinker := make([]*Record, len(s.Records))
	for page, err := range model.Scan(s.ctx, s.Model, s.Model.HTMLPages(), model.Text|model.Links|model.Details, s.unpack) {
		if err != nil || s.Err != nil {
			return cmp.Or(s.Err, err)
		}
		for _, t := range translations[page.Record] {
			relation := storage.Relation{Rel: "alternate", Href: t.URL, URL: t.URL, Hreflang: t.Hreflang, Source: sitemaps.Source}
			page.Details.Relations = append(page.Details.Relations, relation)
		}
		if !s.resumed {
			s.annotate(page, lastLinker)
		}
		s.shown = page.Record
		links := page.Links
		visits := s.visits
		if page.Utility() {
			visits = s.utilityVisits
		}
		for _, visit := range visits {
			visit(&page.Page)
		}
		s.spareLinks.put(links)
	}
	s.shown = nil
	return nil
}

// sitemapHreflang returns the translations that sitemaps give each URL.
func (s *Site) sitemapHreflang() (map[*Record][]storage.Translation, error) {
	if !sitemaps.HaveHreflang(s.Crawl) {
		return nil, nil
	}
	translations := map[*Record][]storage.Translation{}
	for _, file := range s.Crawl.Sitemaps {
		entries, err := model.Fetch(s.ctx, s.Model, file.Entries, codec.ReadSitemap)
		if err != nil {
			return nil, err
		}
		for entry := range entries.All() {
			// A site may list a page plainly, and again with its translations.
			if r := s.Record(entry.URL); r.OK() && !entry.IsSitemap && translations[r] == nil {
				translations[r] = entry.Translations
			}
		}
	}
	return translations, nil
}

func (s *Site) unpack(row *model.Row, blobs storeio.Blobs) (*unpacked, error) {
	content, err := model.Decode(row, blobs, model.Text|model.Details)
	if err != nil {
		return nil, err
	}
	links, err := storeio.Peek(blobs, row.Blobs.Links, s.readLinks)
	page := &unpacked{Page: Page{s.Records[row.ID], s.Model.Header(row), content.Details, content.Text, links}}
	if s.Options.Keep != sitewalk.KeepMinimal {
		page.abnormal = pagekind.Of(row.Page, &page.Details, page.Text, len(links), s.Thresholds.ShellWords) != pagekind.Ordinary
	}
	return page, err
}

func (s *Site) readLinks(content []byte) ([]Link, error) {
	const usualTargets = 256
	targets := make([]*Record, 0, usualTargets)
	reader := codec.NewNamingLinkReader(content, func(stored []byte, internal bool) string {
		url, target := s.nameTarget(stored, internal)
		targets = append(targets, target)
		return url
	})
	links := s.spareLinks.take(reader.Count)
	for i := range links {
		target, err := reader.Next(&links[i].Link)
		if err != nil {
			return nil, err
		}
		links[i].Target = targets[target]
	}
	return links, reader.Err()
}

// nameTarget returns a link's URL, without a copy if it has a record, and its [Link.Target].
func (s *Site) nameTarget(stored []byte, internal bool) (string, *Record) {
	if !internal {
		return string(stored), nil
	}
	if row := s.Model.RowOfBytes(stored); row != nil && urls.Cut(row.URL) == row.URL {
		return row.URL, s.Records[row.ID]
	}
	url := string(stored)
	return url, s.Record(urls.Cut(url))
}

// annotate notes on the records what only the page's content shows. lastLinker keeps a page from counting twice.
func (s *Site) annotate(page *unpacked, lastLinker []*Record) {
	page.Abnormal = page.abnormal
	if page.Utility() {
		return
	}
	for i := range page.Links {
		target := page.Links[i].Target
		if target == nil || target == page.Record || lastLinker[target.Index] == page.Record {
			continue
		}
		lastLinker[target.Index] = page.Record
		target.Linkers++
		if target.BestLinker == nil || page.Graph.LinkScore > target.BestLinker.Graph.LinkScore {
			target.BestLinker = page.Record
		}
	}
}
