package selector

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// relation is a pseudo-class that takes a list of selectors: "not", "has" or "haschild".
type relation struct {
	name   string
	chains [][]compound
}

var (
	// withArgument and bracketed find, in [outermost] syntax, a pseudo-class with its brackets and an attribute's test.
	withArgument = regexp.MustCompile(`:([\w-]+)\((_*)\)`)
	bracketed    = regexp.MustCompile(`\[_*\]`)
)

// parseCompound takes a compound with its [outermost] syntax.
func parseCompound(text, outer string) (c compound, err error) {
	if _, err := cascadia.Parse(text); err != nil {
		return c, fmt.Errorf("at '%s': %w", text, err)
	}
	for _, at := range bracketed.FindAllStringIndex(outer, -1) {
		test := text[at[0]+1 : at[1]-1]
		if i := strings.Index(masked(test, true), "#="); i >= 0 {
			err = cmp.Or(err, checkInnerRegex(test[i+len("#="):]))
		}
	}
	rest := text
	for _, at := range slices.Backward(withArgument.FindAllStringSubmatchIndex(outer, -1)) {
		switch name, argument := strings.ToLower(text[at[2]:at[3]]), text[at[4]:at[5]]; {
		case name == "not", name == "has", name == "haschild":
			chains, fault := parseChains(argument)
			err = cmp.Or(err, fault)
			c.relations = append(c.relations, relation{name, chains})
			rest = rest[:at[0]] + rest[at[1]:]
		case strings.HasPrefix(name, "matches"):
			err = cmp.Or(err, checkInnerRegex(argument))
		case strings.Contains(name, `\`):
			err = fmt.Errorf("write :%s() without escapes", name)
		}
	}
	if err != nil {
		return c, err
	}
	c.Sel, err = cascadia.Parse(cmp.Or(rest, "*"))
	return c, err
}

func parseChains(expr string) (chains [][]compound, err error) {
	outer, err := outermost(masked(expr, true))
	if err != nil {
		return nil, err
	}
	for part := range strings.SplitSeq(outer, ",") {
		chain, err := parseChain(expr[:len(part)], part)
		if err != nil {
			return nil, err
		}
		chains = append(chains, chain)
		expr = strings.TrimPrefix(expr[len(part):], ",")
	}
	return chains, nil
}

func (m matcher) hasRelations(c *compound, node *html.Node) bool {
	for _, r := range c.relations {
		if m.matchesAny(r.chains, r.subjects(node)) == (r.name == "not") {
			return false
		}
	}
	return true
}

// subjects yields the nodes that the relation's selectors are tried on.
func (r relation) subjects(node *html.Node) iter.Seq[*html.Node] {
	switch r.name {
	case "has":
		return node.Descendants()
	case "haschild":
		return node.ChildNodes()
	}
	return slices.Values([]*html.Node{node})
}

func (m matcher) matchesAny(chains [][]compound, nodes iter.Seq[*html.Node]) bool {
	for node := range nodes {
		if slices.ContainsFunc(chains, func(chain []compound) bool { return m.matches(chain, node) }) {
			return true
		}
	}
	return false
}
