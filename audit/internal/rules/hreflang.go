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

func hreflangRules() []Rule {
	return []Rule{{
		ID: "hreflang.invalid", Severity: Error, Title: "Invalid hreflang codes", Local: true,
		When:  "An hreflang is not a language, with or without a script and a region, or its href is no web address.",
		Why:   "Engines ignore the entry.",
		Fix:   "Use an ISO 639-1 language and an ISO 3166-1 region, as in en or en-GB.",
		Check: perAlternate(checkHreflangCode), NeedsHreflang: true,
	}, {
		ID: "hreflang.no-return", Severity: Error, Title: "hreflang without a return link", Local: true,
		When:  "A page's hreflang names another, whose own hreflang does not name it back.",
		Why:   "Engines ignore a pair that only one side declares.",
		Fix:   "Give every translation the same full list.",
		Check: perRecord(checkReturnLinks), NeedsHreflang: true,
	}, {
		ID: "hreflang.bad-target", Severity: Error, Title: "hreflang to pages that cannot be indexed", Local: true,
		When:  "An hreflang names a URL that fails, redirects, is noindex, is disallowed or has another canonical.",
		Why:   "Engines ignore the entry, and may show visitors the wrong language.",
		Fix:   "Name the translation's own canonical URL, or drop the entry.",
		Check: perAlternate(checkHreflangTarget), NeedsHreflang: true,
	}, {
		ID: "hreflang.conflict", Severity: Error, Title: "hreflang entries that disagree", Local: true,
		When:  "A page gives one code several URLs, or one URL several languages. Regions of one language may share a URL.",
		Why:   "Engines cannot tell which is meant.",
		Fix:   "Keep one URL for each code.",
		Check: withAlternates(checkHreflangConflicts), NeedsHreflang: true,
	}, {
		ID: "hreflang.no-self", Severity: Notice, Title: "hreflang that leaves out its own page", Local: true,
		When:  "A page has hreflang entries, but none for itself.",
		Why:   "Engines are not told which language the page itself stands for.",
		Fix:   "Add an entry with the page's own URL.",
		Check: withAlternates(checkHreflangSelf), NeedsHreflang: true,
	}, {
		ID: "hreflang.no-default", Severity: Notice, Title: "hreflang without x-default", Local: true,
		When:  "A page has hreflang entries, but no x-default.",
		Why:   "Engines choose for themselves what to show to speakers of other languages.",
		Fix:   "Add an x-default entry for the page that suits them best.",
		Check: withAlternates(checkHreflangDefault), NeedsHreflang: true,
	}, {
		ID: "hreflang.lang-mismatch", Severity: Warning, Title: "hreflang that disagrees with the page's language", Local: true,
		When:  "A page's hreflang for itself has another language than its html element.",
		Why:   "One of them is wrong, and engines or screen readers go by it.",
		Fix:   "Make both say the language that the page is written in.",
		Check: withAlternates(checkHreflangLanguage), NeedsHreflang: true,
	}, {
		ID: "hreflang.relative", Severity: Warning, Title: "Relative hreflang URLs", Local: true,
		When:  "An hreflang's href is not an absolute URL.",
		Why:   "Google asks for whole URLs there, and may ignore others.",
		Fix:   "Write the scheme and host too.",
		Check: perAlternate(checkHreflangRelative), NeedsHreflang: true,
	}, {
		ID: "hreflang.unlinked", Severity: Notice, Title: "Translations that nothing links to",
		When:  "An hreflang names a page that no ordinary link leads to.",
		Why:   "hreflang is no link: it passes no weight, and visitors cannot follow it.",
		Fix:   "Add a language switcher made of plain links.",
		Check: checkHreflangUnlinked, NeedsHreflang: true,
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

func checkHreflangCode(p *Pass, alternate storage.Relation) {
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
}

func checkHreflangTarget(p *Pass, alternate storage.Relation) {
	if alternate.URL == "" {
		return
	}
	// An x-default may be a page that sends each visitor on to their own language.
	target := knownTarget(p, alternate.URL)
	if kind, detail := knownFlaw(p, target); kind != "" && (kind != flawRedirects || code(alternate) != textcheck.DefaultCode) {
		p.Report(Fault{
			Message:  fmt.Sprintf("An hreflang names %s, which %s", short(p, alternate.URL), detail),
			Evidence: "for " + code(alternate), Target: alternate.URL, Cause: alternate.URL, PartOf: widerCause(p, target, kind),
		})
	}
}

func checkReturnLinks(p *Pass, r *Record) {
	if !r.Judged() {
		return
	}
	for _, url := range usageOf(p, r).translations {
		target := knownTarget(p, url)
		unknownIfKeptOut(p, target)
		if !target.Judged() || target == r {
			continue
		}
		// If it names a URL that leads here, its entry is at fault, and that is a bad target.
		if noneLeadsTo(p, usageOf(p, target).translations, r) {
			p.Report(Fault{
				URL: r.URL, Message: "Its hreflang names " + short(p, url) + ", which does not name it back", Target: url, Cause: url,
			})
		}
	}
}

// noneLeadsTo reports whether it is sure that none of some URLs leads to a page. One that was not read might.
func noneLeadsTo(p *Pass, named []string, page *Record) bool {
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
	byCode, byURL := map[string]string{}, map[string]string{}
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
		if other, known := byURL[url]; known && code != textcheck.DefaultCode &&
			textcheck.PrimaryLanguage(other) != textcheck.PrimaryLanguage(code) {
			p.Report(Fault{
				Message:  "One URL has several hreflang languages",
				Evidence: fmt.Sprintf("%s is both %s and %s", short(p, url), other, code), Subject: url, Cause: "languages",
			})
		}
		byCode[code] = url
		if code != textcheck.DefaultCode {
			byURL[url] = code
		}
	}
}

func checkHreflangSelf(p *Pass, page *Page, _ []storage.Relation) {
	if noneLeadsTo(p, usageOf(p, page.Record).translations, page.Record) {
		p.Report(Fault{Message: "Its hreflang entries leave out the page itself"})
	}
}

func checkHreflangDefault(p *Pass, page *Page, alternates []storage.Relation) {
	namesOther := slices.ContainsFunc(alternates, func(alternate storage.Relation) bool { return alternate.URL != page.URL })
	if namesOther && !slices.ContainsFunc(alternates,
		func(alternate storage.Relation) bool { return code(alternate) == textcheck.DefaultCode }) {
		p.Report(Fault{Message: "Its hreflang entries have no x-default"})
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

func checkHreflangRelative(p *Pass, alternate storage.Relation) {
	if isRelative(alternate) {
		p.Report(Fault{Message: "Its hreflang entries have relative URLs", Evidence: describeRelation(alternate)})
	}
}

func checkHreflangUnlinked(p *Pass) {
	if !needsAllLinks(p) {
		return
	}
	eachRecord(p, func(r *Record) {
		for _, url := range usageOf(p, r).translations {
			if target := p.Record(url); r.Judged() && target.Judged() && target != r && target.Graph.Inbound == 0 && url != p.Home {
				p.Report(Fault{
					URL: url, Message: "Is named by an hreflang, but no page links to it",
					Evidence: "named on " + short(p, r.URL), PartOf: engine.CauseID("graph.orphan", ""),
				})
			}
		}
	})
}
