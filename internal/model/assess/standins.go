package assess

import (
	"cmp"
	"context"
	"slices"
	"strings"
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
