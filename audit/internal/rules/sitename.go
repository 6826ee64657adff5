package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// titleSeparator matches what stands between the parts of a title.
var titleSeparator = regexp.MustCompile(` (?:[-–—|·•»/:]|::|//) `)

// withoutSiteName returns a page's title up to where the site's name starts. What follows the name is the site's slogan.
func withoutSiteName(p *Pass, page *Page) string {
	const mostParts = 8
	title, names, home := page.Title, namesOf(p, page), p.Record(p.Home)
	separators := titleSeparator.FindAllStringIndex(title, mostParts)
	for i, separator := range separators {
		part, isLast := title[separator[1]:], i == len(separators)-1
		if !isLast {
			part = title[separator[1]:separators[i+1][0]]
		}
		endsAsHome := isLast && home.OK() && home != page.Record && strings.Contains(home.Title, part)
		if endsAsHome || names.match(part) {
			return withoutSections(page, title[:separator[0]], separators[:i])
		}
		if isLast && isHeadline(page, title[:separator[0]]) {
			return title[:separator[0]]
		}
	}
	return names.trim(title)
}

// withoutSections takes off the names of sections, which stand between a page's headline and the site's name.
// A part that is as long as the headline is the page's own.
func withoutSections(page *Page, title string, separators [][]int) string {
	end, longest := len(title), 0
	for _, separator := range slices.Backward(separators) {
		longest = max(longest, end-separator[1])
		end = separator[0]
		if end > longest && isHeadline(page, title[:end]) {
			return title[:end]
		}
	}
	return title
}

// isHeadline reports whether some words are a page's og:title or a main heading. A template adds what follows them in its title.
func isHeadline(page *Page, words string) bool {
	plain := textutil.Plain(words)
	return words == metaTag(page, "og:title") || slices.ContainsFunc(page.Details.Headings, func(heading storage.Heading) bool {
		return heading.Level <= 2 && textutil.Plain(heading.Text) == plain
	})
}

// siteNames are what a page calls its site, each squeezed.
type siteNames []string

// namesOf takes the names from a page's host, its og:site_name, its structured data and its links to the homepage.
func namesOf(p *Pass, page *Page) siteNames {
	labels := strings.Split(urls.Hostname(page.URL), ".")
	names := siteNames(labels[:len(labels)-1])
	names = append(names, metaTag(page, "og:site_name"))
	graph := schemaOf(p, page)
	for _, node := range slices.Concat(graph.OfType("WebSite"), graph.OfType("Organization")) {
		names = append(names, node.Text("name"))
	}
	root := urls.Origin(page.URL) + "/"
	for i := range page.Links {
		if link := &page.Links[i]; link.URL == root && link.Fragment == "" && textutil.Count(link.Anchor) > 1 {
			names = append(names, link.Anchor)
		}
	}
	for i, name := range names {
		names[i] = squeeze(name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func squeeze(name string) string { return strings.ReplaceAll(textutil.Plain(name), " ", "") }

// match reports whether some words are, hold or spell out one of the names.
func (n siteNames) match(words string) bool {
	// A label such as "com" or "www" names nothing, and a headline may mention the name.
	const shortest, mostWords = 4, 5
	isBrief, squeezed, initials := textutil.Count(words) <= mostWords, squeeze(words), initialsOf(words)
	return slices.ContainsFunc(n, func(name string) bool {
		return name == squeezed || len(initials) >= shortest-1 && name == initials ||
			isBrief && min(len(name), len(squeezed)) >= shortest && (strings.Contains(squeezed, name) || strings.Contains(name, squeezed))
	})
}

// capitalised matches a word that starts with a capital, and is no abbreviation itself.
var capitalised = regexp.MustCompile(`\b[A-Z][a-z]`)

func initialsOf(words string) string {
	var initials strings.Builder
	for _, start := range capitalised.FindAllString(words, -1) {
		initials.WriteByte(start[0])
	}
	return strings.ToLower(initials.String())
}

// trim takes a name off the end of a title that has it in brackets, or with no separator before it.
func (n siteNames) trim(title string) string {
	const mostWords = 6
	if open := strings.LastIndex(title, " ("); open > 0 && strings.HasSuffix(title, ")") && n.match(title[open:]) {
		return title[:open]
	}
	for end, words := len(title), 0; words < mostWords; words++ {
		if end = strings.LastIndexByte(title[:end], ' '); end < 0 {
			break
		}
		ending := squeeze(title[end:])
		if slices.Contains(n, ending) {
			return title[:end]
		}
		if !slices.ContainsFunc(n, func(name string) bool { return strings.HasSuffix(name, ending) }) {
			break
		}
	}
	return title
}
