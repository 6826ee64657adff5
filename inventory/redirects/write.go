package redirects

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Format is a way to write suggestions.
type Format string

// The formats.
const (
	FormatCSV       Format = "csv"        // from, to, confidence and reason
	FormatNginx     Format = "nginx"      // for a server block
	FormatApache    Format = "apache"     // for a virtual host or an .htaccess file
	FormatRedirects Format = "_redirects" // the file of Netlify and other static hosts
)

// DefaultMinConfidence is the least confidence that makes a rule, unless another is chosen.
const DefaultMinConfidence = 0.7

// WriteOptions say how to write suggestions. Every field is optional.
type WriteOptions struct {
	// Format defaults to [FormatCSV].
	Format Format `json:"format,omitempty"`
	// MinConfidence is that below which a rule is commented out. CSV has every row. Default: [DefaultMinConfidence].
	MinConfidence float64 `json:"min_confidence,omitempty"`
}

// Write writes suggestions as CSV, or as a server's rules for permanent redirects. One that gets no rule gets a comment
// that says why, and is counted in leftOut. Bad options or URLs give an error that matches [sitewalk.ErrInvalid].
func Write(w io.Writer, suggestions []Suggestion, options WriteOptions) (leftOut int, err error) {
	if !(options.MinConfidence >= 0 && options.MinConfidence <= 1) {
		return 0, fmt.Errorf("%w confidence %v: it must be from 0 to 1", sitewalk.ErrInvalid, options.MinConfidence)
	}
	var syntax ruleSyntax
	switch options.Format {
	case "", FormatCSV:
		return 0, writeSuggestionsCSV(w, suggestions)
	case FormatNginx:
		syntax = ruleSyntax{nginxPreamble, nginxRule}
	case FormatApache:
		syntax = ruleSyntax{apachePreamble, apacheRule}
	case FormatRedirects:
		syntax = ruleSyntax{staticPreamble, staticRule}
	default:
		return 0, fmt.Errorf("%w format %q: it must be csv, nginx, apache or _redirects", sitewalk.ErrInvalid, options.Format)
	}
	rules, err := newRules(suggestions, cmp.Or(options.MinConfidence, DefaultMinConfidence))
	if err != nil {
		return 0, err
	}
	return syntax.write(w, rules)
}

func writeSuggestionsCSV(w io.Writer, suggestions []Suggestion) error {
	rows := [][]string{{"from", "to", "confidence", "reason"}}
	for _, s := range suggestions {
		rows = append(rows, []string{s.From, s.To, strconv.FormatFloat(s.Confidence, 'f', 2, 64), textutil.Printable(s.Reason)})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// rule is a suggestion with normalised URLs, and what its place among the others asks of it.
type rule struct {
	Suggestion
	// host is the name, less "www.", to which the rule is confined. It is empty if the rule can serve any.
	host string
	// unsure is true if it is written, but commented out. fault says why it cannot be written at all.
	unsure bool
	fault  string
}

func newRules(suggestions []Suggestion, minConfidence float64) ([]rule, error) {
	rules := make([]rule, len(suggestions))
	for i, s := range suggestions {
		for _, url := range []*string{&s.From, &s.To} {
			if url == &s.To && s.To == "" {
				continue
			}
			normal, err := urls.Normalize(*url)
			if err != nil || !urls.IsWeb(normal) {
				return nil, fmt.Errorf("%w suggestion %d: %q is not a web URL", sitewalk.ErrInvalid, i+1, urls.Redact(*url))
			}
			*url = normal
		}
		rules[i] = rule{Suggestion: s, unsure: s.Confidence < minConfidence}
	}
	findFaults(rules)
	confine(rules)
	// A server takes the first rule that matches, and one for a bare path matches any query.
	rank := func(r rule) int { return min(1, strings.Count(r.From, "?")) }
	slices.SortStableFunc(rules, func(a, b rule) int { return rank(b) - rank(a) })
	return rules, nil
}

// findFaults marks the rules that have no target, repeat another, or would make a loop or a chain.
func findFaults(rules []rule) {
	redirected := map[string]bool{}
	for i, r := range rules {
		switch from := addressOf(r.From); {
		case r.To == "":
			rules[i].fault = "it has no target"
		case redirected[from]:
			rules[i].fault = "it has a rule already"
		case !r.unsure:
			redirected[from] = true
		}
	}
	for i, r := range rules {
		if r.fault == "" && redirected[addressOf(r.To)] {
			rules[i].fault = "its target is redirected too"
		}
	}
}

// confine keeps rules from matching each other's targets, or the pages of another host.
func confine(rules []rule) {
	hosts, targetPaths, queried := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range rules {
		hosts[urls.BareHost(r.From)] = true
		if r.To == "" {
			continue
		}
		targetPaths[urls.Path(r.To)] = true
		if path, _, hasQuery := strings.Cut(addressOf(r.To), "?"); hasQuery {
			queried[path] = true
		}
	}
	for i, r := range rules {
		rules[i].Exact = r.Exact || queried[addressOf(r.From)] || r.hasQuery()
		if len(hosts) > 1 || r.To != "" && urls.BareHost(r.To) != urls.BareHost(r.From) && targetPaths[urls.Path(r.From)] {
			rules[i].host = strings.TrimPrefix(urls.Hostname(r.From), "www.")
		}
	}
}

func (r rule) hasQuery() bool { return strings.Contains(r.From, "?") }

// target is a path if the rule stays on its origin, so that the rules can be tried on a copy of the site.
func (r rule) target() string { return urls.Short(r.From, r.To) }

// passesQuery reports whether a visitor's query, such as a campaign's tags, goes on to the target.
func (r rule) passesQuery() bool { return !r.Exact && !strings.Contains(r.To, "?") }

// ruleSyntax is a server's language. lines returns a rule in it, or else why the server cannot have that rule.
type ruleSyntax struct {
	preamble string
	lines    func(rule) (lines []string, fault string)
}

func (s ruleSyntax) write(w io.Writer, rules []rule) (leftOut int, err error) {
	out := bufio.NewWriter(w)
	comment := func(format string, args ...any) {
		// Apache joins the next line to one that ends in a backslash, and servers limit a comment's length too.
		text := textutil.Truncate(textutil.Printable(fmt.Sprintf(format, args...)), maxArgument)
		fmt.Fprintln(out, "#", strings.NewReplacer(`\`, "/", "${", "$ {").Replace(text))
	}
	fmt.Fprint(out, s.preamble)
	for _, r := range rules {
		var lines []string
		if r.fault == "" {
			lines, r.fault = s.lines(r)
		}
		switch {
		case r.fault != "":
			leftOut++
			comment("No rule for %s, as %s.", r.From, r.fault)
		case r.unsure:
			leftOut++
			comment("Confidence %.2f: %s", r.Confidence, r.Reason)
			fmt.Fprintln(out, "#", strings.Join(lines, "\n# "))
		default:
			fmt.Fprintln(out, strings.Join(lines, "\n"))
		}
	}
	return leftOut, out.Flush()
}
