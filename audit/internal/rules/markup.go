package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func markupRules() []Rule {
	return []Rule{{
		ID: "head.tag-outside", Severity: Error, Title: "Tags outside the head", Local: true,
		When: "A title, description, canonical or hreflang tag ends up in the body, and the head lacks it; " +
			"or a robots tag that forbids something does.",
		Why: "Engines ignore a canonical or an hreflang there, and may miss the others.",
		Fix: "Move the tag into the head, before anything that ends the head early.",
		Check: perPage(func(p *Pass, page *Page) {
			closer := page.Details.HeadClosedBy
			for _, tag := range page.Details.OutsideHead {
				fault := Fault{Message: "Its " + tag + " tag is outside the head", Subject: tag, Cause: tag}
				if closer != "" {
					fault.Evidence = describeCloser(closer) + " ends the head before it"
					fault.Cause = tag + " " + closer
					fault.PartOf = engine.CauseID("head.closed-early", closer)
				}
				// Where it is the robots tag that makes the page noindex, its place still matters.
				if (page.Judged() || tag == "robots" && !page.Abnormal) && mattersInBody(page, tag) {
					p.Report(fault)
				}
			}
		}),
	}, {
		ID: "head.closed-early", Severity: Warning, Title: "Something ends the head early", Local: true,
		When: "The head holds text, or an element that belongs in the body, before some of its metadata.",
		Why:  "Parsers end the head there, and every tag after it falls into the body.",
		Fix:  "Move it into the body.",
		Check: perIndexable(func(p *Pass, page *Page) {
			if closer := page.Details.HeadClosedBy; closer != "" {
				p.Report(Fault{Message: describeCloser(closer) + " in the head ends it early", Cause: closer})
			}
		}),
	}, {
		ID: "html.base", Severity: Notice, Title: "Faulty base elements", Local: true,
		When: "A page has more than one base URL, or one that is no web address.",
		Why:  "The base decides where every relative link leads, and only the first counts.",
		Fix:  "Keep one, with a valid URL.",
		Check: perIndexable(func(p *Pass, page *Page) {
			switch bases := page.Details.Bases; {
			case len(bases) > 1:
				p.Report(Fault{Message: "Has more than one base element", Evidence: strings.Join(bases, ", "), Cause: "repeated"})
			case len(bases) == 1 && (urls.NewBase(page.URL).ResolveWeb(bases[0]) == "" || strings.HasPrefix(bases[0], "www.")):
				p.Report(Fault{Message: "Its base is not a web address", Evidence: phrase.Quote(bases[0]), Cause: "malformed"})
			}
		}),
	}, {
		ID: "html.charset-doctype", Severity: Notice, Title: "Missing charset or doctype", Local: true,
		When: "An HTML page has no doctype, or names its encoding neither in a header nor in a tag.",
		Why:  "Browsers then guess the encoding, or lay the page out by the rules of the 1990s.",
		Fix:  `Start the page with <!doctype html> and <meta charset="utf-8">.`,
		Check: perIndexable(func(p *Pass, page *Page) {
			if page.ContentType == "application/xhtml+xml" { // XML is UTF-8 by default, and has no quirks mode.
				return
			}
			if !page.Details.CharsetDeclared {
				p.Report(Fault{
					Message:  "Does not declare its character encoding",
					Evidence: "it was read as " + page.Charset, Subject: "charset", Cause: "charset",
				})
			}
			if !page.Details.Doctype {
				p.Report(Fault{Message: "Has no doctype", Subject: "doctype", Cause: "doctype"})
			}
		}),
	}, {
		ID: "html.viewport", Severity: Warning, Title: "Pages without a mobile viewport", Local: true,
		When: "A page has no viewport meta tag, or one that does not fit it to a phone, such as width=1000.",
		Why:  "Phones show it shrunk to fit, and Google indexes what a phone sees.",
		Fix:  `Add <meta name="viewport" content="width=device-width, initial-scale=1">.`,
		Check: perIndexable(func(p *Pass, page *Page) {
			if viewport := strings.TrimSpace(page.Details.Viewport); viewport == "" {
				p.Report(Fault{Message: "Has no viewport meta tag"})
			} else if fault := textcheck.ViewportFault(viewport); fault != "" {
				p.Report(Fault{Message: "Its viewport " + fault, Evidence: phrase.Quote(viewport)})
			}
		}),
	}, {
		ID: "html.lang", Severity: Warning, Title: "Missing or invalid page language", Local: true,
		When:  "The html element has no lang, or one that is no language tag.",
		Why:   "Screen readers, translators and some engines go by it.",
		Fix:   `Write it as <html lang="en">, with the page's language.`,
		Check: perIndexable(checkLang),
	}}
}

// mattersInBody reports whether a page's tags of one kind say anything in the body that is lost or overlooked there.
func mattersInBody(page *Page, tag string) bool {
	switch tag {
	case "robots":
		return slices.ContainsFunc(page.Details.Robots, func(tag storage.RobotsTag) bool {
			forbids := func(directive string) bool { return strings.HasPrefix(directive, "no") }
			return tag.Source == storage.SourceBody && slices.ContainsFunc(tag.Directives, forbids)
		})
	case "canonical":
		return relationsOf(page, "canonical") == nil
	case "hreflang":
		inHead := map[string]bool{}
		for _, alternate := range relationsOf(page, "alternate") {
			inHead[code(alternate)] = true
		}
		isLost := func(r storage.Relation) bool { return r.Rel == "alternate" && !inHead[code(r)] }
		return slices.ContainsFunc(page.Details.Relations, isLost)
	}
	return true
}

func describeCloser(closer string) string {
	if closer == "#text" {
		return "Stray text"
	}
	return "<" + closer + ">"
}

func checkLang(p *Pass, page *Page) {
	if lang := strings.TrimSpace(page.Details.Lang); lang == "" {
		p.Report(Fault{Message: "Its html element has no lang", Cause: "missing"})
	} else if fault := textcheck.LanguageFault(lang); fault != "" {
		p.Report(Fault{Message: fmt.Sprintf("Its lang %s %s", phrase.Quote(textutil.Truncate(lang, 40)), fault), Cause: "invalid " + lang})
	}
}

func socialRules() []Rule {
	return []Rule{{
		ID: "social.tags", Severity: Notice, Title: "Missing tags for link previews", Local: true,
		When: "A page lacks og:title, og:image or twitter:card. If it has both of the first two, it needs no card.",
		Why:  "A link to it in a chat or a feed shows no picture, or the wrong one.",
		Fix:  "Add the tags to the template. X takes the rest of its card from Open Graph.",
		Check: perIndexable(func(p *Pass, page *Page) {
			var missing []string
			for _, name := range [...]string{"og:title", "og:image", "twitter:card"} {
				if metaTag(page, name) == "" && (name != "og:image" || metaTag(page, "og:image:url", "og:image:secure_url") == "") {
					missing = append(missing, name)
				}
			}
			// Other apps never read the card, and X makes a small one of Open Graph.
			if missing != nil && missing[0] != "twitter:card" {
				p.Report(Fault{Message: "Lacks " + textutil.List(missing), Cause: textutil.List(missing)})
			}
		}),
	}, {
		ID: "social.url-mismatch", Severity: Notice, Title: "og:url that differs from the canonical", Local: true,
		When: "A page's og:url is not its canonical, nor that with another scheme, “www.”, slash or added query.",
		Why:  "Shares are credited to another URL, and may show that page's preview.",
		Fix:  "Take both from the same field.",
		Check: perIndexable(func(p *Pass, page *Page) {
			url := metaTag(page, "og:url")
			if url == "" || page.Canonical == "" || isLaterPage(page.Record) { // It may well have its list shared.
				return
			}
			if !isSpellingOf(urls.NewBase(page.URL).ResolveWeb(url), page.Canonical) {
				p.Report(Fault{Message: "Its og:url is not its canonical", Evidence: "og:url is " + url})
			}
		}),
	}}
}

// isSpellingOf reports whether a URL, which may be empty, differs from another only in ways that lead to the same page.
func isSpellingOf(url, original string) bool {
	_, query, _ := strings.Cut(url, "?")
	_, originalQuery, _ := strings.Cut(original, "?")
	return url != "" && textcheck.VariantKey(url) == textcheck.VariantKey(original) && (originalQuery == "" || query == originalQuery)
}
