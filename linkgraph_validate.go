package sitewalk

import (
	"fmt"
	"iter"
	"strings"
)

// maxMistakes is how many mistakes an error of [ValidateGraph] names.
const maxMistakes = 10

// ValidateGraph returns the mistakes that [LinkGraph] would pass over in the same arguments, as one error that matches
// [ErrInvalid], or nil. It ranges over the pages once. These are the mistakes:
//
//   - The home is not a page, and does not redirect to one.
//   - A URL is given twice.
//   - A URL is more than one of a page with links, a redirect and broken.
//   - There are several pages and they have links, but none to a URL that was given, as when only one side is absolute.
//
// Some links or redirects to URLs that were not given are no mistake, since a site links to others.
func ValidateGraph(home string, pages iter.Seq[GraphPage]) error {
	table := urlTable{ids: map[string]int32{}}
	var mistakes []string
	for page := range pages {
		if id := table.id(page.URL); table.entries[id].kind != unknownURL {
			mistakes = append(mistakes, fmt.Sprintf("%q is given twice", page.URL))
		}
		if conflict := page.conflict(); conflict != "" {
			mistakes = append(mistakes, fmt.Sprintf("%q %s", page.URL, conflict))
		}
		table.add(page)
	}
	mistakes = append(table.mistakes(table.id(home)), mistakes...)
	if len(mistakes) == 0 {
		return nil
	}
	if more := len(mistakes) - maxMistakes; more > 0 {
		mistakes = append(mistakes[:maxMistakes], fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%w link graph: %s", ErrInvalid, strings.Join(mistakes, "; "))
}

func (p GraphPage) conflict() string {
	switch {
	case p.Broken && p.RedirectsTo != "":
		return "is both broken and a redirect"
	case p.Broken && len(p.Links) > 0:
		return "is broken, so its links do not count"
	case p.RedirectsTo != "" && len(p.Links) > 0:
		return "is a redirect, so its links do not count"
	}
	return ""
}

// mistakes returns those that show only in the whole graph.
func (t *urlTable) mistakes(home int32) (mistakes []string) {
	pages, landing := t.resolve()
	switch entry := t.entries[home]; {
	case entry.kind == unknownURL:
		mistakes = append(mistakes, fmt.Sprintf("the home %q is not among the pages", entry.url))
	case entry.kind == brokenURL:
		mistakes = append(mistakes, fmt.Sprintf("the home %q is broken", entry.url))
	case landing[home] < 0:
		mistakes = append(mistakes, fmt.Sprintf("the home %q redirects, and not to a page", entry.url))
	}
	if example, astray := t.allLinksAstray(pages); astray && len(pages) > 1 {
		mistakes = append(mistakes, fmt.Sprintf("every link is to a URL that was not given, such as %q", example))
	}
	return mistakes
}

func (t *urlTable) allLinksAstray(pages []int32) (example string, astray bool) {
	for _, id := range pages {
		for _, link := range t.entries[id].links {
			target := t.entries[link>>1]
			if target.kind != unknownURL {
				return "", false
			}
			example, astray = target.url, true
		}
	}
	return example, astray
}
