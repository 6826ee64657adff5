package assess

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/pack"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/storage"
)

// A stand-in is what answers 200 in a page's place: a blank, a maintenance notice, a sign-in form or a firewall's
// question. It is known by what the page has lost, and never by its wording.

const (
	// leastWords is the fewest from which a page can be said to have shrunk.
	leastWords = 20
	// mostWords is the most that a page has which is a stand-in by itself.
	mostWords = 120
	// leastAlike is how many pages have to turn into one for that alone to make them stand-ins.
	leastAlike = 3
	// ownWords is how much one notice may vary in length, as by quoting the URL or a request's ID.
	ownWords = 12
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
	contents stored.Crawl
	home     string
	pages    map[string]*version
	// others has each other URL that it met, and whether that leads to a page or was not read.
	others map[string]bool
}

func newSide(contents stored.Crawl, crawl *storage.Crawl) *side {
	return &side{contents: contents, home: homeOf(crawl), pages: map[string]*version{}, others: map[string]bool{}}
}

func (s *side) isPage(url string) bool { return s.pages[url] != nil || s.others[url] }

func (s *side) met(url string) bool {
	_, met := s.others[url]
	return met || s.pages[url] != nil
}

func (s *side) add(page *storage.Page) {
	if page.Outcome != storage.OutcomeOK {
		s.others[page.URL] = page.Outcome != storage.OutcomeBroken && page.Outcome != storage.OutcomeNotHTML
		return
	}
	v := &version{url: page.URL, text: page.Blobs.Text, links: page.Blobs.Links}
	v.Words = page.WordCount
	v.inSitemap = page.Graph != nil && page.Graph.InSitemap
	if page.Title+page.H1 != "" {
		v.Name = xxhash.Sum64String(page.Title + "\n" + page.H1)
	}
	s.pages[page.URL] = v
}

// targets returns the other URLs of the site that a page links to.
func (s *side) targets(ctx context.Context, page *version) (targets []string, err error) {
	outline, err := stored.Fetch(ctx, s.contents, page.links, pack.ReadOutline)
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
	text, err := stored.Fetch(ctx, s.contents, page.text, stored.Bytes)
	set := vocabulary{}
	for hash := range words.Hashes(string(text)) {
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

// replacement looks for the stand-ins that one crawl has for the pages of another.
type replacement struct {
	ctx           context.Context
	before, after *side
}

// edit is a page that differs between the two.
type edit struct{ was, now *version }

// renamed takes a page that never had a name for renamed, unless it is too short to tell by its words.
func (e edit) renamed() bool {
	keptNoWords := e.was.Words == 0 // As under minimal retention.
	return e.now.Name != e.was.Name || e.now.Name == 0 && (keptNoWords || e.was.Words >= leastWords || e.now.text == "")
}

func (e edit) shrank() bool { return e.was.Words >= leastWords && 4*e.now.Words < e.was.Words }

// find returns the URLs of the stand-ins for some pages.
func (r replacement) find(pages map[string]*version) (map[string]bool, error) {
	var edits []edit
	for url, was := range pages {
		now := r.after.pages[url]
		if now != nil && (was.remembered || now.text != was.text || now.links != was.links) {
			edits = append(edits, edit{was, now})
		}
	}
	found, err := r.turnedAlike(edits)
	if err != nil {
		return nil, err
	}
	var emptied []*version
	for _, e := range edits {
		if found[e.now.url] {
			continue
		}
		isEmptied, err := r.emptied(e)
		if err != nil {
			return nil, err
		}
		if isEmptied {
			emptied = append(emptied, e.now)
		}
	}
	for _, page := range withoutRewrites(emptied) {
		found[page.url] = true
	}
	return found, nil
}

// withoutRewrites leaves out the pages that each have a name and a text of their own, if there are several. Those
// are a redesign, as one fault gives one notice.
func withoutRewrites(pages []*version) []*version {
	names := map[uint64]int{}
	for _, page := range pages {
		names[page.Name]++
	}
	others := slices.DeleteFunc(slices.Clone(pages), func(page *version) bool { return names[page.Name] == 1 && page.Words >= leastWords })
	if len(pages)-len(others) < leastAlike {
		return pages
	}
	return others
}

// emptied reports whether a page is short now, and has lost two of these: its name along with its words, its length,
// and its links.
func (r replacement) emptied(e edit) (bool, error) {
	if e.now.Words > mostWords || !e.renamed() && !e.shrank() {
		return false, nil
	}
	unlinked, err := r.lostLinks(e)
	blank := e.now.text == "" && e.now.Name == 0 && e.now.Reach == reachNowhere
	switch {
	case err != nil:
		return false, err
	case blank:
		return unlinked || e.was.Name != 0 || e.was.Words > 0, nil
	case e.shrank() && unlinked:
		return true, nil
	case e.was.remembered: // Its words are not.
		return e.renamed() && (e.shrank() || unlinked && e.now.Reach == reachNowhere), nil
	case e.shrank():
		if !e.renamed() {
			return false, nil
		}
		abridged, err := r.abridged(e)
		return !abridged, err
	case unlinked:
		return lostMostWords(r.ctx, r.before, e.was, r.after, e.now)
	}
	return false, nil
}

// lostLinks reports whether a page leads less far than it did, or was the way to pages that are no longer met.
func (r replacement) lostLinks(e edit) (bool, error) {
	if err := cmp.Or(r.before.readReach(r.ctx, e.was, r.after), r.after.readReach(r.ctx, e.now, r.before)); err != nil {
		return false, err
	}
	if e.now.Reach < e.was.Reach {
		return true, nil
	}
	targets, err := r.before.targets(r.ctx, e.was)
	return slices.ContainsFunc(targets, func(url string) bool { return r.before.pages[url] != nil && !r.after.met(url) }), err
}

// abridged reports whether a page that has shrunk is mostly made of what it said before.
func (r replacement) abridged(e edit) (bool, error) {
	old, err := r.before.vocabulary(r.ctx, e.was)
	if err != nil {
		return false, err
	}
	current, err := r.after.vocabulary(r.ctx, e.now)
	return e.now.Words >= leastWords && 3*current.beyond(old) < e.now.Words, err
}

// turnedAlike returns the pages that have lost what set them apart from each other. That finds a notice inside
// the site's own menus too. Sorted by length, like pages are neighbours, so each is compared with two at most.
func (r replacement) turnedAlike(edits []edit) (map[string]bool, error) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.was.remembered || e.was.text == e.now.text })
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.now.Words, b.now.Words), cmp.Compare(a.now.text, b.now.text), strings.Compare(a.now.url, b.now.url))
	})
	found := map[string]bool{}
	for i := 1; i < len(edits); i++ {
		a, b := edits[i-1], edits[i]
		if !mayBeAlike(a, b) {
			continue
		}
		alike, err := r.converged(a, b)
		if err != nil {
			return nil, err
		}
		if alike {
			found[a.now.url] = true
			found[b.now.url] = true
		}
	}
	if len(found) < min(leastAlike, len(r.after.pages)) {
		clear(found)
	}
	return found, nil
}

// mayBeAlike spares reading the pages of a site whose every footer has changed.
func mayBeAlike(a, b edit) bool {
	reshaped := func(e edit) bool {
		return e.now.Name != e.was.Name || 4*max(e.now.Words-e.was.Words, e.was.Words-e.now.Words) > e.was.Words
	}
	return a.now.text == b.now.text || b.now.Words-a.now.Words <= ownWords && reshaped(a) && reshaped(b)
}

// converged reports whether the words that only one of two pages has are now few, and down to a quarter.
func (r replacement) converged(a, b edit) (bool, error) {
	before, err := r.before.difference(r.ctx, a.was, b.was)
	// Pages that differed only by a few words, such as the time, had nothing of their own to lose.
	if err != nil || before == 0 || before < min(leastWords, a.was.Words/4) {
		return false, err
	}
	after, err := r.after.difference(r.ctx, a.now, b.now)
	alike := after <= max(2*ownWords, (a.now.Words+b.now.Words)/5)
	return alike && 4*after <= before, err
}

// difference counts the words that only one of two pages has.
func (s *side) difference(ctx context.Context, a, b *version) (int, error) {
	if a.text == b.text {
		return 0, nil
	}
	one, err := s.vocabulary(ctx, a)
	if err != nil {
		return 0, err
	}
	other, err := s.vocabulary(ctx, b)
	return one.beyond(other) + other.beyond(one), err
}

// findStandIns notes the crawl's stand-ins, and those that it shows the reference to have had.
func (s *survey) findStandIns() error {
	forward := replacement{s.ctx, s.reference.side, s.now}
	standIns, err := forward.find(s.known)
	if err != nil {
		return err
	}
	if err := s.addLingering(standIns); err != nil {
		return err
	}
	if s.isOneText() {
		for url := range s.now.pages {
			standIns[url] = true
		}
	}
	s.addCopies(standIns)
	for url := range standIns {
		s.note(url, Replaced)
	}
	backward := replacement{s.ctx, s.now, s.reference.side}
	restored, err := backward.find(s.now.pages)
	if err != nil {
		return err
	}
	for url := range restored {
		// A stub that has been written out is no stand-in. Only those found alone have had their reach read.
		was, now := s.reference.pages[url], s.now.pages[url]
		if !s.gaps.IsStandIn(url) && (was.Reach == reachUnread || was.Reach < now.Reach || was.text == "") {
			s.gaps.Restored = append(s.gaps.Restored, url)
		}
	}
	slices.Sort(s.gaps.Restored)
	return nil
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

// addCopies adds the new and changed pages that are like a stand-in, with which they had nothing to be compared.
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
		if texts[page.text] || alike && page.Words <= words+ownWords {
			standIns[url] = true
		}
	}
}

// addLingering adds the URLs that still have the reference's stand-in.
func (s *survey) addLingering(standIns map[string]bool) error {
	for url, gap := range s.reference.gaps.Missing {
		now := s.now.pages[url]
		if gap.Kind != Replaced || now == nil || standIns[url] {
			continue
		}
		notice := s.reference.pages[url]
		before, err := s.reference.vocabulary(s.ctx, notice)
		if err != nil {
			return err
		}
		after, err := s.now.vocabulary(s.ctx, now)
		if err != nil {
			return err
		}
		if now.Name == notice.Name && now.links == notice.links && after.beyond(before) <= min(ownWords, len(after)/4) {
			standIns[url] = true
		}
	}
	return nil
}
