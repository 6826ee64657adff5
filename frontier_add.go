package sitewalk

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// follow queues where a page at the given depth leads.
func (f *frontier) follow(page *storage.Page, read *record.Record, depth int, hold storage.Hold) {
	outline, links := read.Outline, sync.OnceValue(read.Labels)
	source := shape.NewSource(page, f.sampler.NoindexSite)
	source.Doubtful = source.Doubtful && page.URL != f.home
	trap := f.folderTraps.Check(page, outline.Targets)
	folder, reported := urls.Folder(page.URL), false
	add := func(link link, hold storage.Hold) {
		link.url = urls.Cut(link.url)
		state, known := f.known[link.url]
		if known && (state.recorded || state.hold == "") || !known && f.assets.check(link.url) != nil || !f.inScope(link.url) {
			return
		}
		if !f.allows(Candidate{URL: link.url, From: page.URL, Depth: depth + 1}, links) {
			return
		}
		if trap == nil || !strings.HasPrefix(link.url, folder) {
			offer := f.offer(page, source, link, storage.QueuedURL{URL: link.url, Depth: depth + 1, Hold: hold})
			f.add(f.withLink(offer, links), page.URL)
		} else if !known && !reported && f.fitsOneMore() {
			f.countVariant(link.url)
			f.skip(link.url, trap)
			reported = true // A record for each would multiply as the pages do.
		}
	}
	for _, target := range outline.Targets {
		if target.Internal {
			add(link{url: target.URL, nofollow: target.Nofollow}, hold)
		}
		if own := f.copyOf(target.URL); own != "" {
			add(link{url: own, nofollow: target.Nofollow}, hold)
		}
	}
	for _, url := range outline.References {
		add(link{url: url, isReference: true}, storage.HoldUnlinked)
	}
	if own := f.copyOf(page.FinalURL); own != "" && page.Outcome == storage.OutcomeRedirect {
		add(link{url: own}, hold)
	}
	if own := f.copyOf(page.Canonical); own != "" {
		add(link{url: own, isReference: true}, storage.HoldUnlinked)
	}
}

// copyOf returns what [Wiring.OwnCopy] makes of a URL, or "".
func (f *frontier) copyOf(url string) string {
	if f.ownCopy == nil || !urls.IsWeb(url) {
		return ""
	}
	own := f.ownCopy(cmp.Or(f.home, f.start), url)
	if own == "" {
		return ""
	}
	return f.scope.clean(urls.NewBase(url).ResolveWeb(own))
}

// link is one way in which a page names a URL.
type link struct {
	url                   string
	nofollow, isReference bool
}

// inScope reports whether a URL that a page names is to have a record. If not, only the link to it is recorded.
func (f *frontier) inScope(url string) bool {
	failure := f.scope.admit(url)
	if failure != nil && failure.Reason == storage.ReasonExcluded {
		f.dropped[failure.Reason] = true
	}
	return failure == nil || failure.Reason == storage.ReasonURLTooLong
}

func (f *frontier) fitsOneMore() bool {
	full := over(f.tracked()+1-f.unrequested, f.options.MaxURLs)
	if full {
		f.dropped[storage.ReasonMaxURLs] = true
	}
	return !full
}

// tracked returns the number of URLs that are or may be the site's own.
func (f *frontier) tracked() int { return len(f.known) - f.aside }

// addFromSitemap queues a URL that a sitemap lists, whatever it is named like. Sitemaps that go first leave
// room for links, and the others wait for each other, so that an interruption between
// two of them changes nothing.
func (f *frontier) addFromSitemap(url, sitemap string) {
	listed := storage.QueuedURL{URL: urls.Cut(cmp.Or(f.copyOf(url), url)), Depth: 1}
	if !f.inScope(listed.URL) || !f.allows(Candidate{URL: listed.URL, From: sitemap, Depth: 1}, nil) {
		return
	}
	switch _, known := f.known[listed.URL]; {
	case walk.CheckAction(listed.URL) != nil:
		f.add(asAction(listed), "")
	case f.options.Order != OrderSitemapsFirst || len(f.origins) > 1:
		listed.Hold = storage.HoldSitemaps
		f.add(listed, "")
	case known || !over(2*(f.tracked()+1), f.options.MaxURLs):
		f.add(listed, "")
	default:
		f.dropped[storage.ReasonMaxURLs] = true
	}
}

func (f *frontier) addListed(url string) {
	if failure := cmp.Or(f.scope.admit(url), f.assets.check(url)); failure != nil {
		f.skip(url, failure)
	} else if f.allows(Candidate{URL: url}, nil) {
		f.add(storage.QueuedURL{URL: url}, "")
	}
}

// holds are in order of how long they keep a URL waiting.
var holds = []storage.Hold{storage.HoldTooDeep, storage.HoldFamily, storage.HoldUnlinked, storage.HoldSitemaps, ""}

// add queues a URL of the site if it is new, or moves it up if it was held for longer. from is the page that leads
// to it, or "" for a list, which has an end whatever its URLs look like.
func (f *frontier) add(offer storage.QueuedURL, from string) {
	if offer.Hold != storage.HoldFamily && over(offer.Depth, f.options.MaxDepth) {
		offer.Hold = storage.HoldTooDeep
	}
	offer.URL = strings.Clone(offer.URL) // It may be part of a much longer string.
	state, known := f.known[offer.URL]
	switch {
	case state.recorded:
	case offer.Hold == storage.HoldFamily:
		f.holdInGroup(offer)
	case !known || state.hold == storage.HoldFamily:
		f.enter(offer, from)
	case slices.Index(holds, offer.Hold) > slices.Index(holds, state.hold):
		lead := state.leadOrNone() // It has counted in that group, or in none.
		lead.Source = offer.Lead.Source
		offer.Lead = lead
		f.queue(offer)
	}
}

// enter queues a URL that the limits have not yet counted, or records why not.
func (f *frontier) enter(offer storage.QueuedURL, from string) {
	url := offer.URL
	if _, known := f.known[url]; !f.fitsOneMore() {
		if known {
			f.skip(url, fetch.Failf(storage.ReasonMaxURLs, "the site has more than %d URLs", f.options.MaxURLs))
			f.countVariant(url)
		}
		return
	}
	failure := checkLength(url)
	if from != "" {
		failure = cmp.Or(failure, walk.CheckTrap(from, url))
	}
	if !f.hosts[urls.BareHost(url)] && over(len(f.hosts)+1, f.options.MaxHosts) && failure == nil {
		failure = fetch.Failf(storage.ReasonMaxHosts, "the site has more than %d hosts", f.options.MaxHosts)
	}
	if over(f.countVariant(url), f.options.MaxQueryVariants) && failure == nil {
		failure = fetch.Failf(storage.ReasonMaxQueryVariants,
			"its path has more than %d combinations of parameters", f.options.MaxQueryVariants)
	}
	if failure == nil {
		f.queue(offer)
	} else {
		f.skip(url, failure)
	}
}
