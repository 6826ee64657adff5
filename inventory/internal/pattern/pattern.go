// Package pattern finds the matches of a regular expression in long texts, many times faster than package regexp does
// where the expression has no literal prefix.
//
// An automaton reads the text once, backwards, and marks each place where a match starts. Package regexp then runs only
// from those places, to find where the matches end.
package pattern

import (
	"iter"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	anywhere *regexp.Regexp
	// atStart matches at the start of a text, and afterRune after its first character, which ^ and \b need to see.
	atStart, afterRune *regexp.Regexp

	automata sync.Pool
	// tooComplex is set once an automaton has outgrown its budget. From then on, package regexp does all the work.
	tooComplex atomic.Bool
}

// Compile parses an expression in the syntax of package regexp. Its flags are those of [syntax.Parse].
func Compile(expr string, flags syntax.Flags) (*Pattern, error) {
	tree, err := syntax.Parse(expr, flags)
	if err != nil {
		return nil, err
	}
	p := new(Pattern)
	for before, compiled := range map[string]**regexp.Regexp{``: &p.anywhere, `\A`: &p.atStart, `\A(?s:.)`: &p.afterRune} {
		if *compiled, err = regexp.Compile(before + "(?:" + tree.String() + ")"); err != nil {
			return nil, err
		}
	}
	reverse(tree)
	program, err := syntax.Compile(tree.Simplify())
	p.automata.New = func() any { return newAutomaton(program) }
	return p, err
}

// reverse makes an expression match the same texts, read from the end.
func reverse(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpLiteral:
		tree.Rune = slices.Clone(tree.Rune) // The parser may have shared them.
		slices.Reverse(tree.Rune)
	case syntax.OpConcat:
		slices.Reverse(tree.Sub)
	case syntax.OpBeginLine:
		tree.Op = syntax.OpEndLine
	case syntax.OpEndLine:
		tree.Op = syntax.OpBeginLine
	case syntax.OpBeginText:
		tree.Op = syntax.OpEndText
	case syntax.OpEndText:
		tree.Op = syntax.OpBeginText
	default:
	}
	for _, sub := range tree.Sub {
		reverse(sub)
	}
}

// MatchesEmpty reports whether it matches a text that has nothing in it.
func (p *Pattern) MatchesEmpty() bool { return p.anywhere.Match(nil) }

// All yields the start and the end of the matches that [regexp.Regexp.FindAllIndex] finds in valid UTF-8.
func (p *Pattern) All(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		starts, ok := p.starts(text)
		if !ok {
			for _, match := range p.anywhere.FindAllIndex(text, -1) {
				if !yield(match[0], match[1]) {
					return
				}
			}
			return
		}
		last := -1 // where the last match ended
		for start := range starts.all {
			if start < last {
				continue
			}
			// An empty match does not count right after another.
			if end := p.endOf(text, start); end > last {
				if !yield(start, end) {
					return
				}
				last = end
			}
		}
	}
}

func (p *Pattern) starts(text []byte) (offsets, bool) {
	if p.tooComplex.Load() {
		return nil, false
	}
	a := p.automata.Get().(*automaton)
	starts, ok := a.scan(text)
	if ok {
		p.automata.Put(a)
	} else {
		p.tooComplex.Store(true)
	}
	return starts, ok
}

// endOf returns the end of the match that starts at an offset, or -1.
func (p *Pattern) endOf(text []byte, start int) int {
	anchored := p.atStart
	if start > 0 {
		_, size := utf8.DecodeLastRune(text[:start])
		anchored, start = p.afterRune, start-size
	}
	if match := anchored.FindIndex(text[start:]); match != nil {
		return start + match[1]
	}
	return -1
}

// offsets is a set of places in a text, with a bit for each.
type offsets []uint64

// add is fastest if the largest comes first.
func (o *offsets) add(offset int) {
	if missing := offset/64 + 1 - len(*o); missing > 0 {
		*o = append(*o, make(offsets, missing)...)
	}
	(*o)[offset/64] |= 1 << (offset % 64)
}

func (o offsets) all(yield func(int) bool) {
	for i, word := range o {
		for ; word != 0; word &= word - 1 {
			if !yield(64*i + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
