package templates

import (
	"slices"
	"strings"
)

// fewestPages is how many it takes to show a template, or that a class is not one page's own.
const fewestPages = 3

// look is a page's markup without what is its own or the whole site's. Pages with the same are made in the same way.
type look struct {
	// frame is the path to its heading, with one name at most for each element.
	frame string
	// role is what a class of its body calls it, such as "post" or "class-use".
	role string
	// kind is what it declares itself to be, such as "product".
	kind string
	// isArticle is true if its og:type says so. Many sites say it of every page, so it is a poor name.
	isArticle bool
}

// spread counts the pages that have each class or type.
type spread struct {
	pages  int
	counts map[string]int
	onHome map[string]bool
}

func spreadOf(pages []*page, names func(*page) []string) spread {
	s := spread{len(pages), map[string]int{}, map[string]bool{}}
	for _, p := range pages {
		own := slices.Clone(names(p))
		slices.Sort(own)
		for _, name := range slices.Compact(own) {
			s.counts[name]++
			if p.isHome {
				s.onHome[name] = true
			}
		}
	}
	return s
}

func (s spread) isShared(name string) bool { return s.counts[name] >= fewestPages }

// isUniversal reports whether a name sets no page apart. One that the homepage lacks does, however many products have it.
func (s spread) isUniversal(name string) bool {
	return s.onHome[name] && nearlyAll(s.counts[name], s.pages)
}

func bodyNames(p *page) []string { return strings.Fields(p.Body) }

func pathNames(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == ' ' || r == '.' })
}

func (s *survey) readLooks() {
	bodies := spreadOf(s.pages, bodyNames)
	paths := spreadOf(s.pages, func(p *page) []string { return pathNames(p.Path) })
	types := spreadOf(s.pages, func(p *page) []string { return append([]string{p.Type}, p.SchemaTypes...) })
	for path, pages := range groupBy(s.pages, func(p *page) string { return p.Path }) {
		frame := frameOf(path, paths)
		for _, p := range pages {
			p.frame = frame
		}
	}
	for _, pages := range groupBy(s.pages, func(p *page) string { return p.Body }) {
		role := roleOf(bodyNames(pages[0]), bodies)
		for _, p := range pages {
			p.role = role
			p.kind = kindOf(p, types)
			p.isArticle = p.Type == "article" && !types.isUniversal(p.Type)
		}
	}
}

func frameOf(path string, paths spread) string {
	selectors := strings.Fields(path)
	for i, selector := range selectors {
		names := strings.Split(selector, ".")
		selectors[i] = names[0]
		if at := slices.IndexFunc(names[1:], func(name string) bool { return paths.isShared(name) && !isState(name) }); at >= 0 {
			selectors[i] += "." + names[1+at]
		}
	}
	return strings.Join(selectors, " ")
}

func isState(class string) bool {
	words := wordsOf(class)
	return len(words) == 0 || stateWords[words[0]] != ""
}

// roleOf reads the first class that names a template. One that says it is a list gives way to one that says of what.
func roleOf(classes []string, bodies spread) (role string) {
	for _, class := range classes {
		if bodies.isUniversal(class) || isState(class) {
			continue
		}
		switch named := roleIn(class, bodies); {
		case role == "":
			role = named
		case role == "archive" && (named == "date" || termWords[named] != ""):
			return named
		}
	}
	return role
}

// roleIn returns the template that a class names, or "".
func roleIn(class string, bodies spread) string {
	const longestRole = 2 // words
	words := wordsOf(class)
	rest := without(fillerWords, without(roleWords, words))
	name := slug(rest)
	switch hasRoleWord := meaningOf(roleWords, words) != ""; {
	case len(rest) == 0 && slices.Contains(words, "page"):
		return "page"
	case kindWords[name] != "" && (hasRoleWord || len(words) == 1):
		return kindWords[name]
	case (isListWord(name) || name == "date") && (hasRoleWord || len(words) == 1):
		return name
	case len(rest) > longestRole || !hasRoleWord:
	case words[len(words)-1] != "view" && bodies.isShared(class) && len(without(layoutWords, rest)) > 0:
		return name
	}
	return ""
}

func isListWord(word string) bool { return termWords[word] != "" || indexWords[word] != "" }

// kindOf believes a class before structured data, which also describes what a page only mentions.
func kindOf(p *page, types spread) string {
	if p.role == "page" || kindWords[p.role] != "" {
		return p.role
	}
	if p.Type == "product" && !types.isUniversal(p.Type) {
		return p.Type
	}
	for _, known := range schemaKinds {
		if slices.Contains(p.SchemaTypes, known.schemaType) && !types.isUniversal(known.schemaType) {
			return known.kind
		}
	}
	return ""
}
