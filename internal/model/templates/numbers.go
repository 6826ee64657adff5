package templates

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// number is the part of a URL that may number a page of a list. The rest is before and after it.
type number struct {
	before, after string
	// value is -1 for a cursor, such as "?after=x7f".
	value int
	// isPlain is true if a word says that it counts pages or entries, as in "/page/2" and unlike "-2.html".
	isPlain bool
}

var (
	pageParameter = regexp.MustCompile(`(?i)^(?:(?:.*[-_.]|c|current)?(?:` + pageWords + `)(?:[-_]?(?:num|number|no|nr|index)|n_\d)?|` +
		`(?:limit)?start|start[-_]?index|offset|skip|from)$`)
	cursorParameter = regexp.MustCompile(`(?i)^(?:after|before|cursor|(?:page)?(?:from|until))$`)
	sizeParameter   = regexp.MustCompile(`(?i)^(?:limit|count|size|rows|(?:.*[-_])?per[-_]?page|page[-_]?size)=`)
	// The groups of these two are the number, and what ends the path.
	pageInPath   = regexp.MustCompile(`(?i)[/_-](?:comment-)?(?:` + pageWords + `)[/_:-]?(0|[1-9]\d{0,5})(/|/index\.html?|\.[a-z]{3,4})?$`)
	numberInPath = regexp.MustCompile(`(?i)(?:[/_-]p/?|/index[_-]?|[/_-])([1-9]\d{0,3})(/|\.[a-z]{3,4})?$`)
)

func readNumber(url string) (number, bool) {
	file, query, _ := strings.Cut(url, "?")
	inQuery, ok := numberInQuery(file, query)
	if ok && inQuery.isPlain {
		return inQuery, true
	}
	path := urls.Path(url)
	name := strings.TrimSuffix(strings.TrimSuffix(path, "/index.html"), "/")
	if !strings.ContainsAny(name[strings.LastIndexByte(name, '/')+1:], "0123456789") {
		return inQuery, ok
	}
	for _, pattern := range []*regexp.Regexp{pageInPath, numberInPath} {
		if at := pattern.FindStringSubmatchIndex(path); at != nil {
			origin := len(file) - len(path)
			value, _ := strconv.Atoi(path[at[2]:at[3]]) // It has a few digits.
			return number{url[:origin+at[0]], url[origin+at[3]:], value, pattern == pageInPath}, true
		}
	}
	return inQuery, ok
}

func numberInQuery(file, query string) (found number, ok bool) {
	if query == "" {
		return number{}, false
	}
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		name, text, _ := strings.Cut(parameter, "=")
		value, err := strconv.Atoi(text)
		isCount := err == nil && value >= 0 && !sizeParameter.MatchString(parameter)
		candidate := number{before: file, value: value, isPlain: true}
		switch {
		case isCount && pageParameter.MatchString(name):
		case cursorParameter.MatchString(name):
			candidate.value = -1
		case isCount && name == "p":
			candidate.isPlain = false
		default:
			continue
		}
		if !found.isPlain {
			if rest := slices.Delete(slices.Clone(parameters), i, i+1); len(rest) > 0 {
				candidate.after = "?" + strings.Join(rest, "&")
			}
			found, ok = candidate, true
		}
	}
	return found, ok
}

// stem returns the URL without its number.
func (n number) stem() string {
	if n.before == urls.Origin(n.before) { // The number was the whole path.
		_, query, hasQuery := strings.Cut(n.after, "?")
		if hasQuery {
			return n.before + "/?" + query
		}
		return n.before + "/"
	}
	return n.before + n.after
}

// firstURLs returns the ways in which the first page's URL may be written, the likeliest first.
func (n number) firstURLs() []string {
	stem := n.stem()
	file, query, _ := strings.Cut(stem, "?")
	queries := []string{query, strings.Join(slices.DeleteFunc(strings.Split(query, "&"), sizeParameter.MatchString), "&")}
	folder := strings.TrimSuffix(n.before, "/")
	var all []string
	for _, query := range queries {
		for _, file := range []string{file, folder + "/", folder, folder + "/index.html", folder + "/index.php", folder + ".html"} {
			all = append(all, strings.TrimSuffix(file+"?"+query, "?"))
		}
	}
	return all
}
