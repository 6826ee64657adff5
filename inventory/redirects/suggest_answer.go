package redirects

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// pageFate is what became of a page.
type pageFate int

const (
	fateUnmet   pageFate = iota // no crawl came across its URL again
	fateUnknown                 // one did, and got no answer that tells
	fateGone
	fateRedirected
	fateLive
)

// lastAnswer is what a crawl found at a URL.
type lastAnswer struct {
	fate pageFate
	// text says it in words that follow "the old URL".
	text string
	// The rest is for a redirect.
	to        string
	hops      int
	temporary bool
}

// answerIn reads a crawl's record. live maps the crawl's URLs to the published ones.
func answerIn(s *snapshot.Snapshot, row *model.Row, live func(string) string) lastAnswer {
	switch {
	case row.OK() && saysNotFound(row):
		return lastAnswer{fate: fateGone, text: "says that it was not found"}
	case row.OK() && s.Report.IsStandIn(row.URL), assess.IsEmptyAnswer(row.Page):
		return lastAnswer{fate: fateUnknown, text: "gave a stand-in for its page"}
	case row.OK(), row.Outcome == storage.OutcomeNotHTML:
		return lastAnswer{fate: fateLive}
	case row.Outcome == storage.OutcomeRedirect:
		return redirectAnswer(row, live)
	case row.Outcome == storage.OutcomeBroken && fetch.MeansGone(row.Status):
		return lastAnswer{fate: fateGone, text: fmt.Sprintf("answers %d", row.Status)}
	case row.Reason == storage.ReasonRedirectLoop, row.Reason == storage.ReasonBadRedirect:
		return lastAnswer{fate: fateGone, text: "has a redirect that leads nowhere"}
	}
	return lastAnswer{fate: fateUnknown, text: fmt.Sprintf("was not read (%s)", row.Reason)}
}

func redirectAnswer(row *model.Row, live func(string) string) lastAnswer {
	a := lastAnswer{fate: fateRedirected, to: live(row.FinalURL), hops: len(row.Redirects), temporary: assess.IsTemporaryRedirect(row.Page)}
	if addressOf(a.to) == addressOf(live(row.URL)) {
		return lastAnswer{} // Another spelling of the same address, whose own record tells.
	}
	a.text = fmt.Sprintf("answers %d and leads to %s", row.Status, urls.Short(live(row.URL), a.to))
	if a.hops > 1 {
		a.text += fmt.Sprintf(" in %d hops", a.hops)
	}
	return a
}

// confirms reports whether a temporary redirect is that of a page that has moved, and not one to a sign-in form or a notice.
func (a lastAnswer) confirms(s Suggestion, site *newSite) bool {
	return s.Confidence >= DefaultMinConfidence && (addressOf(s.To) == addressOf(a.to) || site.isHome(a.to))
}
