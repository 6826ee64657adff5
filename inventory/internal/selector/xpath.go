package selector

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// XPath compiles an expression that gives nodes, a string, a number or a boolean.
func XPath(expr string) (Selector, error) {
	if err := checkXPath(expr); err != nil {
		return nil, err
	}
	selector := Selector(func(page *Page, b *budget) iter.Seq[string] {
		root := page.root()
		start := &navigator{*htmlquery.CreateXPathNavigator(root), &evaluation{budget: b, ids: map[place]uint64{}}}
		// A compiled expression has state, and so cannot be shared.
		switch result := xpath.MustCompile(expr).Evaluate(start).(type) {
		case *xpath.NodeIterator:
			return valuesInOrder(root, result)
		case float64:
			return slices.Values(numberText(result))
		case nil:
			panic(errors.New("it has no value"))
		default:
			return slices.Values([]string{strings.TrimSpace(fmt.Sprint(result))})
		}
	})
	// The engine finds some mistakes only as it runs.
	_, err := selector.Find(context.Background(), NewPage(nil), false)
	return selector, err
}

// numberText gives no match for what is not a number, as number() of no node is.
func numberText(number float64) []string {
	if math.IsNaN(number) {
		return nil
	}
	return []string{strconv.FormatFloat(number, 'f', -1, 64)}
}

var (
	extension  = regexp.MustCompile(`(replace|matches|string-join)\s*\(`)
	endsInText = regexp.MustCompile(`,\s*(?:"_*"|'_*')\s*$`)
)

func checkXPath(expr string) error {
	mask := masked(expr, false)
	if _, err := outermost(mask); err != nil {
		return err
	}
	if _, err := xpath.Compile(expr); err != nil {
		return err
	}
	// The engine passes over whatever follows a whole expression, unless it is in brackets.
	if _, err := xpath.Compile("(" + expr + ")"); err != nil {
		return errors.New("something follows the end of the expression")
	}
	// These could take any amount of memory or time without a move in the tree.
	for _, at := range extension.FindAllStringSubmatchIndex(mask, -1) {
		name, arguments := mask[at[2]:at[3]], mask[at[1]:closing(mask, at[1]-1)]
		if name == "replace" {
			return errors.New("replace() is not supported; use translate(), substring-after() or a regular expression")
		}
		if !endsInText.MatchString(arguments) {
			return fmt.Errorf("the last argument of %s() must be text in quotes", name)
		}
		start, end := strings.LastIndexByte(arguments, ','), len(arguments)
		quoted := strings.TrimSpace(expr[at[1]+start+1 : at[1]+end])
		if err := checkInnerRegex(quoted[1 : len(quoted)-1]); err != nil && name == "matches" {
			return err
		}
	}
	return nil
}

// valuesInOrder yields the values of nodes once each and in the document's order, neither of which the engine promises.
func valuesInOrder(root *html.Node, nodes *xpath.NodeIterator) iter.Seq[string] {
	found := map[place]bool{}
	for nodes.MoveNext() {
		found[nodes.Current().(*navigator).place()] = true
	}
	return func(yield func(string) bool) {
		if len(found) == 0 || found[place{node: root}] && !yield(textOf(root)) {
			return
		}
		for node := range root.Descendants() {
			if found[place{node: node}] {
				if value, ok := nodeValue(node); ok && !yield(value) {
					return
				}
			}
			for _, attribute := range node.Attr {
				if found[place{node, attribute.Key}] && !yield(strings.TrimSpace(attribute.Val)) {
					return
				}
			}
		}
	}
}

// nodeValue reports false for the white space between tags.
func nodeValue(node *html.Node) (value string, ok bool) {
	if node.Type == html.CommentNode {
		return strings.TrimSpace(node.Data), true
	}
	value = textOf(node)
	return value, value != "" || node.Type == html.ElementNode
}

// place is a node, or one of its attributes.
type place struct {
	node      *html.Node
	attribute string
}

// evaluation is what the navigators of one expression on one page share.
type evaluation struct {
	*budget
	ids       map[place]uint64
	backMoves int
}

// navigator is htmlquery's, with its work counted.
type navigator struct {
	htmlquery.NodeNavigator
	*evaluation
}

// stepsPerCopy bounds the memory of the engine's lists of nodes.
const stepsPerCopy = 4

// charged returns the navigator within, having spent a step.
func (n *navigator) charged() *htmlquery.NodeNavigator {
	n.spend(1)
	return &n.NodeNavigator
}

func (n *navigator) place() place {
	if n.charged().NodeType() == xpath.AttributeNode {
		return place{n.Current(), n.LocalName()}
	}
	return place{node: n.Current()}
}

func (n *navigator) MoveToParent() bool        { return n.charged().MoveToParent() }
func (n *navigator) MoveToChild() bool         { return n.charged().MoveToChild() }
func (n *navigator) MoveToNext() bool          { return n.charged().MoveToNext() }
func (n *navigator) MoveToNextAttribute() bool { return n.charged().MoveToNextAttribute() }

// backMovesPerStep makes such moves cheap. To sort a union, or what a position such as [1] selects, the engine counts
// the earlier siblings of each node and of its ancestors, which in a long list or table is far more than all its other work.
const backMovesPerStep = 64

func (n *navigator) MoveToPrevious() bool {
	n.backMoves++
	if n.backMoves%backMovesPerStep == 0 {
		n.spend(1)
	}
	return n.NodeNavigator.MoveToPrevious()
}

func (n *navigator) MoveToFirst() (moved bool) {
	for n.MoveToPrevious() {
		moved = true
	}
	return moved
}

func (n *navigator) MoveToRoot() {
	n.MoveToParent() // htmlquery would take the index of an attribute along.
	n.NodeNavigator.MoveToRoot()
}

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	target, ok := other.(*navigator)
	return ok && n.charged().MoveTo(&target.NodeNavigator)
}

func (n *navigator) Copy() xpath.NodeNavigator {
	n.spend(stepsPerCopy)
	return new(*n)
}

func (n *navigator) Value() string {
	value := n.NodeNavigator.Value()
	if n.Current().Type == html.DocumentNode {
		value = htmlquery.InnerText(n.Current())
	}
	n.spend(1 + len(value)/2)
	return value
}

// Identity spares the engine a walk past all earlier siblings for each node that it compares.
func (n *navigator) Identity() uint64 {
	at := n.place()
	if n.ids[at] == 0 {
		n.ids[at] = uint64(len(n.ids) + 1)
	}
	return n.ids[at]
}
