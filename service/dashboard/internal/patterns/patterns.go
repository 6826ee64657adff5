// Package patterns turns the lines that people type to name some URLs into the regular expressions of a crawl's options and
// of segments, and back.
//
// A line is the start of a path or of a whole URL, with * and $ as in robots.txt; a query parameter; or a regular expression.
package patterns

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// Every URL of a crawl is tried against every pattern, so their size is bounded.
const (
	maxLineBytes    = 500
	maxInstructions = 1000
)

// How the pattern of each kind of line begins.
const (
	onAnyHost   = `^https?://[^/]+`
	onOneHost   = `^https?://(www\.)?`
	inParameter = `[?&]`
)

// verbatim marks a line as a regular expression, whatever it looks like.
const verbatim = "regex:"

var (
	// regexSign finds what is common in a regular expression and rare in a URL.
	regexSign = regexp.MustCompile(`^[\^\[(]|[\\|]|\.[*+]|[\])][*+]|\[\^|\(\?|\{\d+,?\d*\}`)
	// endsInQuery finds an address with parameters, where a | is no such sign.
	endsInQuery = regexp.MustCompile(`^(?:https?:/)?/[^|?(]*\?[^/|]+=[^/]*$`)
	// pastedFlag is what the report and the command suggest, pastedRule a line of robots.txt, and otherRule any other from there.
	pastedFlag = regexp.MustCompile(`^--(?:ex|in)clude[ =]+(?:'(.*)'|"(.*)"|(.*))$`)
	pastedRule = regexp.MustCompile(`(?i)^disallow\s*:\s*`)
	otherRule  = regexp.MustCompile(`(?i)^(?:allow|user-agent|sitemap|crawl-delay)\s*:`)
	// listMark is the bullet or number before an item of a list, and listEnd the comment or separator after it.
	listMark = regexp.MustCompile(`^(?:[-*•–]|\d+[.)])\s+`)
	listEnd  = regexp.MustCompile(`[,;]?(?:\s+#.*)?$`)
	// enclosed is an item in quotes or angle brackets, or the target of a link in Markdown.
	enclosed     = regexp.MustCompile(`^(?:["'“‘<\x60](.+)["'”’>\x60]|\[.*\]\((https?://\S+)\))$`)
	secondOnLine = regexp.MustCompile(`(?:\s|^/[^?]*[,;])(?:/|https?://)|\s[*?]|\t`)
	bareParam    = regexp.MustCompile(`^[^/?*]+=`)
	hasScheme    = regexp.MustCompile(`(?i)^(?:[a-z]+:)?//|^https?:`)
)

// parse returns the pattern of a line, which is trimmed and not empty. Home is where the site's crawls start.
func parse(home, line string) (string, error) {
	if len(line) > maxLineBytes {
		return "", fmt.Errorf("it is longer than %d bytes; use its start alone", maxLineBytes)
	}
	if expr, marked := strings.CutPrefix(line, verbatim); marked {
		return checkRegex(strings.TrimSpace(expr))
	}
	if quoted := pastedFlag.FindStringSubmatch(line); quoted != nil {
		return checkRegex(quoted[1] + quoted[2] + quoted[3])
	}
	isRule := pastedRule.MatchString(line)
	switch line = bareItem(pastedRule.ReplaceAllString(line, "")); {
	case isBlank(line):
		return "", errors.New("it names no path")
	case otherRule.MatchString(line):
		return "", errors.New("of a robots.txt, only the Disallow lines can be used; remove the others")
	case strings.HasPrefix(line, "^/"): // No URL starts with a slash.
		return checkRegex(onAnyHost + "(?:" + line[1:] + ")")
	case !isRule && looksLikeRegex(line):
		return checkRegex(line)
	case secondOnLine.MatchString(line):
		return "", errors.New("it has more than one path or column; put each path on a line of its own")
	case hasScheme.MatchString(line) || startsWithHost(home, line):
		return parseURL(home, line)
	}
	return parsePath(line), nil
}

// bareItem returns a line without what a list in a document, a program or a spreadsheet has around it.
func bareItem(line string) string {
	line = listEnd.ReplaceAllString(listMark.ReplaceAllString(line, ""), "")
	return trim(enclosed.ReplaceAllString(line, "$1$2"))
}

func looksLikeRegex(line string) bool {
	if endsInQuery.MatchString(line) {
		line = strings.ReplaceAll(line, "|", "")
	}
	return regexSign.MatchString(line)
}

func checkRegex(expr string) (string, error) {
	if expr == "" {
		return "", errors.New("the regular expression is empty")
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return "", fmt.Errorf("it is read as a regular expression, and has a fault at “%s”: %s", fault.Expr, fault.Code)
	}
	if program, err := syntax.Compile(tree.Simplify()); err != nil || len(program.Inst) > maxInstructions {
		return "", errors.New("the regular expression is too large; write + or * in place of a high count")
	}
	return expr, nil
}

// startsWithHost tells "example.com/a" from "index.php/a". Without a slash only the site's own hosts count, as "notes.md" is a file.
func startsWithHost(home, line string) bool {
	first, _, hasPath := strings.Cut(line, "/")
	typed, err := urls.ParseTyped(first)
	if err != nil {
		return false
	}
	if strings.HasSuffix("."+urls.BareHost(typed.URL), "."+urls.BareHost(home)) {
		return true
	}
	suffix, listed := publicsuffix.PublicSuffix(urls.Hostname(typed.URL))
	return hasPath && listed && suffix != urls.Hostname(typed.URL)
}

func parseURL(home, line string) (string, error) {
	typed, err := urls.ParseTyped(urls.WithOrigin(home, strings.TrimPrefix(line, "//")))
	switch {
	case err != nil:
		return "", errors.New("it is no web address; write one such as https://example.com/blog/, or only its path")
	case typed.User != nil || secret.HasToken(typed.URL):
		return "", errors.New("it has a password or a token in it, which is never stored; leave that out")
	}
	address := typed.URL // A crawl drops tracking parameters too.
	if strings.Contains(line, "*") {
		address = typed.Exact
	}
	return onOneHost + regexp.QuoteMeta(urls.BareHost(address)) + fromGlob(urls.RequestURI(address)), nil
}

func parsePath(line string) string {
	line, _, _ = strings.Cut(line, "#")
	switch line = strings.TrimPrefix(line, "./"); {
	case strings.HasPrefix(line, "?"), strings.HasPrefix(line, "&"):
		return inParameter + fromGlob(line[1:])
	case bareParam.MatchString(line):
		return inParameter + fromGlob(line)
	case strings.HasPrefix(line, "*/"): // At any depth, the first too.
		return onAnyHost + fromGlob(line)
	case strings.HasPrefix(line, "."):
		line = "*" + line
	}
	return onAnyHost + fromGlob("/"+strings.TrimPrefix(line, "/"))
}

var (
	// needsEscape finds what a URL has only in percent-escapes, and lettersInEscape the escapes that have two spellings.
	needsEscape     = regexp.MustCompile(`[^!-~]|["<>]`)
	escapes         = regexp.MustCompile(`(?:%[[:xdigit:]]{2})+`)
	caselessEscapes = regexp.MustCompile(`\(\?i:((?:%[[:xdigit:]]{2})+)\)`)
	stars           = regexp.MustCompile(`(?:\\\*)+`)
	quotedByte      = regexp.MustCompile(`\\(.)`)
)

func fromGlob(glob string) string {
	glob, whole := strings.CutSuffix(glob, "$")
	if !whole {
		glob = strings.TrimRight(glob, "*")
	}
	pattern := regexp.QuoteMeta(needsEscape.ReplaceAllStringFunc(glob, url.PathEscape))
	pattern = escapes.ReplaceAllStringFunc(pattern, func(run string) string { return "(?i:" + strings.ToUpper(run) + ")" })
	pattern = stars.ReplaceAllString(pattern, ".*")
	if whole {
		pattern += "$"
	}
	return pattern
}

// toGlob undoes [fromGlob], and gives nonsense for any other pattern.
func toGlob(pattern string) string {
	glob := caselessEscapes.ReplaceAllStringFunc(pattern, func(group string) string {
		run := caselessEscapes.FindStringSubmatch(group)[1]
		if letters := urls.Unescape(run); !strings.ContainsFunc(letters, isUnfitForLine) {
			return letters
		}
		return run
	})
	return quotedByte.ReplaceAllString(strings.ReplaceAll(glob, ".*", "*"), "$1")
}

func isUnfitForLine(r rune) bool {
	return r <= unicode.MaxASCII || r == unicode.ReplacementChar || !unicode.IsPrint(r)
}

// Line is a pattern as it is shown.
type Line struct {
	Pattern string
	// Text is the simplest line that gives the pattern, and Meaning says in words what it matches.
	Text, Meaning string
}

// Describe returns the line of a pattern, for a site whose crawls start at home.
func Describe(home, pattern string) Line {
	scheme, _, _ := strings.Cut(home, "://")
	for start, shown := range map[string]string{onAnyHost: "", onOneHost: scheme + "://", inParameter: "?"} {
		rest, found := strings.CutPrefix(pattern, start)
		if text := shown + toGlob(rest); found && gives(home, text, pattern) {
			return Line{pattern, text, explain(text)}
		}
	}
	if text := "^" + strings.TrimSuffix(strings.TrimPrefix(pattern, onAnyHost+"(?:"), ")"); gives(home, text, pattern) {
		return Line{pattern, text, "A regular expression for the start of a path"}
	}
	line := Line{pattern, strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(pattern), "A regular expression, sought anywhere in a URL"}
	if !gives(home, line.Text, pattern) {
		line.Text = strings.TrimSpace(verbatim + " " + line.Text)
	}
	return line
}

func explain(glob string) string {
	switch {
	case strings.HasPrefix(glob, "?"):
		return "Any address with such a parameter"
	case strings.Contains(glob, "*"):
		return "Any address like this"
	case strings.HasSuffix(glob, "$"):
		return "This address alone"
	}
	return "Any address that starts so"
}

func gives(home, text, pattern string) bool {
	parsed, err := parse(home, text)
	return err == nil && parsed == pattern && trim(text) == text && !isBlank(text)
}
