package assess

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// A stand-in is what answers 200 in a page's place: a blank, a maintenance notice, a sign-in form or a firewall's
// challenge. It is recognised by what the page has lost, and never by its wording.

const (
	// minWords is the fewest that a page must have had to count as having shrunk.
	minWords = 20
	// maxNoticeWords is the most that a stand-in has, unless it is found by its likeness to others.
	maxNoticeWords = 120
	// minAlike is how many pages must become alike for that alone to make them stand-ins.
	minAlike = 3
	// noticeVariation is how much one notice may vary in length, as by quoting the URL or a request's ID.
	noticeVariation = 12
)

// replacement looks for the stand-ins that one crawl has for the pages of another.
type replacement struct{ before, after *snapshot }

type edit struct{ was, now *version }

// renamed reports whether the title or H1 changed. A page that has neither counts as renamed, unless it was too short to judge.
func (e edit) renamed() bool {
	keptNoWords := e.was.Words == 0 // As under minimal retention.
	return e.now.Name != e.was.Name || e.now.Name == 0 && (keptNoWords || e.was.Words >= minWords || e.now.text == "")
}

func (e edit) shrank() bool { return e.was.Words >= minWords && 4*e.now.Words < e.was.Words }

func (r replacement) find(pages map[string]*version) map[string]bool {
	var edits []edit
	for url, was := range pages {
		now := r.after.pages[url]
		if now != nil && (was.remembered || now.text != was.text || now.links != was.links) {
			edits = append(edits, edit{was, now})
		}
	}
	found := r.becameAlike(edits)
	var emptied []*version
	for _, e := range edits {
		if !found[e.now.url] && r.emptied(e) {
			emptied = append(emptied, e.now)
		}
	}
	for _, page := range withoutRewrites(emptied) {
		found[page.url] = true
	}
	return found
}

// withoutRewrites leaves out the pages that each have a name and a text of their own, if there are several. Those
// are a redesign: an outage would give them all the same notice.
func withoutRewrites(pages []*version) []*version {
	names := map[uint64]int{}
	for _, page := range pages {
		names[page.Name]++
	}
	others := slices.DeleteFunc(slices.Clone(pages), func(page *version) bool { return names[page.Name] == 1 && page.Words >= minWords })
	if len(pages)-len(others) < minAlike {
		return pages
	}
	return others
}

// emptied reports whether a page is short now, and has lost two of these: its name along with its words, its length,
// and its links.
func (r replacement) emptied(e edit) bool {
	if e.now.Words > maxNoticeWords || !e.renamed() && !e.shrank() {
		return false
	}
	unlinked := r.lostLinks(e)
	isBlank := e.now.text == "" && e.now.Name == 0 && e.now.Reach == reachNowhere
	switch {
	case isBlank:
		return unlinked || e.was.Name != 0 || e.was.Words > 0
	case e.shrank() && unlinked:
		return true
	case e.was.remembered: // Its text is not available.
		return e.renamed() && (e.shrank() || unlinked && e.now.Reach == reachNowhere)
	case e.shrank():
		return e.renamed() && !r.abridged(e)
	}
	return unlinked && r.before.vocabulary(e.was).lostMostWords(r.after.vocabulary(e.now))
}

func (r replacement) lostLinks(e edit) bool {
	r.before.readReach(e.was, r.after)
	r.after.readReach(e.now, r.before)
	isLost := func(url string) bool { return r.before.pages[url] != nil && !r.after.hasRow(url) }
	return e.now.Reach < e.was.Reach || slices.ContainsFunc(r.before.targets(e.was), isLost)
}

// abridged reports whether a page that has shrunk is mostly made of what it said before.
func (r replacement) abridged(e edit) bool {
	return e.now.Words >= minWords && 3*r.after.vocabulary(e.now).countNotIn(r.before.vocabulary(e.was)) < e.now.Words
}

// becameAlike returns the pages that have lost what set them apart from each other. That finds a notice inside
// the site's own menus too. Sorted by length, similar pages are neighbours, so each is compared with two at most.
func (r replacement) becameAlike(edits []edit) map[string]bool {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.was.remembered || e.was.text == e.now.text })
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.now.Words, b.now.Words), cmp.Compare(a.now.text, b.now.text), strings.Compare(a.now.url, b.now.url))
	})
	found := map[string]bool{}
	for i := 1; i < len(edits); i++ {
		a, b := edits[i-1], edits[i]
		if mayBeAlike(a, b) && r.converged(a, b) {
			found[a.now.url] = true
			found[b.now.url] = true
		}
	}
	if len(found) < min(minAlike, len(r.after.pages)) {
		clear(found)
	}
	return found
}

// mayBeAlike is a cheap test, which avoids reading every page of a site whose footer has changed.
func mayBeAlike(a, b edit) bool {
	reshaped := func(e edit) bool {
		return e.now.Name != e.was.Name || 4*max(e.now.Words-e.was.Words, e.was.Words-e.now.Words) > e.was.Words
	}
	return a.now.text == b.now.text || b.now.Words-a.now.Words <= noticeVariation && reshaped(a) && reshaped(b)
}

// converged reports whether the words that only one of two pages has are now few, and down to a quarter.
func (r replacement) converged(a, b edit) bool {
	before := r.before.difference(a.was, b.was)
	// Pages that differed only by a few words, such as the time, had nothing of their own to lose.
	if before == 0 || before < min(minWords, a.was.Words/4) {
		return false
	}
	after := r.after.difference(a.now, b.now)
	return after <= max(2*noticeVariation, (a.now.Words+b.now.Words)/5) && 4*after <= before
}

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
		misread := s.reference.site.Row(url).Reading < s.now.site.Row(url).MinReading
		if !misread && !s.gaps.IsStandIn(url) && (was.Reach == reachUnread || was.Reach < now.Reach || was.text == "") {
			s.gaps.Restored = append(s.gaps.Restored, url)
		}
	}
	slices.Sort(s.gaps.Restored)
}

// isOneText reports whether several URLs all have one new text, where the reference had several.
func (s *survey) isOneText() bool {
	home := s.now.pages[s.home]
	if home == nil || len(s.now.pages) < 2 || len(s.now.texts()) > 1 {
		return false
	}
	before := s.reference.texts()
	return len(before) > 1 && !before[home.text]
}

func (s *snapshot) texts() map[storage.Hash]bool {
	distinct := map[storage.Hash]bool{}
	for _, page := range s.pages {
		distinct[page.text] = true
	}
	return distinct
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
