package templates

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// address is what a URL says of its page.
type address struct {
	// steps are the names in its path, without a language, an index file or the number of a later page. A query gives
	// them if the path ends in a script.
	steps []string
	// isRoot is true for the top of a site or of one of its languages.
	isRoot bool
	// isDate is true if it ends in a year, a month or a day, and isDated if a name follows one.
	isDate, isDated bool
	// hasNumber is true if [readNumber] finds one.
	hasNumber bool
}

// maxSteps bounds the work on one URL.
const maxSteps = 12

func readAddress(pageURL string) address {
	unnumbered := pageURL
	number, hasNumber := readNumber(pageURL)
	if hasNumber && number.isPlain {
		unnumbered = number.stem()
	}
	file, query, _ := strings.Cut(urls.RequestURI(unnumbered), "?")
	steps := splitSteps(file)
	if len(steps) > 0 && languageFolder.MatchString(steps[0]) {
		steps = steps[1:]
	}
	if isScript(file) || len(steps) == 0 {
		steps = addQuery(steps, query)
	}
	a := address{steps: dropIndex(steps), hasNumber: hasNumber}
	a.isRoot = len(a.steps) == 0 && query == "" && unnumbered == pageURL
	a.steps = a.steps[:min(len(a.steps), maxSteps)]
	if year := slices.IndexFunc(a.steps, isYear); year >= 0 {
		rest := a.steps[year+1:]
		a.isDate = len(rest) <= 2 && !slices.ContainsFunc(rest, func(step string) bool { return !isMonthOrDay(step) })
		a.isDated = !a.isDate && isMonthOrDay(rest[0])
	}
	return a
}

// splitSteps also splits at a colon, which ends a wiki's namespace.
func splitSteps(file string) []string {
	if plain, err := url.PathUnescape(file); err == nil {
		file = plain
	}
	if extension := path.Ext(file); isScript(file) || extension == ".html" || extension == ".htm" {
		file = strings.TrimSuffix(file, extension)
	}
	return strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return r == '/' || r == ':' })
}

func isScript(file string) bool {
	return slices.Contains([]string{".php", ".asp", ".aspx", ".jsp", ".cgi", ".cfm"}, path.Ext(file))
}

func dropIndex(steps []string) []string {
	if n := len(steps); n > 0 && (steps[n-1] == "index" || steps[n-1] == "default" || steps[n-1] == "start") {
		return steps[:n-1]
	}
	return steps
}

// addQuery reads the first parameter. Its name is a step if it means something, as in "?tag=x", and "?m=202402" is a date.
// A value that is a name takes the place of the script, which then serves every sort of page.
func addQuery(steps []string, query string) []string {
	first, _, _ := strings.Cut(query, "&")
	name, value, _ := strings.Cut(first, "=")
	folders := steps[:max(0, len(steps)-1)]
	switch {
	case value == "":
		return steps
	case termWords[name] != "" || kindWords[name] != "":
		return slices.Concat(folders, []string{name}, splitSteps(value))
	case name == "m" && isNumber(value) && len(value) >= len("202402") && isYear(value[:4]):
		return slices.Concat(folders, []string{value[:4], value[4:6]})
	case isNumber(value): // With its name, an ID is not taken for a year.
		return append(dropIndex(steps), first)
	}
	return slices.Concat(folders, splitSteps(value))
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isYear(step string) bool {
	return len(step) == 4 && isNumber(step) && step >= "1990" && step < "2100"
}

func isMonthOrDay(step string) bool {
	return isNumber(step) && (len(step) == 1 || len(step) == 2 && step <= "31")
}

// folders returns the steps that lead to the page.
func (a *address) folders() []string { return a.steps[:max(0, len(a.steps)-1)] }

func (a *address) isUnder(folder *address) bool {
	depth := len(folder.steps)
	return depth > 0 && len(a.steps) > depth && slices.Equal(a.steps[:depth], folder.steps)
}

// section returns the first folder, or "" if there is none or it is a number.
func (a *address) section() string {
	if len(a.steps) < 2 || isNumber(a.steps[0]) {
		return ""
	}
	return a.steps[0]
}

// stem returns the first word of the last step.
func (a *address) stem() string {
	if words := wordsOf(strings.Join(a.steps[len(a.folders()):], "")); len(words) > 0 {
		return words[0]
	}
	return ""
}

// term returns "tag" for a URL such as "/tag/x" or "/product-tag/x", and so on, and how many steps follow that word.
func (a *address) term() (term string, depth int) {
	for i, step := range slices.Backward(a.folders()) {
		if words := wordsOf(step); len(words) > 0 && len(words) <= 2 && termWords[words[len(words)-1]] != "" {
			return termWords[words[len(words)-1]], len(a.steps) - 1 - i
		}
	}
	return "", 0
}

// listWord returns what the URL calls its page, if that is a list: "tag", "date", "blog" and so on.
func (a *address) listWord() string {
	switch term, _ := a.term(); {
	case a.isDate:
		return "date"
	case len(a.steps) == 0 || a.isDated:
		return ""
	case term != "":
		return term
	}
	last := a.steps[len(a.steps)-1]
	if strings.HasSuffix(last, "s") && termWords[last] != "" {
		return termWords[last]
	}
	return indexWords[last]
}
