// Package shape reads from a URL, and from the page that links to it, which other URLs it is like. It knows conventions that
// the whole web shares, and none of one product. It only ever raises a doubt: what the URLs answer decides.
package shape

import (
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// URL is a normalised web URL in parts.
type URL struct {
	Origin, Path string
	Params       []Param
}

// Param is a query parameter as it is written.
type Param struct{ Name, Value string }

// Parse splits a normalised web URL.
func Parse(url string) URL {
	u := URL{Origin: urls.Origin(url)}
	var query string
	u.Path, query, _ = strings.Cut(url[len(u.Origin):], "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			u.Params = append(u.Params, Param{name, value})
		}
	}
	return u
}

// IsVerb reports whether a parameter says what to do with a page, as "action=history" does, and not which page.
func (p Param) IsVerb() bool {
	switch strings.ToLower(p.Name) {
	case "action", "act", "do", "op", "cmd", "task", "mode", "view", "func", "function", "method",
		"option", "route", "controller", "module", "format", "output", "tmpl", "layout":
		return IsWord(p.Value)
	}
	return false
}

// holdsURL reports whether a parameter names a page to go back or on to.
func (p Param) holdsURL() bool {
	value := urls.UnescapeQuery(p.Value)
	file, _, _ := strings.Cut(value, "?")
	return strings.HasPrefix(value, "/") || urls.IsWeb(value) || file != value && URL{Path: file}.isScript()
}

// turnsPage reports whether a parameter says how far into a list to begin.
func (p Param) turnsPage() bool {
	name := strings.ToLower(p.Name)
	counts := strings.HasSuffix(name, "page") || strings.HasSuffix(name, "start") || name == "paged" || name == "pg" || name == "offset"
	return counts && isNumber(p.Value)
}

// IsWord reports whether a value is short and has no digits, as the names that a programmer chooses are.
func IsWord(value string) bool {
	return value != "" && len(value) <= 32 && !strings.ContainsAny(urls.UnescapeQuery(value), "0123456789 ")
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// Namespace returns a segment or a value up to its first colon, as in "Special:", or "" if it has none.
func Namespace(name string) string {
	for _, colon := range [...]string{":", "%3A"} {
		if i := strings.Index(name, colon); i > 0 && IsWord(name[:i]) && !strings.HasPrefix(name, "http") {
			return name[:i+len(colon)]
		}
	}
	return ""
}

// Namespace returns the path up to the end of its first namespace, as in "/wiki/Special:", or "" if it has none.
func (u URL) Namespace() string {
	start := 0
	for segment := range strings.SplitSeq(u.Path, "/") {
		if namespace := Namespace(segment); namespace != "" {
			return u.Path[:start] + namespace
		}
		start += len(segment) + 1
	}
	return ""
}

// Last returns the path's last segment that is not empty, and what comes before it.
func (u URL) Last() (folder, segment string) { return path.Split(strings.TrimSuffix(u.Path, "/")) }

// HasVerb reports whether one of the parameters [Param.IsVerb].
func (u URL) HasVerb() bool { return slices.ContainsFunc(u.Params, Param.IsVerb) }

// isClean reports whether it has no query, or one that only turns the pages of a list.
func (u URL) isClean() bool {
	return len(u.Params) == 0 || len(u.Params) == 1 && u.Params[0].turnsPage()
}

// IsPlain reports whether nothing in a URL sets it apart from a site's content: it has no namespace, and no parameter but a
// page number. Such a page is part of the site even if it is noindex.
func (u URL) IsPlain() bool { return u.isClean() && u.Namespace() == "" }

// NamesIndex reports whether the path ends in a name that a list of a whole site tends to have.
func (u URL) NamesIndex() bool {
	_, name := u.Last()
	name = strings.ToLower(name[len(Namespace(name)):])
	hasWord := func(word string) bool { return strings.Contains(name, word) }
	return len(u.Params) == 0 && (strings.HasPrefix(name, "all") || slices.ContainsFunc([]string{"index", "sitemap", "archive"}, hasWord))
}

// IsReplyForm reports whether the path asks to reply to something with a number, as "/comment/reply/7" does.
func (u URL) IsReplyForm() bool {
	return strings.Contains(u.Path+"/", "/reply/") && withoutNumbers(u.Path) != u.Path
}

// isScript reports whether the path is one whose query would choose the page.
func (u URL) isScript() bool {
	switch strings.ToLower(path.Ext(u.Path)) {
	case ".php", ".asp", ".aspx", ".cgi", ".pl", ".jsp", ".cfm", ".do":
		return true
	}
	return u.Path == "/"
}

// Pattern returns what a URL has in common with those that the same code serves: its folder or, if it has a query, its path
// and the names of its parameters. Numbers are left out, and verbs and namespaces kept.
func (u URL) Pattern() string {
	if len(u.Params) > 0 {
		return u.Origin + withoutNumbers(u.pathInNamespace()) + u.queryPattern()
	}
	folder, segment := u.Last()
	return u.Origin + withoutNumbers(folder) + Namespace(segment) + "*"
}

// FilePattern returns a URL's folder, less its numbers, and its extension.
func FilePattern(url string) string {
	folder, file := path.Split(urls.Path(url))
	return urls.Origin(url) + withoutNumbers(folder) + "*" + strings.ToLower(path.Ext(file))
}

func (u URL) pathInNamespace() string {
	if namespace := u.Namespace(); namespace != "" {
		return namespace + "*"
	}
	return u.Path
}

func withoutNumbers(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if isNumber(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

func (u URL) queryPattern() string {
	if len(u.Params) == 0 {
		return ""
	}
	hasVerb := u.HasVerb()
	pairs := make([]string, len(u.Params))
	for i, param := range u.Params {
		switch {
		case param.IsVerb():
			pairs[i] = param.Name + "=" + param.Value
		case param.Value == "" && !IsWord(param.Name): // A bare token or time.
			pairs[i] = "*"
		case hasVerb:
			pairs[i] = param.Name + "=*"
		default:
			pairs[i] = param.Name + "=" + Namespace(param.Value) + "*"
		}
	}
	slices.Sort(pairs)
	return "?" + strings.Join(slices.Compact(pairs), "&")
}
