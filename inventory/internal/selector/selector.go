// Package selector finds values in a page by CSS selector, XPath, regular expression or JSON-LD path, at a bounded cost.
package selector

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/inventory/internal/pattern"
)

// Selector yields what an expression matches in a page. It is safe for concurrent use.
type Selector func(*Page, *budget) iter.Seq[string]

// Page is a page in UTF-8, and what selectors have read from it so far.
type Page struct {
	source     []byte
	tree       func() (*html.Node, error)
	linkedData *linkedData
}

// NewPage returns a page for one goroutine. It is parsed only if a selector needs that.
func NewPage(source []byte) *Page {
	return &Page{source: source, tree: sync.OnceValues(func() (*html.Node, error) { return parse.Tree(source) })}
}

func (p *Page) root() *html.Node {
	root, err := p.tree()
	if err != nil {
		panic(fmt.Errorf("the HTML cannot be parsed: %w", err))
	}
	return root
}

// ErrTooCostly is the error of a selector that was stopped on a page.
var ErrTooCostly = errors.New("the expression takes too much work")

// A selector's work on a page is counted in steps, such as a move to another node. It is never timed, so that a page
// has the same value on any machine.
const (
	baseSteps       = 1 << 22
	stepsPerByte    = 100
	stepsPerOutByte = 4
)

// budget is the work that a selector may still do.
type budget struct {
	ctx   context.Context
	steps int64
}

// spend panics when the budget is gone, as the XPath engine has no other way out. [Selector.Find] recovers.
func (b *budget) spend(steps int) {
	b.steps -= int64(steps)
	if b.steps < 0 {
		panic(ErrTooCostly)
	}
	if err := b.ctx.Err(); err != nil {
		panic(err)
	}
}

// Find returns all matches in a page, or at most the first. They share no memory with the page.
func (s Selector) Find(ctx context.Context, page *Page, all bool) (matches []string, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			matches, err = nil, cause
		default:
			matches, err = nil, fmt.Errorf("%v", cause)
		}
	}()
	b := &budget{ctx: ctx, steps: baseSteps + stepsPerByte*int64(len(page.source))}
	for match := range s(page, b) {
		b.spend(stepsPerOutByte * (len(match) + 1))
		matches = append(matches, strings.Clone(match))
		if !all {
			break
		}
	}
	return matches, nil
}

// Regex compiles a regular expression over a page's source. A match is its first group that took part, or all of it if it has none.
func Regex(expr string) (Selector, error) {
	sought, err := compileRegex(expr, maxRegexSize)
	if err != nil {
		return nil, err
	}
	steps := 1 + sought.Size()/instructionsPerStep
	return func(page *Page, b *budget) iter.Seq[string] {
		return func(yield func(string) bool) {
			b.steps += int64(freeReadings*steps) * int64(len(page.source))
			for match := range sought.AllMetered(page.source, func(characters int) { b.spend(steps * characters) }) {
				if !yield(captured(page.source, match)) {
					return
				}
			}
		}
	}, nil
}

// A regular expression's work on a character grows with its instructions. One inside a selector has fewer, as its match of a
// text cannot be stopped.
const (
	maxRegexSize        = 10_000
	maxInnerRegexSize   = 2500
	instructionsPerStep = 8
)

// freeReadings is how often a regular expression may read a page at no cost, so that only one which keeps reading it is stopped.
const freeReadings = 3

var errLargeRegex = errors.New("the regular expression is too large; write + or * in place of a high count")

func compileRegex(expr string, maxSize int) (*pattern.Pattern, error) {
	sought, err := pattern.Compile(expr, syntax.Perl)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	if sought.Size() > maxSize {
		return nil, errLargeRegex
	}
	return sought, nil
}

// checkInnerRegex leaves any fault but its size to the selector's own parser.
func checkInnerRegex(expr string) error {
	if _, err := compileRegex(expr, maxInnerRegexSize); errors.Is(err, errLargeRegex) {
		return err
	}
	return nil
}

func captured(source []byte, match []int) string {
	for group := range slices.Chunk(match[2:], 2) {
		if group[0] >= 0 {
			return string(source[group[0]:group[1]])
		}
	}
	return string(source[match[0]:match[1]])
}

// masked returns an expression with each byte of its strings and escapes as "_", so that what is left is syntax.
// With escapes, a backslash takes the next character.
func masked(expr string, escapes bool) string {
	mask := []byte(expr)
	var quote byte
	for i := 0; i < len(mask); i++ {
		switch c := mask[i]; {
		case escapes && c == '\\':
			end := i + max(len(cssEscape.FindString(expr[i:])), 1)
			copy(mask[i:end], strings.Repeat("_", end-i))
			i = end - 1
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		case quote != 0:
			mask[i] = '_'
		}
	}
	return string(mask)
}

var cssEscape = regexp.MustCompile(`(?s)^\\(?:[[:xdigit:]]{1,6}\s?|.)`)

// closing returns the index of the bracket that closes the one at an index of a masked expression, or -1.
func closing(mask string, open int) int {
	depth := 0
	for i := open; i < len(mask); i++ {
		switch mask[i] {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// outermost returns a masked expression with what is in brackets masked too.
func outermost(mask string) (string, error) {
	outer := []byte(mask)
	for i := 0; i < len(mask); i++ {
		switch mask[i] {
		case ')', ']':
			return "", fmt.Errorf("the %q at character %d closes nothing", mask[i], i+1)
		case '(', '[':
			end := closing(mask, i)
			if end < 0 {
				return "", fmt.Errorf("the %q at character %d is not closed", mask[i], i+1)
			}
			copy(outer[i+1:end], strings.Repeat("_", end-i-1))
			i = end
		}
	}
	return string(outer), nil
}
