package assess

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/storage"
)

// findStandIns notes the crawl's stand-ins, and those that it shows the reference to have had.
func (s *survey) findStandIns() {
	standIns := replacement{s.reference.snapshot, s.now}.find(s.known)
	s.addUnchanged(standIns)
	if s.isOneText() {
		for url := range s.now.pages {
			standIns[url] = true
		}
	}
	s.addCopies(standIns)
	for url := range standIns {
		s.addGap(url, Replaced)
	}
	backward := replacement{s.now, s.reference.snapshot}
	for url := range backward.find(s.now.pages) {
		// A short page that has since been expanded was no stand-in. Reach is unread for those found by likeness.
		was, now := s.reference.pages[url], s.now.pages[url]
		if !s.gaps.IsStandIn(url) && (was.Reach == reachUnread || was.Reach < now.Reach || was.text == "") {
			s.gaps.Restored = append(s.gaps.Restored, url)
		}
	}
	slices.Sort(s.gaps.Restored)
}

// isOneText reports whether several URLs all have one new text, where the reference had several.
func (s *survey) isOneText() bool {
	texts := func(pages map[string]*version) map[storage.Hash]bool {
		distinct := map[storage.Hash]bool{}
		for _, page := range pages {
			distinct[page.text] = true
		}
		return distinct
	}
	home := s.now.pages[s.home]
	if home == nil || len(s.now.pages) < 2 || len(texts(s.now.pages)) > 1 {
		return false
	}
	before := texts(s.reference.pages)
	return len(before) > 1 && !before[home.text]
}

// addCopies adds the new and changed pages that are like a stand-in. A new page has no earlier version to be judged by.
func (s *survey) addCopies(standIns map[string]bool) {
	type likeness struct {
		name  uint64
		links storage.Hash
	}
	texts := map[storage.Hash]bool{}
	longest := map[likeness]int{}
	for url := range standIns {
		notice := s.now.pages[url]
		like := likeness{notice.Name, notice.links}
		texts[notice.text] = notice.text != ""
		longest[like] = max(longest[like], notice.Words)
	}
	for url, page := range s.now.pages {
		if was := s.known[url]; was != nil && was.text == page.text && was.links == page.links {
			continue
		}
		words, alike := longest[likeness{page.Name, page.links}]
		if texts[page.text] || alike && page.Words <= words+noticeVariation {
			standIns[url] = true
		}
	}
}

// addUnchanged adds the URLs that still have the reference's stand-in.
func (s *survey) addUnchanged(standIns map[string]bool) {
	for url, gap := range s.reference.gaps.Missing {
		now := s.now.pages[url]
		if gap.Kind != Replaced || now == nil || standIns[url] {
			continue
		}
		notice := s.reference.pages[url]
		words := s.now.vocabulary(now)
		newWords := words.countNotIn(s.reference.vocabulary(notice))
		if now.Name == notice.Name && now.links == notice.links && newWords <= min(noticeVariation, len(words)/4) {
			standIns[url] = true
		}
	}
}
