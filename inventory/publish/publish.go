// Package publish makes the files that a site publishes about itself, a sitemap and an llms.txt, from its stored crawls.
// It fetches nothing.
//
// Both take a crawl that has finished; any other gives an error that matches [storage.ErrNotFound].
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

var (
	// ErrIncomplete is the error for a sitemap from a crawl that missed pages. See [SitemapOptions].
	ErrIncomplete = errors.New("the sitemap would lack pages")
	// ErrSuspect is the error for a crawl that is [storage.StandingSuspect], until [sitewalk.Accept] takes it for the site.
	ErrSuspect = errors.New("the crawl is not taken for the site")
	// ErrNoPages is the error for a crawl with nothing to list. The sitemap protocol allows no empty file.
	ErrNoPages = errors.New("there is no page to list")
)

// Source says what a file was made from, and what it may lack.
type Source struct {
	Site  string `json:"site"`
	Crawl int64  `json:"crawl"`
	// Base is the URL of the folder that the file is for. It lists only what lies there.
	Base string `json:"base"`
	// LeftOut counts the crawl's pages that cannot be listed, by why not.
	LeftOut map[Omission]int `json:"left_out,omitempty"`
	// OtherBases are the roots of the other hosts that have pages to list, in order. Each needs a file of its own.
	OtherBases []string `json:"other_bases,omitempty"`
	// Warnings are for whoever publishes the file. Their wording may change, and they may quote the site.
	Warnings []string `json:"warnings,omitempty"`
}

// selection is the pages of a crawl that may be published, in order of URL.
type selection struct {
	*snapshot.Snapshot
	source Source
	pages  []*model.Row
	// shells counts those that are empty until a script has run.
	shells int
}

func open(ctx context.Context, store storage.Storage, crawl *archive.Crawl, base string) (*selection, error) {
	if crawl == nil {
		return nil, fmt.Errorf("%w crawl: it is nil", sitewalk.ErrInvalid)
	}
	if crawl.State != storage.CrawlFinished {
		return nil, fmt.Errorf("crawl %d of %s is %s, so its pages are %w", crawl.ID, crawl.Site, crawl.State, storage.ErrNotFound)
	}
	base, err := parseBase(base, crawl)
	if err != nil {
		return nil, err
	}
	if err := assessed.Site(ctx, store, crawl.Site); err != nil {
		return nil, err
	}
	if !model.HasStore(crawl) {
		if crawl, err = archive.New(store).Crawl(ctx, crawl.Site, crawl.ID); err != nil {
			return nil, err
		}
	}
	whole, err := snapshot.New(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	if whole.Report.Standing == storage.StandingSuspect {
		return nil, fmt.Errorf("%w, as %s", ErrSuspect, whole.Report.Reason)
	}
	s := &selection{Snapshot: whole, source: Source{Site: crawl.Site, Crawl: crawl.ID, Base: base, LeftOut: map[Omission]int{}}}
	if crawl.Preview != nil {
		s.source.Crawl = crawl.Preview.Crawl
	}
	if err := s.choose(ctx); err != nil {
		return nil, err
	}
	if len(s.pages) == 0 {
		return nil, fmt.Errorf("%w under %s: %s", ErrNoPages, base, cmp.Or(s.source.DescribeLeftOut(), "the crawl read none"))
	}
	s.warn()
	return s, nil
}

func parseBase(typed string, crawl *archive.Crawl) (string, error) {
	root := urls.Origin(cmp.Or(crawl.Home, crawl.StartURL))
	if typed == "" || strings.HasPrefix(typed, "/") {
		typed = root + typed
	}
	base, err := urls.ParseTyped(urls.WithOrigin(root+"/", typed))
	if err != nil {
		return "", fmt.Errorf("%w base: %w", sitewalk.ErrInvalid, err)
	}
	if base.User != nil || strings.Contains(base.Exact, "?") {
		return "", fmt.Errorf("%w base: a folder's URL has no password and no query", sitewalk.ErrInvalid)
	}
	return strings.TrimSuffix(base.URL, "/") + "/", nil
}

// missed says why the crawl lacks pages that it was not told to leave out, or is empty.
func (s *selection) missed() string { return cmp.Or(s.Report.Missed, s.Report.Reason) }

func (s *selection) warn() {
	add := func(text string) { s.source.Warnings = append(s.source.Warnings, text) }
	if doubt := cmp.Or(s.missed(), assess.MissingPages(&s.Crawl.Crawl), s.Report.OrphanDoubt); doubt != "" {
		add("Pages may be missing: " + doubt + ".")
	}
	if s.shells > 0 {
		add("Pages may be missing: the crawl saw no links on " + textutil.Plural(s.shells, "page") + " that only a script fills.")
	}
	if s.Crawl.SignedIn {
		add("The crawl was signed in, so pages may be listed that visitors cannot open.")
	}
}

// DescribeLeftOut writes LeftOut for people, as in "1 page copying another and 3 pages not indexable". It is empty if that is.
func (s *Source) DescribeLeftOut() string {
	var parts []string
	for _, why := range slices.Sorted(maps.Keys(s.LeftOut)) {
		parts = append(parts, textutil.Plural(s.LeftOut[why], "page")+" "+why.phrase())
	}
	return textutil.List(parts)
}
