package rules

import (
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
)

// A soft 404 takes two edits, each with its rule: the server's status, once for the site, and the links to each URL.

func softNotFoundRule() Rule {
	return Rule{
		ID: "http.soft-404", Severity: Warning, Title: "Missing pages that answer 200", Local: true,
		When: "A page that is short or noindex says that it was not found, " +
			"or the URL of a document or a download answers with an app's empty shell.",
		Why: "Crawlers keep coming back to it and may index it, and link checkers take it for a page.",
		Fix: "Answer 404 or 410 for pages that do not exist.",
		Check: perPage(func(p *Pass, page *Page) {
			switch wording := notFoundWording(p, page); wording {
			case "":
			case appShell:
				p.Report(Fault{Message: "Is a missing file, but answers 200", Evidence: appShell})
			default:
				p.Report(Fault{Message: "Says that it was not found, but answers 200", Evidence: phrase.Quote(wording)})
			}
		}), NoContent: true,
		FixedAtSource: func(_ *Pass, r *Record, _ string) bool { return fetch.MeansGone(r.Status) },
	}
}

func softNotFoundLinkRule() Rule {
	return Rule{
		ID: "link.soft-404", Severity: Warning, Title: "Links to pages that say they were not found", Local: true,
		When:  "A page links to a URL on the site that answers 200, but says that it was not found or is a missing file.",
		Why:   "Visitors reach an error, as they do by a broken link.",
		Fix:   "Correct or remove the link, or bring the target back or redirect it.",
		Check: checkSoftNotFoundLinks, AlsoJudges: anyPage,
	}
}

const appShell = "an app's empty HTML shell"

// notFoundWording returns the words by which a page is a soft 404, or appShell, if it is one.
func notFoundWording(p *Pass, page *Page) string {
	if kindOf(p, page) != pagekind.SoftNotFound {
		return ""
	}
	return cmp.Or(pagekind.NotFoundWording(page.Page, &page.Details, page.Text), appShell)
}

// checkSoftNotFoundLinks keeps the linkers of each URL that may be a soft 404, since its page can come after theirs.
func checkSoftNotFoundLinks(p *Pass) {
	wordings := map[*Record]string{}
	linkers := map[*Record][]*Record{}
	p.EachPage(func(page *Page) {
		if wording := notFoundWording(p, page); wording != "" { // Its links are the error page's.
			wordings[page.Record] = wording
			return
		}
		delete(linkers, page.Record)
		for _, link := range oddLinks(p, page) {
			unknownIfUnread(p, link)
		}
		for i := range page.Links {
			target := page.Links[i].Target
			if target == nil || i > 0 && target == page.Links[i-1].Target {
				continue
			}
			final := target.Final()
			if final == nil || wordings[final] == "" && (final.Index <= page.Index || !mayBeMissing(final)) {
				continue
			}
			if known := linkers[target]; len(known) == 0 || known[len(known)-1] != page.Record {
				linkers[target] = append(known, page.Record)
			}
		}
	})
	eachRecord(p, func(target *Record) {
		if wording := wordings[target.Final()]; wording != "" {
			reportSoftNotFoundLinks(p, linkers[target], target, wording)
		}
	})
}

// mayBeMissing reports whether a record alone leaves open that its page is a soft 404.
func mayBeMissing(r *Record) bool {
	return r.OK() && (r.WordCount <= pagekind.MaxNotFoundWords || isNoindex(r))
}

func reportSoftNotFoundLinks(p *Pass, linkers []*Record, target *Record, wording string) {
	name := short(p, target.URL)
	if isRedirect(target) {
		name += ", which redirects to " + short(p, target.FinalURL)
	}
	fault, answer := "says that it was not found", phrase.Quote(wording)
	if wording == appShell {
		fault, answer = "is a missing file", appShell
	}
	for _, linker := range linkers {
		p.Report(Fault{
			URL: linker.URL, Message: fmt.Sprintf("Links to %s, which %s", name, fault),
			Evidence: "it answers 200 with " + answer, Target: target.URL, Cause: target.URL,
		})
	}
}
