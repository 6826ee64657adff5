package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/storage"
)

// relationRules judge the hreflang, next and prev links between pages.
func relationRules() []Rule {
	return []Rule{{
		ID: "hreflang.invalid", Severity: Error, Title: "Invalid hreflang codes", Local: true,
		When: "An hreflang is not a two-letter language, with or without a script and a two-letter country, or its href is no web address.",
		Why:  "Google ignores the entry, even if it is a valid language tag such as es-419.",
		Fix:  "Use an ISO 639-1 language and an ISO 3166-1 country, as in en or en-GB. For a group of countries, add an entry for each.",
		Check: perAlternate(func(p *Pass, alternate storage.Relation) {
			fault := textcheck.HreflangFault(code(alternate))
			if fault == "" && alternate.URL == "" {
				fault = "has no web address"
			}
			if fault != "" {
				p.Report(Fault{
					Message: "The hreflang " + phrase.Quote(alternate.Hreflang) + " " + fault, Evidence: describeRelation(alternate),
					Subject: code(alternate), Cause: code(alternate) + " " + fault,
				})
			}
		}), NeedsHreflang: true,
	}, {
		ID: "hreflang.no-return", Severity: Error, Title: "hreflang without a return link", Local: true,
		When:  "A page's hreflang names another, whose own hreflang does not name it back.",
		Why:   "Engines ignore a pair that only one side declares.",
		Fix:   "Give every translation the same full list.",
		Check: perRecord(checkReturnLinks), NeedsHreflang: true,
	}, {
		ID: "hreflang.bad-target", Severity: Error, Title: "hreflang to pages that cannot be indexed", Local: true,
		When: "An hreflang names a URL that fails, redirects, is noindex, is disallowed or has another canonical. " +
			"One on another site is judged by the outside check, if it is dead or redirects for good.",
		Why:   "Engines ignore the entry, and may show visitors the wrong language.",
		Fix:   "Name the translation's own canonical URL, or drop the entry.",
		Check: perAlternate(checkHreflangTarget), NeedsHreflang: true,
	}, {
		ID: "hreflang.conflict", Severity: Error, Title: "hreflang entries that disagree", Local: true,
		When:  "A page gives one code several URLs. Several codes may share a URL.",
		Why:   "Engines cannot tell which is meant.",
		Fix:   "Keep one URL for each code.",
		Check: withAlternates(checkHreflangConflicts), NeedsHreflang: true,
	}, {
		ID: "hreflang.no-self", Severity: Notice, Title: "hreflang that leaves out its own page", Local: true,
		When: "A page has hreflang entries, but none for itself.",
		Why:  "Engines are not told which language the page itself stands for.",
		Fix:  "Add an entry with the page's own URL.",
		Check: withAlternates(func(p *Pass, page *Page, _ []storage.Relation) {
			if noneLeadsTo(p, page.Record, page.Record) {
				p.Report(Fault{Message: "Its hreflang entries leave out the page itself"})
			}
		}), NeedsHreflang: true,
	}, {
		ID: "hreflang.no-default", Severity: Notice, Title: "hreflang without x-default", Local: true,
		When: "A page has hreflang entries for several URLs, but no x-default.",
		Why:  "Engines choose for themselves what to show to speakers of other languages.",
		Fix:  "Add an x-default entry for the page that suits them best.",
		Check: withAlternates(func(p *Pass, _ *Page, alternates []storage.Relation) {
			namesOther := func(alternate storage.Relation) bool { return alternate.URL != alternates[0].URL }
			isDefault := func(alternate storage.Relation) bool { return code(alternate) == textcheck.DefaultCode }
			if slices.ContainsFunc(alternates, namesOther) && !slices.ContainsFunc(alternates, isDefault) {
				p.Report(Fault{Message: "Its hreflang entries have no x-default"})
			}
		}), NeedsHreflang: true,
	}, {
		ID: "hreflang.lang-mismatch", Severity: Warning, Title: "hreflang that disagrees with the page's language", Local: true,
		When:  "A page's hreflang for itself has another language than its html element.",
		Why:   "One of them is wrong, and engines or screen readers go by it.",
		Fix:   "Make both say the language that the page is written in.",
		Check: withAlternates(checkHreflangLanguage), NeedsHreflang: true,
	}, {
		ID: "hreflang.relative", Severity: Warning, Title: "Relative hreflang URLs", Local: true,
		When: "An hreflang's href is not an absolute URL.",
		Why:  "Google asks for whole URLs there, and may ignore others.",
		Fix:  "Write the scheme and host too.",
		Check: perAlternate(func(p *Pass, alternate storage.Relation) {
			if isRelative(alternate) && textcheck.HreflangFault(code(alternate)) == "" {
				p.Report(Fault{Message: "Its hreflang entries have relative URLs", Evidence: describeRelation(alternate)})
			}
		}), NeedsHreflang: true,
	}, {
		ID: "hreflang.unlinked", Severity: Notice, Title: "Translations that nothing links to",
		When: "An hreflang names a page that no ordinary link leads to.",
		Why:  "hreflang is no link: it passes no weight, and visitors cannot follow it.",
		Fix:  "Add a language switcher made of plain links.",
		Check: given(needsAllLinks, perRecord(func(p *Pass, r *Record) {
			for _, url := range translationsOf(p, r) {
				if target := p.Record(url); r.Judged() && target.Judged() && target != r && target.Graph.Inbound == 0 && url != p.Home {
					p.Report(Fault{
						URL: url, Message: "Is named by an hreflang, but no page links to it",
						Evidence: "named on " + short(p, r.URL), PartOf: engine.CauseID("graph.orphan", ""),
					})
				}
			}
		})), NeedsHreflang: true,
	}, {
		ID: "pagination.broken", Severity: Notice, Title: "Faulty next and prev links",
		When: "A rel next or prev link element fails, goes round in a loop, " +
			"is not matched by the page that it names, or has no ordinary link beside it.",
		Why:   "Engines and browsers that use these are misled, and Google follows only ordinary links.",
		Fix:   "Have each page's next and prev name its neighbours, and link to those in the body too.",
		Check: checkPagination,
	}}
}

// withAlternates makes a rule's Check of a function that is shown each indexable page with hreflang.
func withAlternates(check func(*Pass, *Page, []storage.Relation)) func(*Pass) {
	return perIndexable(func(p *Pass, page *Page) {
		if alternates := relationsOf(page, "alternate"); alternates != nil {
			check(p, page, alternates)
		}
	})
}

func perAlternate(check func(*Pass, storage.Relation)) func(*Pass) {
	return withAlternates(func(p *Pass, _ *Page, alternates []storage.Relation) {
		for _, alternate := range alternates {
			check(p, alternate)
		}
	})
}

func code(alternate storage.Relation) string {
	return strings.ToLower(strings.TrimSpace(alternate.Hreflang))
}

func checkHreflangTarget(p *Pass, alternate storage.Relation) {
	url := alternate.URL
	if url == "" {
		return
	}
	unknownIfUnjudged(p, url)
	fault := Fault{Evidence: "for " + code(alternate), Target: url, Cause: url}
	kind, detail := outsideFlaw(p, url)
	if kind != "" {
		fault.Check = storage.CheckOutside
	} else if p.OnSite(url) {
		target := knownTarget(p, url)
		if kind, detail = flawOf(p, target); kind != "" {
			fault.PartOf = widerCause(p, target, kind)
		}
	}
	// An x-default may be a page that sends each visitor on to their own language.
	if kind != "" && (kind != flawRedirects || code(alternate) != textcheck.DefaultCode) {
		fault.Message = fmt.Sprintf("An hreflang names %s, which %s", short(p, url), detail)
		p.Report(fault)
	}
}

func checkReturnLinks(p *Pass, r *Record) {
	if !r.Judged() {
		return
	}
	for _, url := range translationsOf(p, r) {
		target := knownTarget(p, url)
		unknownIfKeptOut(p, target)
		// If it names a URL that leads here, its entry is at fault, and that is a bad target.
		if target.Judged() && target != r && noneLeadsTo(p, target, r) {
			p.Report(Fault{
				URL: r.URL, Message: "Its hreflang names " + short(p, url) + ", which does not name it back", Target: url, Cause: url,
			})
		}
	}
}

// noneLeadsTo reports whether it is sure that no URL in the hreflang of one page leads to another. One that was not read might.
func noneLeadsTo(p *Pass, from, page *Record) bool {
	named := translationsOf(p, from)
	if slices.ContainsFunc(named, func(url string) bool { return leadsTo(p.Record(url), page) }) {
		return false
	}
	if isList(p) && slices.ContainsFunc(named, func(url string) bool { return p.Record(url) == nil && p.OnSite(url) }) {
		p.Unknown(reasonNotRead, page.URL)
		return false
	}
	return true
}

func checkHreflangConflicts(p *Pass, _ *Page, alternates []storage.Relation) {
	byCode := map[string]string{}
	for _, alternate := range alternates {
		code, url := code(alternate), alternate.URL
		if url == "" || textcheck.HreflangFault(code) != "" {
			continue
		}
		if other, known := byCode[code]; known && other != url {
			p.Report(Fault{
				Message:  "The hreflang " + phrase.Quote(code) + " has several URLs",
				Evidence: short(p, other) + " and " + short(p, url), Subject: code, Cause: code,
			})
		}
		byCode[code] = url
	}
}

func checkHreflangLanguage(p *Pass, page *Page, alternates []storage.Relation) {
	lang, own := strings.TrimSpace(page.Details.Lang), ""
	for _, alternate := range alternates {
		if code := code(alternate); alternate.URL == page.URL && code != textcheck.DefaultCode && textcheck.HreflangFault(code) == "" {
			own = code
			if textcheck.PrimaryLanguage(code) == textcheck.PrimaryLanguage(lang) {
				return
			}
		}
	}
	if own != "" && lang != "" && textcheck.LanguageFault(lang) == "" {
		message := fmt.Sprintf("Its hreflang for itself is %s, but its lang is %s", phrase.Quote(own), phrase.Quote(lang))
		p.Report(Fault{Message: message, Cause: message})
	}
}

// samePage reports whether two records are one, or one names the other as its canonical, as "?page=1" does its list.
func samePage(a, b *Record) bool {
	return a == b || a.OK() && b.OK() && (a.Canonical == b.URL || b.Canonical == a.URL)
}

func checkPagination(p *Pass) {
	next, prev := map[*Record]*Record{}, map[*Record]*Record{}
	report := func(r *Record, rel, fault string, target *Record) {
		p.Report(Fault{
			URL: r.URL, Message: fmt.Sprintf("Its rel=%s %s", rel, fault), Evidence: "it names " + short(p, target.URL),
			Target: target.URL, Subject: rel, Cause: rel + " " + fault,
		})
	}
	p.EachIndexable(func(page *Page) {
		for rel, neighbours := range map[string]map[*Record]*Record{"next": next, "prev": prev} {
			relations := relationsOf(page, rel)
			if relations == nil || relations[0].URL == "" || !p.OnSite(relations[0].URL) {
				continue
			}
			target := knownTarget(p, relations[0].URL)
			if target == nil || target.Locked() {
				continue
			}
			linked := slices.ContainsFunc(page.Links, func(link Link) bool {
				return link.Target != nil && samePage(link.Target.Final(), target.Final())
			})
			switch {
			case target.Fails() && linked: // That is a broken link.
			case target.Fails():
				report(page.Record, rel, "leads to a URL that fails", target)
			case target.Final() == page.Record:
				report(page.Record, rel, "is the page itself", target)
			case !linked:
				report(page.Record, rel, "has no ordinary link beside it", target)
			case target.Final() != nil:
				neighbours[page.Record] = target.Final()
			}
		}
	})
	p.Finally(func() {
		walked := map[*Record]*Record{} // from each page to the one whose walk met it
		for start := range p.Records() {
			// A page with copies, such as / and /index.html, is the neighbour of both.
			if after := next[start]; after != nil && prev[after] != nil &&
				!samePage(prev[after], start) && prev[after].ContentHash != start.ContentHash {
				report(start, "next", "leads to a page whose rel=prev is another", after)
			}
			for r := start; next[r] != nil && walked[r] == nil; r = next[r] {
				walked[r] = start
				if walked[next[r]] == start {
					report(r, "next", "closes a loop", next[r])
				}
			}
		}
	})
}
