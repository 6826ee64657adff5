package sitewalk

import (
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// gateSample is how many of the start page's links must turn the crawler back for the whole site to count as gated.
const gateSample = 3

// takeCookies keeps the start page's cookies for the pages that turn the crawler back. If the whole site seems to, they
// go with every request, which saves asking twice. That is settled before the queue, so timing has no part in it.
func (r *run) takeCookies(ctx context.Context, start []*record.Record) error {
	pass := walk.NewPass(start)
	r.walker.Pass, r.verifier.Pass = pass, pass
	var sample []string
	for _, target := range start[len(start)-1].Outline.Targets {
		if len(sample) < gateSample && r.mayShowGate(target.URL, start) && !target.Nofollow {
			sample = append(sample, target.URL)
		}
	}
	if len(sample) < gateSample || over(1+gateSample, r.options.MaxPages) {
		return nil
	}
	var answers []*record.Record
	for _, url := range sample {
		answer, err := r.verifier.Visit(ctx, urls.Target{URL: url}, nil)
		if err != nil {
			return err
		}
		answers = append(answers, answer)
	}
	r.noteStale(answers)
	gated, err := r.isGated(ctx, answers)
	if gated || err != nil {
		r.cookies = pass.Cookies
		return err
	}
	for _, answer := range answers {
		if !r.frontier.known[answer.Page.URL].recorded {
			r.walker.Preload(answer, nil)
		}
	}
	return nil
}

// mayShowGate reports whether a link leads from the start page to another that would be sent its cookies.
func (r *run) mayShowGate(url string, start []*record.Record) bool {
	if !urls.IsWeb(url) || urls.RequestURI(url) == "/" || urls.IsAsset(url) || !r.mayVisitEarly(url) {
		return false
	}
	isHop := func(hop *record.Record) bool { return hop.Page.URL == url }
	return !slices.ContainsFunc(start, isHop) && r.walker.Pass.Cookies.For(url) != ""
}

// isGated reports whether all of some pages needed the cookies, or without them give one and the same notice instead.
func (r *run) isGated(ctx context.Context, answers []*record.Record) (bool, error) {
	if !slices.ContainsFunc(answers, func(answer *record.Record) bool { return !answer.Page.WithSession }) {
		return true, nil
	}
	differs := func(answer *record.Record) bool { return gistOf(answer) != gistOf(answers[0]) }
	if slices.ContainsFunc(answers, differs) {
		return false, nil
	}
	answer, err := r.verifier.Visit(ctx, urls.Target{URL: answers[0].Page.URL}, r.verifier.Pass.Cookies)
	return err == nil && answer.Page.Outcome == storage.OutcomeOK && differs(answer), err
}

// gist is what an answer says, whichever URL it is for.
type gist struct {
	status            int
	location, visible string
	text              storage.Hash
}

func gistOf(answer *record.Record) gist {
	location, _, _ := strings.Cut(answer.Location.URL, "?")
	return gist{answer.Page.Status, location, answer.Page.VisibleHash, answer.Page.Blobs.Text}
}
