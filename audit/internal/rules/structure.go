package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// fewestInFamily is the size from which a family is worth a finding. Every site has a login form.
const fewestInFamily = 5

// structureRules report once, at the homepage, what a site makes in bulk.
func structureRules() []Rule {
	return []Rule{{
		ID: "content.thin-archives", Severity: Notice, Title: "Thin archives",
		When:  fmt.Sprintf("Indexable archives, as of tags or days, list at most %d pages. They are one finding.", pagekind.MaxThinListed),
		Why:   "They repeat the pages that they list, and compete with them in search.",
		Fix:   "Mark that kind of archive noindex, or merge the small ones.",
		Check: checkThinArchives,
	}, {
		ID: "url.family", Severity: Notice, Title: "Utility URLs that crawlers can reach", Minimal: true,
		When: fmt.Sprintf("Links lead to a family of %d or more URLs that are no content, such as reply forms. Each is one finding, "+
			"and a warning, whatever its size, if they are indexable copies.", fewestInFamily),
		Why:   "They do no harm to a small site. On a large one, crawlers spend their visit there instead of on real pages.",
		Fix:   "Give copies a canonical or noindex. Disallow the largest families in robots.txt, or leave them.",
		Check: checkFamilies, KeepOrder: true,
	}}
}

func checkThinArchives(p *Pass) {
	var thin []*Record
	p.EachIndexable(func(page *Page) {
		if pagekind.IsThinArchive(page.Page) && page.URL != p.Home {
			thin = append(thin, page.Record)
		}
	})
	p.Finally(func() {
		if len(thin) == 0 {
			return
		}
		message := fmt.Sprintf("Has %s with at most %d entries", textutil.Plural(len(thin), "indexable archive"), pagekind.MaxThinListed)
		p.Report(Fault{URL: p.Home, Message: message, Evidence: countByTemplate(p, thin)})
	})
}

// countByTemplate says how many of some pages each template has, with an example. The largest comes first.
func countByTemplate(p *Pass, pages []*Record) string {
	byTemplate := map[string][]*Record{}
	for _, r := range pages {
		byTemplate[r.Graph.Template] = append(byTemplate[r.Graph.Template], r)
	}
	names := slices.Sorted(maps.Keys(byTemplate))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(byTemplate[b]), len(byTemplate[a])) })
	counts := make([]string, len(names))
	for i, name := range names {
		of := byTemplate[name]
		counts[i] = fmt.Sprintf("%s of the template %s, such as %s", textutil.Number(len(of)), phrase.Quote(name), short(p, of[0].URL))
	}
	return phrase.Join(counts...)
}

func checkFamilies(p *Pass) {
	summary := p.Crawl().Summary
	if summary == nil || isList(p) {
		return
	}
	for _, family := range summary.Families {
		if family.Read+family.Skipped < fewestInFamily && family.Reason != storage.ReasonDuplicate {
			continue
		}
		fault := Fault{
			URL: p.Home, Subject: family.Pattern,
			Message:  fmt.Sprintf("The site links to %s like %s", textutil.Plural(family.Read+family.Skipped, "URL"), family.Pattern),
			Evidence: phrase.Join(describeSample(family), "the pattern "+family.Exclude+" excludes them"),
		}
		if family.Reason == storage.ReasonDuplicate {
			fault.Severity = Warning
			fault.Message += ", which are indexable copies"
		}
		p.Report(fault)
	}
}

func describeSample(family storage.Family) string {
	if family.Read == 0 {
		return "none was requested"
	}
	return fmt.Sprintf("%s read (%s)", textutil.Number(family.Read), family.Reason)
}
