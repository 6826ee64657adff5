package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/storage"
)

func outsideRules() []Rule {
	const outside = storage.CheckOutside
	return []Rule{{
		ID: "outside.broken", Severity: Warning, Title: "Dead links to other sites", Local: true, NeedsCheck: outside,
		When: "A page's link, frame or refresh names a URL on another site that is dead: it answers 404 or 410, " +
			"its host's name does not exist, or it has failed for days. A link that a visitor wrote (rel ugc) is a notice.",
		Why:   "Visitors reach an error, and the page looks neglected.",
		Fix:   "Link to where the page now is or to an archived copy, or remove the link.",
		Check: perReference(outside, judgeDeadLink), AlsoJudges: anyPage,
	}, {
		ID: "outside.moved", Severity: Notice, Title: "Links to pages that have moved", Local: true, NeedsCheck: outside,
		When: "A link to another site redirects for good to another address, or from HTTP to HTTPS. " +
			"A change of www, case, last slash, index file, query, country or language is passed over. " +
			"So are shorteners, resolvers, affiliate, share and visitors' links, aliases such as latest, signed URLs and login walls.",
		Why:   "The link breaks on the day that the redirect is dropped or the old domain lapses.",
		Fix:   "Check that it is still the page that you meant, and link straight to it.",
		Check: perReference(outside, judgeMovedLink), AlsoJudges: anyPage,
	}, {
		ID: "outside.homepage", Severity: Warning, Title: "Deep links that land on a homepage", Local: true, NeedsCheck: outside,
		When: "A link to an inner page of another site redirects to a homepage, and is none of the kinds that are meant to redirect. " +
			"It is a notice if the redirect is temporary, or a visitor wrote the link.",
		Why:   "The page is most likely gone, and visitors do not find what you sent them to.",
		Fix:   "Link to where the page now is or to an archived copy, or remove the link.",
		Check: perReference(outside, judgeLandingLink), AlsoJudges: anyPage, NoContent: true,
	}}
}

// linkRels has a rel value of each outside URL on a page, if all the links to it there have that.
type linkRels struct {
	page *Record
	rels map[string]string
}

const visitors, sponsored = "ugc", "sponsored"

// relOf returns [visitors] or [sponsored] if all of a page's links to a URL are so marked, and otherwise "".
func relOf(p *Pass, page *Page, url string) string {
	last := engine.Shared(p, func(*Pass) *linkRels { return new(linkRels) })
	if last.page == page.Record {
		return last.rels[url]
	}
	*last = linkRels{page.Record, map[string]string{}}
	for i := range page.Links {
		link := &page.Links[i]
		rel := ""
		for value := range strings.FieldsSeq(link.Rel) {
			if value == visitors || value == sponsored && rel == "" {
				rel = value
			}
		}
		if earlier, known := last.rels[link.URL]; known && earlier != rel {
			rel = ""
		}
		last.rels[link.URL] = rel
	}
	return last.rels[url]
}

// isDeclared reports whether a page's canonical or hreflang names a URL, so that their rules report what is wrong with it.
func isDeclared(page *Page, url string) bool {
	isAlternate := func(r storage.Relation) bool {
		return r.Rel == "alternate" && r.URL == url && r.Source != storage.SourceBody
	}
	return page.Canonical == url || page.Judged() && slices.ContainsFunc(page.Details.Relations, isAlternate)
}

func judgeDeadLink(p *Pass, page *Page, ref Reference) (Fault, bool) {
	if ref.Role == storage.RoleCanonical || ref.Role == storage.RoleHreflang {
		return Fault{}, false
	}
	if !isDead(ref.Result) || isDeclared(page, ref.URL) {
		unknownIfUntold(p, ref.URL)
		return Fault{}, false
	}
	fault := Fault{Message: fmt.Sprintf("Links to %s, which %s", short(p, ref.URL), describeDeath(p, ref.Result))}
	fault.Evidence = describeReference(ref)
	if relOf(p, page, ref.URL) == visitors {
		fault.Severity = Notice
	}
	blameHost(p, &fault, ref.Result, "Links to")
	return fault, true
}

// landing returns where a live link ends, if it redirects.
func landing(ref Reference) (textcheck.Move, bool) {
	if ref.Role != storage.RoleLink || !isAlive(ref.Result) || ref.Result.FinalURL == "" {
		return textcheck.Move{}, false
	}
	return textcheck.Move{From: ref.URL, To: ref.Result.FinalURL}, true
}

func judgeMovedLink(p *Pass, page *Page, ref Reference) (Fault, bool) {
	whole, redirects := landing(ref)
	move, moved := permanentMove(ref.Result)
	if !redirects || !moved || relOf(p, page, ref.URL) != "" || isDeclared(page, ref.URL) {
		return Fault{}, false
	}
	isWorthAnEdit := judgedOnce[worthAnEdit](p, ref.URL, func() bool {
		return (!move.IsSlight() || move.IsUpgrade()) && !move.IsMeant() && !whole.IsMeant() && !whole.EndsAtHomepage()
	})
	if !isWorthAnEdit {
		return Fault{}, false
	}
	fault := Fault{Message: fmt.Sprintf("Links to %s, which has moved to %s", short(p, ref.URL), short(p, move.To))}
	fault.Evidence = describeReference(ref)
	if move.IsUpgrade() && judgedOnce[isSlight](p, ref.URL, move.IsSlight) {
		widen(&fault, "https", "Links over HTTP to other sites that have moved to HTTPS")
		fault.PartOf = engine.CauseID("security.http-link", otherSites)
	} else {
		blameRewrite(p, &fault, move, "Links to pages under")
	}
	return fault, true
}

func judgeLandingLink(p *Pass, page *Page, ref Reference) (Fault, bool) {
	whole, redirects := landing(ref)
	if !redirects || !judgedOnce[endsAtHomepage](p, ref.URL, whole.EndsAtHomepage) || relOf(p, page, ref.URL) == sponsored {
		return Fault{}, false
	}
	fault := Fault{Message: fmt.Sprintf("Links to %s, which now lands on the homepage %s", short(p, ref.URL), whole.To)}
	fault.Evidence = describeReference(ref)
	if move, moved := permanentMove(ref.Result); !moved || !move.EndsAtHomepage() || relOf(p, page, ref.URL) == visitors {
		fault.Severity = Notice
	}
	return fault, true
}

// These remember a judgement of each URL, as a footer has the same links on every page.
type (
	worthAnEdit    map[string]bool
	endsAtHomepage map[string]bool
	isDelivered    map[string]bool
	isSlight       map[string]bool
)

func judgedOnce[T ~map[string]bool](p *Pass, url string, judge func() bool) bool {
	known := engine.Shared(p, func(*Pass) T { return T{} })
	answer, judged := known[url]
	if !judged {
		answer = judge()
		known[strings.Clone(url)] = answer
	}
	return answer
}
