package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func contentRules() []Rule {
	return []Rule{{
		ID: "content.exact-duplicate", Severity: Warning, Title: "Exact duplicates", Minimal: true,
		When:  "Indexable pages have the same content, byte for byte.",
		Why:   "Engines index one of them, perhaps not the one you would choose, and links are split between them.",
		Fix:   "Redirect the copies to one URL, or have them name it as their canonical.",
		Check: checkCopies, Pairwise: true,
	}, {
		ID: "content.near-duplicate", Severity: Warning, Title: "Near-duplicates",
		When:  "Indexable pages have at least 90% of their text in common, and are not each other's translations by hreflang.",
		Why:   "They compete for the same searches, and engines may index just one.",
		Fix:   "Merge them, name one as the canonical, or give each more that is its own.",
		Check: checkNearDuplicates, Pairwise: true,
	}, {
		ID: "content.url-variant", Severity: Warning, Title: "One page under several URLs", Minimal: true,
		When:  "The same page is indexable under URLs that differ only in scheme, www, case, slashes, an index file's name or the query.",
		Why:   "Engines see separate pages, and links are split between them.",
		Fix:   "Link to one form, and redirect the others to it.",
		Check: checkCopies, Pairwise: true,
	}, {
		ID: "content.thin", Severity: Notice, Title: "Thin pages", Local: true,
		When:  "An indexable page has under {thin_words} words outside its navigation.",
		Why:   "It gives engines little to match or to quote.",
		Fix:   "Say more, merge it into another page, or leave it if it does its job.",
		Check: perIndexable(checkThin),
	}, {
		ID: "content.placeholder", Severity: Warning, Title: "Placeholder text", Local: true,
		When:  "A page's text, title or description has “lorem ipsum”.",
		Why:   "An unfinished page has been published.",
		Fix:   "Replace the text, or take the page down.",
		Check: func(p *Pass) { checkText(p, "Has placeholder text", textcheck.FindPlaceholder) },
	}, {
		ID: "content.mojibake", Severity: Warning, Title: "Garbled characters", Local: true,
		When:  "A page's text, title or description has the marks of a wrong encoding, such as “Ã©” for “é”.",
		Why:   "The words can be neither read nor searched for.",
		Fix:   "Store and serve the text as UTF-8, and declare it so.",
		Check: func(p *Pass) { checkText(p, "Has characters garbled by a wrong encoding", textcheck.FindMojibake) },
	}}
}

func checkCopies(p *Pass) {
	withDuplicates(p, func(d *duplicates) {
		if isMinimal(p) && p.RuleID == "content.url-variant" {
			for _, pages := range groupBy(p, d.uncopiedVariant) {
				for _, r := range pages {
					p.Unknown("the crawl did not keep the pages' text", r.URL)
				}
			}
		}
		for _, set := range d.copies {
			if set.rule != p.RuleID {
				continue
			}
			message := fmt.Sprintf("The page at %s is served under %s", short(p, set.pages[0].URL), textutil.Plural(len(set.pages), "URL"))
			reportSet(p, set, message, "the same as ")
		}
	})
}

func checkNearDuplicates(p *Pass) {
	withDuplicates(p, func(d *duplicates) {
		for _, group := range slices.Sorted(maps.Keys(d.near)) {
			pages := d.near[group]
			message := fmt.Sprintf("%s and %s have nearly the same text",
				short(p, pages[0].URL), textutil.Plural(len(pages)-1, "other page"))
			reportSet(p, copySet{pages, p.RuleID}, message, "nearly the same as ")
		}
	})
}

func reportSet(p *Pass, set copySet, message, likeness string) {
	key, pattern := set.explain()
	message = cmp.Or(pattern, message)
	for _, r := range set.pages {
		p.Report(Fault{
			URL: r.URL, Message: message, Evidence: likeness + nameOthers(p, set.pages, r),
			Target: twin(set.pages, r), Subject: "shared", Cause: key,
		})
	}
}

func checkThin(p *Pass, page *Page) {
	if page.WordCount < p.Thresholds.ThinWords {
		p.Report(Fault{Message: "Has only " + textutil.Plural(page.WordCount, "word")})
	}
}

const reasonTextCut = "the crawl kept only the start of the page's text"

// checkText reports the pages in whose words find finds something. It returns where, or -1.
func checkText(p *Pass, message string, find func(string) int) {
	limit := storeio.TextLimitOf(&p.Crawl().Crawl)
	p.EachIndexable(func(page *Page) {
		for _, text := range [...]string{page.Title, page.Description, page.Text} {
			if at := find(text); at >= 0 {
				p.Report(Fault{Message: message, Evidence: phrase.Quote(phrase.Excerpt(text, at))})
				return
			}
		}
		if limit.Cuts(page.Text) {
			p.Unknown(reasonTextCut, page.URL)
		}
	})
}
