package assess

import (
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// shape is what is remembered of a page while it is missing.
type shape struct {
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

// version is a page as one crawl has it. One that is only remembered has no blobs.
type version struct {
	shape
	url         string
	text, links storage.Hash
	inSitemap   bool
	remembered  bool
}

// side is one of two crawls.
type side struct {
	site  *model.Site
	home  string
	pages map[string]*version
}

func newSide(site *model.Site, crawl *storage.Crawl) *side {
	s := &side{site: site, home: homeOf(crawl), pages: make(map[string]*version, len(site.Pages))}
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
func (s *side) isPage(url string) bool {
	row := s.site.Row(url)
	return row != nil && row.Outcome != storage.OutcomeBroken && row.Outcome != storage.OutcomeNotHTML
}

func (s *side) met(url string) bool { return s.site.Row(url) != nil }

// targets returns the other URLs of the site that a page links to.
func (s *side) targets(ctx context.Context, page *version) (targets []string, err error) {
	outline, err := model.Fetch(ctx, s.site, page.links, codec.ReadOutline)
	for _, target := range outline.Targets {
		if target.Internal && target.URL != page.url {
			targets = append(targets, target.URL)
		}
	}
	return targets, err
}

// readReach counts only the links that lead to a page, in this crawl or the other.
func (s *side) readReach(ctx context.Context, page *version, other *side) error {
	if page.Reach != reachUnread || page.remembered {
		return nil
	}
	targets, err := s.targets(ctx, page)
	targets = slices.DeleteFunc(targets, func(url string) bool { return !s.isPage(url) && !other.isPage(url) })
	switch {
	case len(targets) == 0:
		page.Reach = reachNowhere
	case len(targets) == 1 && targets[0] == s.home:
		page.Reach = reachHome
	default:
		page.Reach = reachSite
	}
	return err
}

// vocabulary is the distinct words of a text.
type vocabulary map[uint64]bool

func (s *side) vocabulary(ctx context.Context, page *version) (vocabulary, error) {
	text, err := model.Fetch(ctx, s.site, page.text, storeio.Bytes)
	set := vocabulary{}
	for hash := range textutil.Hashes(string(text)) {
		set[hash] = true
	}
	return set, err
}

// beyond counts the words that another text lacks.
func (v vocabulary) beyond(other vocabulary) (count int) {
	for word := range v {
		if !other[word] {
			count++
		}
	}
	return count
}

// lostMostWords reports whether a page's next version has at most half of its words.
func lostMostWords(ctx context.Context, before *side, was *version, after *side, now *version) (bool, error) {
	old, err := before.vocabulary(ctx, was)
	if err != nil {
		return false, err
	}
	current, err := after.vocabulary(ctx, now)
	return 2*old.beyond(current) >= len(old), err
}
