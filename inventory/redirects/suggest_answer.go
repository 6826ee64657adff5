package redirects

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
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

// answerFor decides what became of an old page that the new crawl does not show.
func (p *pastCrawls) answerFor(s *snapshot.Snapshot, comparison *changes.Comparison, row *model.Row) lastAnswer {
	answer := p.answers[addressOf(p.site.live(row.URL))]
	switch answer.fate {
	case fateUnmet:
		return p.unmet(s, comparison, row)
	case fateUnknown:
		answer.text = "it " + answer.text
	case fateRedirected:
		switch end := p.answers[addressOf(answer.to)]; {
		case p.site.has(answer.to):
		case !p.hosts[urls.BareHost(answer.to)] && !answer.temporary, end.fate == fateLive:
			answer.fate = fateLive // It was sent to another site, or to a file.
		case end.fate == fateUnknown:
			return lastAnswer{fate: fateUnknown, text: "it " + answer.text + ", which " + end.text}
		}
	default:
	}
	return answer
}

// unmet is [pastCrawls.answerFor] for a URL that no later crawl came across.
func (p *pastCrawls) unmet(s *snapshot.Snapshot, comparison *changes.Comparison, row *model.Row) lastAnswer {
	var doubt string
	switch {
	case comparison != nil:
		doubt = comparison.After.AbsenceUnknown(row.URL)
	case p.movesHost(s):
		return lastAnswer{fate: fateGone, text: "is on the old host"}
	case !p.site.Crawl.Complete || p.site.Report.Narrow || p.site.Report.Standing != storage.StandingSound:
		doubt = fmt.Sprintf("crawl %d did not read the whole site", p.site.Crawl.ID)
	}
	if doubt != "" {
		return lastAnswer{fate: fateUnknown, text: doubt}
	}
	return lastAnswer{fate: fateGone, text: "is no longer linked, and was not requested"}
}
