package sitewalk

import (
	"cmp"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/sample"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// offer completes the queue entry for a page's link: with its group if it is doubtful, and with a hold if that makes it wait.
func (f *frontier) offer(page *storage.Page, source *shape.Source, link link, offer storage.QueuedURL) storage.QueuedURL {
	if walk.CheckLink(link.url, link.nofollow) != nil {
		return asAction(offer)
	}
	// What a page names in its head is no machinery, if the page is none.
	if f.options.ReadFamilies || link.isReference && !source.Doubtful {
		return offer
	}
	group := source.Group(link.url, link.nofollow)
	offer.Lead.Group = group.Name()
	if source.Doubtful {
		offer.Lead.Source = page.Lead.Group
	}
	switch {
	case group.Tie == shape.Direct:
	case group.Tie == shape.Unproven:
		offer.Hold = storage.HoldUnlinked
	case !f.sampler.Admits(offer.Lead.Group):
		offer.Hold = storage.HoldFamily
	}
	return offer
}

// withLink adds to an offer what its link looks like, if that will put it in a group. Most pages' links need not be unpacked.
func (f *frontier) withLink(offer storage.QueuedURL, links func() map[string]record.Label) storage.QueuedURL {
	state, known := f.known[offer.URL]
	tie := shape.GroupNamed(offer.Lead.Group).Tie
	isNews := !known || offer.Hold != storage.HoldFamily || tie > shape.GroupNamed(state.leadOrNone().Group).Tie
	if offer.Lead.Group != "" && tie > shape.Indirect && isNews {
		link := links()[offer.URL]
		offer.Lead.Region, offer.Lead.Wording = link.Region, sample.Wording(link.Anchor)
	}
	return offer
}

// asAction holds a URL in a group that is never read. If it only seemed an action, another link or a sitemap can still free it.
func asAction(offer storage.QueuedURL) storage.QueuedURL {
	offer.Hold = storage.HoldFamily
	offer.Lead.Group = shape.Group{Tie: shape.Action, Pattern: shape.Parse(offer.URL).Pattern()}.Name()
	return offer
}

// holdInGroup makes a new URL wait in its group, or moves one to a group that is better tied to the site.
func (f *frontier) holdInGroup(offer storage.QueuedURL) {
	state, known := f.known[offer.URL]
	tie := shape.GroupNamed(offer.Lead.Group).Tie
	switch {
	case state.hold == storage.HoldFamily:
		if tie > shape.GroupNamed(state.leadOrNone().Group).Tie {
			f.queue(offer)
		}
	case known: // It is to be read, if it is not too deep.
		if state.hold == storage.HoldTooDeep && tie != shape.Action {
			f.add(storage.QueuedURL{URL: offer.URL, Depth: offer.Depth, Hold: storage.HoldUnlinked}, "")
		}
	case f.isFull(offer.Lead.Group) && !f.sampler.IsOpen(offer.Lead.Group): // Only the link is recorded.
	case f.aside <= 10*minGroupSize || !over(f.aside/asideFactor, f.options.MaxURLs):
		f.queue(offer)
	case tie > shape.Indirect:
		f.dropped[storage.ReasonMaxURLs] = true
	}
}

// asideFactor is how many times MaxURLs all groups together may hold.
const asideFactor = 3

// minGroupSize is how many URLs of a group are kept however low MaxURLs is.
const minGroupSize = 1000

// isFull reports whether a group has a tenth of MaxURLs. Of further URLs only the links are recorded, unless it is content.
func (f *frontier) isFull(group string) bool {
	size := f.sampler.Size(group)
	return size >= minGroupSize && over(10*size+1, f.options.MaxURLs)
}

// leaveGroup ends a URL's wait in its group, if it has one.
func (f *frontier) leaveGroup(url string) {
	if state := f.known[url]; state.hold == storage.HoldFamily {
		f.aside--
		f.sampler.Forget(url, state.leadOrNone().Group)
	}
}

// leadOf returns the lead for the record of a URL in a chain of redirects, which began at a URL with the lead first.
func (f *frontier) leadOf(url string, first storage.Lead) storage.Lead {
	if state, known := f.known[url]; known && state.hold != storage.HoldFamily {
		return state.leadOrNone()
	}
	return storage.Lead{Source: first.Group}
}

// letGo queues URLs that waited in their groups.
func (f *frontier) letGo(held []storage.QueuedURL) {
	for _, queued := range held {
		if f.isFull(queued.Lead.Group) && f.sampler.IsOpen(queued.Lead.Group) {
			f.dropped[storage.ReasonMaxURLs] = true // It may have turned others away.
		}
		queued.Hold = ""
		f.add(queued, "")
	}
}

// releaseSamples lets doubtful URLs go until there is something to read, or none is owed a request.
func (f *frontier) releaseSamples() {
	for len(f.ready) == 0 {
		next := f.sampler.Next()
		if len(next) == 0 {
			return
		}
		f.letGo(next)
	}
}

// skipFamilies records the URLs that were not worth a request, once the crawl will make no more. If it was
// cut short, those that are undecided stay in the queue.
func (f *frontier) skipFamilies(drained bool) {
	decided := drained && len(f.ready) == 0 && len(f.sampler.Next()) == 0
	sampled := fetch.Failf(storage.ReasonFamily, "not read: a sample of the URLs like it was no content")
	untried := fetch.Failf(storage.ReasonFamily, "not read: only pages that may be utility pages link to it")
	for _, queued := range f.sampler.Rejected(decided) {
		switch {
		case shape.GroupNamed(queued.Lead.Group).Tie == shape.Action:
			f.skip(queued.URL, cmp.Or(walk.CheckLink(queued.URL, true), sampled))
		case f.sampler.WasSampled(queued.Lead.Group):
			f.skip(queued.URL, sampled)
		default:
			f.skip(queued.URL, untried)
		}
	}
}

// isSetAside reports whether a record is of a URL that was left unread for its family, as an action, or by the caller.
func isSetAside(page *storage.Page) bool {
	return page.Outcome == storage.OutcomeSkipped &&
		(page.Reason == storage.ReasonFamily || page.Reason == storage.ReasonAction || page.Reason == storage.ReasonExcluded)
}
