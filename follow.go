package sitewalk

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/pool"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Candidate is a URL that a crawl could visit, as it was first found.
type Candidate struct {
	// URL is normalised, in scope, and has passed [Options.Include] and [Options.Exclude].
	URL string
	// From is the page or sitemap that names it, or the URL whose redirects lead to it. It is empty for one
	// of [Options.URLs], and for the root of one of [Options.Hosts].
	From string
	// Anchor is the text of the first link to it on that page that has any. It is empty if no link led to it, and with [KeepMinimal].
	Anchor string
	// Depth is the number of clicks by which it was found: 1 in a sitemap, and 0 without a From. With priorities
	// there may be a shorter way, so limit depth by [Options.MaxDepth], which goes by the shortest.
	Depth int
}

// Decision is what [Wiring.Follow] makes of a candidate. The zero value visits it in its turn.
type Decision struct {
	// Skip keeps it from being requested. Its record has [storage.OutcomeSkipped] and [storage.ReasonExcluded],
	// and counts towards no limit. The crawl can still be complete.
	Skip bool
	// Priority puts it before the waiting URLs that have a lower one. It may be negative. Equal ones go in the order
	// in which they were found, and a redirect is followed at once.
	Priority int
}

func skippedByFollow() *fetch.Failure {
	return &fetch.Failure{Reason: storage.ReasonExcluded, Detail: "left out by the program that ran the crawl"}
}

// steering is what a frontier has of [Wiring.Follow]. Every URL that the frontier knows has been asked about, if it is to be.
type steering struct {
	decide func(Candidate) Decision // nil if the crawl is not steered
	start  string
	// priorities has the URLs that were allowed and have no record yet.
	priorities map[string]int
}

// allows reports whether Follow lets a URL be requested, and asks if it has not yet. links, if not nil, gives the anchor.
func (f *frontier) allows(candidate Candidate, links func() map[string]record.Label) bool {
	url := candidate.URL
	if f.decide == nil || f.isAllowed(url) || url == f.start {
		return true
	}
	if f.known[url].leftOut {
		return false
	}
	if urls.TooLong(url) || candidate.From != "" && walk.CheckAction(url) != nil {
		return true // It will get a record, and no request.
	}
	if links != nil {
		candidate.Anchor = strings.Clone(links()[url].Anchor)
	}
	candidate.URL = strings.Clone(url) // It may be part of a much longer string.
	decision := f.ask(candidate)
	if decision.Skip {
		f.skip(candidate.URL, skippedByFollow())
	} else {
		f.priorities[candidate.URL] = decision.Priority
	}
	return !decision.Skip
}

// isAllowed is allows without asking: a URL that has not been found yet is not allowed.
func (f *frontier) isAllowed(url string) bool {
	state, known := f.known[url]
	_, allowed := f.priorities[url]
	return f.decide == nil || allowed || known && !state.leftOut
}

// followPanic carries a panic in Follow out of the frontier, past the write of what was half done.
type followPanic struct{ error }

func (f *frontier) ask(candidate Candidate) Decision {
	defer func() {
		if cause := recover(); cause != nil {
			panic(followPanic{fmt.Errorf("asking Follow about %s: panic: %v\n%s", candidate.URL, cause, debug.Stack())})
		}
	}()
	return f.decide(candidate)
}

// recoverFollow turns a panic in Follow, and no other, into an error when deferred.
func recoverFollow(err *error) {
	switch cause := recover().(type) {
	case nil:
	case followPanic:
		*err = cause.error
	default:
		panic(cause)
	}
}

// lookAhead returns how many URLs may be handed to the workers. None can overtake those, so a steered
// crawl hands out no more than can be requested at once.
func (r *run) lookAhead() int {
	if r.wiring.Follow == nil {
		return maxUncommitted
	}
	return min(maxUncommitted, r.options.MaxInFlight, min(r.options.MaxPerHost, maxUncommitted)*max(len(r.frontier.hosts), 1))
}

// visit is a worker's task. Follow cannot be asked from there, so in a steered crawl it stops at the first redirect.
func (r *run) visit(ctx context.Context, queued storage.QueuedURL) (result visited, err error) {
	result = visited{url: queued.URL, depth: queued.Depth}
	admit := func(url string) *fetch.Failure {
		failure := cmp.Or(r.admitHop(queued.URL, url), checkAssetName(url)) // See settleAssets.
		if failure == nil && r.wiring.Follow != nil && url != queued.URL {
			result.undecided = true
			return skippedByFollow()
		}
		return failure
	}
	result.records, err = r.walker.Walk(ctx, queued.URL, r.cookies, admit)
	return result, err
}

// walkOn walks a result's redirects again on the crawl's own goroutine, as far as checkAsset and Follow allow.
func (r *run) walkOn(ctx context.Context, result *visited, checkAsset walk.Admit) (err error) {
	defer pool.Recover(&err) // As a worker would.
	admit := func(url string) *fetch.Failure {
		failure := cmp.Or(r.admitHop(result.url, url), checkAsset(url))
		if failure == nil && !r.frontier.allows(result.redirectTo(url), nil) {
			return skippedByFollow()
		}
		return failure
	}
	result.undecided = false
	result.records, err = r.walker.Walk(ctx, result.url, r.cookies, admit)
	return cmp.Or(context.Cause(ctx), err) // An extractor that was interrupted leaves only an error in its record.
}

func (v *visited) redirectTo(url string) Candidate {
	return Candidate{URL: url, From: v.url, Depth: v.depth}
}
