package templates

import (
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// longestIntroduction is how many bytes of prose a list may have, however short it is.
	longestIntroduction = 400
	// fewestEntries is how many it takes to show a list that nothing calls one.
	fewestEntries = 4
	// longestExcerpt is the bytes that a teaser has on average at most. Longer ones may be an article's "ten best".
	longestExcerpt = 700
)

// isBrief reports whether a page has little to say beside what it lists.
func (p *page) isBrief() bool { return p.Prose <= max(longestIntroduction, p.Listed/3) }

func (p *page) entries() int { return max(p.Teasers, p.Rows) }

// isMostlyList reports whether a page's entries outweigh its prose.
func (p *page) isMostlyList() bool { return p.entries() > 0 && p.isBrief() && p.Listed > p.Prose }

// isTeaserList reports whether a page is a list by its markup alone.
func (p *page) isTeaserList() bool {
	return p.isMostlyList() && p.Teasers >= fewestEntries && p.Listed <= longestExcerpt*p.Teasers && !p.isDiscussion()
}

func (p *page) isDiscussion() bool { return p.kind == "topic" || p.kind == "question" }

// borrowsText reports whether what a page lists is short, or could be the text of its entries.
func (p *page) borrowsText(entry *page) bool {
	return p.Listed <= longestExcerpt*p.entries() || entry != nil && entry.Prose > longestIntroduction
}

// label returns what a page's URL or class calls it, if that is a list.
func (p *page) label() string {
	switch word := p.listWord(); {
	case word != "" && indexWords[word] == "":
		return word
	case termWords[p.role] != "":
		return termWords[p.role]
	case p.role == "date":
		return p.role
	case word != "":
		return word
	}
	return indexWords[p.role]
}

// peerKey is the same for pages that are archives together or not at all.
type peerKey struct {
	look
	label, section string
}

// findArchives lets pages that are made alike vote, as one page can mislead: a month may have one post, and a short post
// many related ones. A homepage is no archive, whatever it lists.
func (s *survey) findArchives(ctx context.Context) error {
	if err := s.guessEntries(ctx); err != nil {
		return err
	}
	others := filter(s.pages, func(p *page) bool { return !p.isHome })
	for key, peers := range groupBy(others, func(p *page) peerKey { return peerKey{p.look, p.label(), p.section()} }) {
		isPaged := slices.ContainsFunc(peers, func(p *page) bool { return p.isPaged && p.isMostlyList() })
		carried := 2*count(peers, func(p *page) bool { return s.looksLikeArchive(p, isPaged) }) > len(peers)
		for _, p := range peers {
			if s.isPagedList(p) || s.isBareIndex(p) || carried && p.isBrief() && (key.label != "" || p.isMostlyList()) {
				p.Graph.Archive, p.Graph.Listed = true, p.entries()
			}
		}
	}
	for _, p := range s.pages {
		if p.first != nil && p.first.Graph.Archive && p.isBrief() {
			p.Graph.Archive, p.Graph.Listed = true, p.entries()
		}
	}
	return nil
}

// looksLikeArchive judges a page alone. isPaged is true if some that are made like it are lists of several pages.
func (s *survey) looksLikeArchive(p *page, isPaged bool) bool {
	entry := s.landing(p.Entry)
	switch {
	case p.entries() == 0 || !p.isBrief() || kindWords[p.role] != "":
		return false
	case p.label() != "":
		_, depth := p.term()
		return depth <= 1 || p.isMostlyList() && !p.isMadeLike(entry) || p.kind == "" && isListWord(p.role)
	case !p.isMostlyList() || p.isMadeLike(entry) || p.Type == "product" || p.isDiscussion():
		return false
	}
	return p.isTeaserList() || p.borrowsText(entry) && (isPaged || slices.Contains(p.SchemaTypes, "CollectionPage"))
}

// isMadeLike reports whether a page is of a sort with another, as a product is with its related products.
func (p *page) isMadeLike(other *page) bool {
	return other != nil && p.look == other.look && len(p.steps) == len(other.steps) && p.section() == other.section()
}

// isPagedList reports whether a page has a part of a long list of teasers, or goes on with the homepage's list.
func (s *survey) isPagedList(p *page) bool {
	if p.first != nil && p.first.isHome {
		return p.isMostlyList()
	}
	return p.isPaged && p.isTeaserList() && kindWords[p.role] == "" && p.Type != "product" && !p.isMadeLike(s.landing(p.Entry))
}

// isBareIndex reports whether a page stands for a folder, and has nothing but a list of what is in that.
func (s *survey) isBareIndex(p *page) bool {
	const longestCaption = 150
	entry := s.landing(p.Entry)
	return entry != nil && p.entries() >= fewestEntries && p.Prose <= longestCaption && p.isMostlyList() && p.role != "page" &&
		p.Listed <= longestExcerpt*p.entries() && entry.isUnder(&p.address)
}

// guessEntries stands in for the skeletons that minimal retention and earlier releases did not keep. It trusts only
// a URL that plainly names a list, or numbers a page of the homepage's.
func (s *survey) guessEntries(ctx context.Context) error {
	named := s.rows(func(p *page) bool {
		_, depth := p.term()
		return p.Page.Skeleton == nil && (p.listWord() != "" && depth <= 1 || p.first != nil && p.first.isHome)
	})
	for content, err := range s.site.Read(ctx, named, model.Links) {
		if err != nil {
			return err
		}
		entries := map[*page]bool{}
		for _, link := range content.Links {
			entry := s.landing(link.URL)
			isInContent := link.Region == "" || link.Region == storage.RegionMain
			if isInContent && entry != nil && entry.listWord() == "" && entry.first == nil && !entry.isHome {
				entries[entry] = true
			}
		}
		// With no prose known, any length makes it mostly a list.
		s.byID[content.PageID].Skeleton = &storage.Skeleton{Rows: len(entries), Listed: len(entries)}
	}
	return nil
}
