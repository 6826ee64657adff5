package selector

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/parse"
)

// alternative is one selector of a list, and what to take of its elements.
type alternative struct {
	chain []compound
	take  taker
}

type taker func(element *html.Node) []string

// compound is a selector without combinators. Cascadia matches these, and the combinators and relations are followed here,
// as its own search cannot be stopped, and takes time exponential in their number.
type compound struct {
	cascadia.Sel
	relations []relation
	// combinator joins it to the one before: "" for a descendant, ">", "+" or "~".
	combinator string
}

// CSS compiles a list of selectors, each of which may end in ::text, ::attr(NAME), @NAME, ::html or ::outer-html.
func CSS(expr string) (Selector, error) {
	mask := masked(expr, true)
	outer, err := outermost(mask)
	if err = cmp.Or(err, checkNesting(mask)); err != nil {
		return nil, err
	}
	var list []alternative
	for part := range strings.SplitSeq(outer, ",") {
		next, err := parseAlternative(expr[:len(part)], part)
		if err != nil {
			return nil, err
		}
		list = append(list, next)
		expr = strings.TrimPrefix(expr[len(part):], ",")
	}
	return func(page *Page, b *budget) iter.Seq[string] {
		return func(yield func(string) bool) {
			m := matcher{budget: b, searched: map[searchFrom]bool{}}
			for node := range page.root().Descendants() {
				for _, value := range m.takeFirst(list, node) {
					if !yield(value) {
						return
					}
				}
			}
		}
	}, nil
}

// matcher matches selectors in one page. It makes no search twice, so its work grows only as the page does.
type matcher struct {
	*budget
	searched map[searchFrom]bool
}

// searchFrom is a search among a node's ancestors or earlier siblings, for what comes before a compound.
type searchFrom struct {
	compound *compound
	node     *html.Node
}

// stepsPerSearch bounds the memory of a matcher.
const stepsPerSearch = 32

// takeFirst returns the values of the first alternative that has any for a node.
func (m matcher) takeFirst(list []alternative, node *html.Node) []string {
	for _, one := range list {
		if !m.matches(one.chain, node) {
			continue
		}
		if values := one.take(node); values != nil {
			return values
		}
	}
	return nil
}

func (m matcher) matches(chain []compound, node *html.Node) bool {
	m.spend(1)
	last := &chain[len(chain)-1]
	return node.Type == html.ElementNode && last.Match(node) && m.hasRelations(last, node) && (len(chain) == 1 || m.follows(chain, node))
}

// follows reports whether the last combinator of a chain leads from a node to a match of the rest.
func (m matcher) follows(chain []compound, node *html.Node) bool {
	last, rest := &chain[len(chain)-1], chain[:len(chain)-1]
	other := node.Parent
	if last.combinator == "+" || last.combinator == "~" {
		other = elementBefore(node)
	}
	if other == nil {
		return false
	}
	if last.combinator == ">" || last.combinator == "+" {
		return m.matches(rest, other)
	}
	found, known := m.searched[searchFrom{last, other}]
	if !known {
		m.spend(stepsPerSearch)
		found = m.matches(rest, other) || m.follows(chain, other)
		m.searched[searchFrom{last, other}] = found
	}
	return found
}

func elementBefore(node *html.Node) *html.Node {
	node = node.PrevSibling
	for node != nil && node.Type != html.ElementNode {
		node = node.PrevSibling
	}
	return node
}

var (
	ending        = regexp.MustCompile(`(?i)(?:::[\w-]+(?:\(_*\))?|/?@[\w:.-]+)\s*$`)
	compoundToken = regexp.MustCompile(`^\s*([>+~]?)\s*([^\s>+~]+)`)
)

// parseAlternative takes a selector with its [outermost] syntax.
func parseAlternative(expr, outer string) (one alternative, err error) {
	if strings.HasPrefix(strings.TrimSpace(expr), "/") {
		return one, errors.New("it looks like XPath, not CSS")
	}
	one.take = wholeText
	if at := ending.FindStringIndex(outer); at != nil {
		suffix := strings.TrimSpace(expr[at[0]:])
		expr, outer = expr[:at[0]], outer[:at[0]]
		if one.take, err = parseEnding(suffix); err != nil {
			return one, err
		}
		// As in Scrapy, "p ::text" and "p ::attr(href)" look inside the element too.
		switch inside := strings.HasSuffix(outer, " ") || outer == ""; {
		case inside && suffix == "::text":
			one.take = wholeText
		case inside && strings.HasPrefix(suffix, "::attr"):
			expr, outer = expr+"*", outer+"*"
		}
	}
	one.chain, err = parseChain(expr, outer)
	return one, err
}

func parseChain(expr, outer string) (chain []compound, err error) {
	for chain == nil || strings.TrimSpace(outer) != "" {
		at := compoundToken.FindStringSubmatchIndex(outer)
		if at == nil || chain == nil && at[2] < at[3] {
			return nil, errors.New("a selector is missing beside a comma, a combinator or an ending")
		}
		next, err := parseCompound(expr[at[4]:at[5]], outer[at[4]:at[5]])
		if err != nil {
			return nil, err
		}
		next.combinator = outer[at[2]:at[3]]
		chain = append(chain, next)
		expr, outer = expr[at[1]:], outer[at[1]:]
	}
	return chain, nil
}

func parseEnding(suffix string) (taker, error) {
	lower := strings.ToLower(suffix)
	switch name := strings.Trim(strings.TrimPrefix(lower, "::attr"), `/@()"' `); {
	case lower == "::text":
		return ownText, nil
	case lower == "::html", lower == "::outer-html":
		return func(element *html.Node) []string { return []string{markup(element, lower != "::html")} }, nil
	case name != "" && !strings.HasPrefix(name, "::"):
		return func(element *html.Node) []string { return attribute(element, name) }, nil
	}
	return nil, fmt.Errorf("%s is not one of ::text, ::attr(NAME), ::html and ::outer-html", suffix)
}

func markup(element *html.Node, outer bool) string {
	if raw := element.DataAtom == atom.Script || element.DataAtom == atom.Style; raw && !outer {
		return strings.TrimSpace(htmlquery.InnerText(element))
	}
	return strings.TrimSpace(htmlquery.OutputHTML(element, outer))
}

func attribute(element *html.Node, name string) []string {
	i := slices.IndexFunc(element.Attr, func(a html.Attribute) bool {
		return strings.EqualFold(a.Key, strings.TrimPrefix(name, a.Namespace+":"))
	})
	if i < 0 {
		return nil
	}
	return []string{strings.TrimSpace(element.Attr[i].Val)}
}

func wholeText(element *html.Node) []string { return []string{textOf(element)} }

// textOf takes a meta element's content for its text, as it can have no other.
func textOf(node *html.Node) string {
	if node.DataAtom == atom.Meta {
		return strings.Join(attribute(node, "content"), "")
	}
	return parse.TextOf(node)
}

// ownText returns the runs of text that are directly in an element, or its whole text if there are none.
func ownText(element *html.Node) (runs []string) {
	for child := range element.ChildNodes() {
		if child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			runs = append(runs, parse.TextOf(child))
		}
	}
	if runs == nil {
		return wholeText(element)
	}
	return runs
}

// maxSearches is how many searches one pseudo-class may nest. Each multiplies the work of a match.
const maxSearches = 3

var (
	attributeTest = regexp.MustCompile(`\[[^\]]*\]`)
	spacedSign    = regexp.MustCompile(`\s*([>+~,])\s*|(\()\s+|\s+(\))`)
	search        = regexp.MustCompile(`(?i)\s+|~|:has(?:child)?\(`)
	pseudoClass   = regexp.MustCompile(`(?i):(?:has|haschild|not|is|where)\(`)
)

func checkNesting(mask string) error {
	mask = spacedSign.ReplaceAllString(attributeTest.ReplaceAllString(mask, "_"), "$1$2$3")
	for _, at := range pseudoClass.FindAllStringIndex(mask, -1) {
		end := max(closing(mask, at[1]-1), at[1])
		if len(search.FindAllString(mask[at[0]:end], -1)) > maxSearches {
			return fmt.Errorf("%s) is too costly: it may hold %d of :has, ~ and descendant combinators in all",
				mask[at[0]:at[1]], maxSearches)
		}
	}
	return nil
}
