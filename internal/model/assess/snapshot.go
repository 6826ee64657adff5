package assess

import (
	"cmp"
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// pageSummary is what is remembered of a page while it is missing.
type pageSummary struct {
	// Name is a hash of its title and H1, or 0 if it has neither.
	Name  uint64 `json:"name,omitempty"`
	Words int    `json:"words,omitempty"`
	Reach reach  `json:"reach,omitempty"`
}

// reach is how far a page's links lead.
type reach int

const (
	reachUnread reach = iota
	reachNowhere
	reachHome
	reachSite
)

// version is a page as one crawl has it. One that is only remembered, from a [Gap], has neither a row nor blobs.
type version struct {
	pageSummary
	url         string
	text, links storage.Hash
	inSitemap   bool
	remembered  bool
}

type snapshot struct {
	ctx   context.Context
	site  *model.Site
	home  string
	pages map[string]*version
	// err is the first failure to read a blob. Such a blob counts as empty, so check err before using any result.
	err error
}

func newSnapshot(ctx context.Context, site *model.Site, crawl *storage.Crawl) *snapshot {
	s := &snapshot{ctx: ctx, site: site, home: homeOf(crawl), pages: make(map[string]*version, len(site.Pages))}
	for _, page := range site.Pages {
		v := &version{url: page.URL, text: page.Blobs.Text, links: page.Blobs.Links, inSitemap: page.Graph.InSitemap}
		v.Words = page.WordCount
		if page.Title+page.H1 != "" {
			v.Name = xxhash.Sum64String(page.Title + "\n" + page.H1)
		}
		s.pages[page.URL] = v
	}
	return s
}

// isPage reports whether a URL has a page, leads to one or was not read.
func (s *snapshot) isPage(url string) bool {
	row := s.site.Row(url)
	return row != nil && row.Outcome != storage.OutcomeBroken && row.Outcome != storage.OutcomeNotHTML
}

func (s *snapshot) hasRow(url string) bool { return s.site.Row(url) != nil }

func (s *snapshot) targets(page *version) (targets []string) {
	outline, err := model.Fetch(s.ctx, s.site, page.links, codec.ReadOutline)
	s.err = cmp.Or(s.err, err)
	for _, target := range outline.Targets {
		if target.Internal && target.URL != page.url {
			targets = append(targets, target.URL)
		}
	}
	return targets
}

// readReach sets a page's Reach. It counts only the links that lead to a page, in this crawl or the other.
func (s *snapshot) readReach(page *version, other *snapshot) {
	if page.Reach != reachUnread || page.remembered {
		return
	}
	switch targets := slices.DeleteFunc(s.targets(page), func(url string) bool { return !s.isPage(url) && !other.isPage(url) }); {
	case len(targets) == 0:
		page.Reach = reachNowhere
	case len(targets) == 1 && targets[0] == s.home:
		page.Reach = reachHome
	default:
		page.Reach = reachSite
	}
}

// vocabulary is the hashes of the distinct words of a text.
type vocabulary map[uint64]bool

func (s *snapshot) vocabulary(page *version) vocabulary {
	text, err := model.Fetch(s.ctx, s.site, page.text, storeio.Bytes)
	s.err = cmp.Or(s.err, err)
	set := vocabulary{}
	for hash := range textutil.Hashes(string(text)) {
		set[hash] = true
	}
	return set
}

func (v vocabulary) countNotIn(other vocabulary) (count int) {
	for word := range v {
		if !other[word] {
			count++
		}
	}
	return count
}

func (v vocabulary) lostMostWords(next vocabulary) bool { return 2*v.countNotIn(next) >= len(v) }

func (s *snapshot) difference(a, b *version) int {
	if a.text == b.text {
		return 0
	}
	one, other := s.vocabulary(a), s.vocabulary(b)
	return one.countNotIn(other) + other.countNotIn(one)
}
