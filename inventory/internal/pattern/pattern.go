// Package pattern finds the matches of a regular expression in long texts, many times faster than package regexp does
// where the expression has no literal prefix.
//
// An automaton reads the text once, backwards, and marks each place where a match starts. Package regexp then runs only
// from those places, to find where the matches end.
package pattern

import (
	"errors"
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
	// anywhere is the expression, and pastRune seeks it, as its first group, beyond a text's first character.
	anywhere, pastRune *regexp.Regexp
	// atStart matches at the start of a text, and afterRune after its first character, which ^ and \b need to see.
	atStart, afterRune *regexp.Regexp

	// prefix is what every match starts with. It may be empty.
	prefix []byte
	size   int

	automata sync.Pool
	// tooComplex is set once an automaton has outgrown its budget. From then on, package regexp does all the work.
	tooComplex atomic.Bool
}

var lookaround = regexp.MustCompile(`^\(\?<?[=!]`)

// Compile parses an expression in the syntax of package regexp. Its flags are those of [syntax.Parse].
func Compile(expr string, flags syntax.Flags) (*Pattern, error) {
	tree, err := syntax.Parse(expr, flags)
	if fault, ok := errors.AsType[*syntax.Error](err); ok && lookaround.MatchString(fault.Expr) {
		fault.Code = "lookaround is not supported"
	}
	if err != nil {
		return nil, err
	}
	p := new(Pattern)
	for before, compiled := range map[string]**regexp.Regexp{``: &p.anywhere, `\A`: &p.atStart, `\A(?s:.)`: &p.afterRune} {
		if *compiled, err = regexp.Compile(before + "(?:" + tree.String() + ")"); err != nil {
			return nil, err
		}
	}
	if p.pastRune, err = regexp.Compile("(?s:.)(" + tree.String() + ")"); err != nil {
		return nil, err
	}
	forward, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	prefix, _ := forward.Prefix()
	p.prefix = []byte(prefix)
	reverse(tree)
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	p.size = len(program.Inst)
	p.automata.New = func() any { return newAutomaton(program) }
	return p, nil
}

// Size returns the number of its instructions, each of which package regexp may have to run for each character.
func (p *Pattern) Size() int { return p.size }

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

// All yields the matches that [regexp.Regexp.FindAllSubmatchIndex] finds in valid UTF-8: the start and the end of each,
// and then those of its groups.
func (p *Pattern) All(text []byte) iter.Seq[[]int] {
	return p.all(text, (*regexp.Regexp).FindSubmatchIndex)
}

// finder returns an expression's first match in a text, or nil.
type finder func(*regexp.Regexp, []byte) []int

func (p *Pattern) all(text []byte, find finder) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		starts, ok := p.starts(text)
		if !ok {
			p.search(text, find, yield)
			return
		}
		last := -1 // where the last match ended
		for start := range starts.all {
			if start < last {
				continue
			}
			// An empty match does not count right after another.
			if match := p.matchAt(text, start, find); match != nil && match[1] > last {
				last = match[1]
				if !yield(match) {
					return
				}
			}
		}
	}
}

// search yields the matches without the automaton.
func (p *Pattern) search(text []byte, find finder, yield func([]int) bool) {
	last := -1
	for match := find(p.anywhere, text); match != nil; {
		if match[1] > last && !yield(match) {
			return
		}
		last = match[1]
		if len(p.prefix) > 0 { // Then what is before a match does not matter, and the search can skip to the prefix.
			match = shift(find(p.anywhere, text[last:]), last, 0)
			continue
		}
		from := last // The character at from is passed over: the last of a match, or the one after an empty match.
		if match[0] < last {
			_, size := utf8.DecodeLastRune(text[:last])
			from -= size
		}
		if match = find(p.pastRune, text[from:]); match != nil {
			match = shift(match[2:], from, 0)
		}
	}
}

// shift makes a match's offsets, which count from one in a text, count from its start. None comes out below least.
func shift(match []int, from, least int) []int {
	for i, offset := range match {
		if offset >= 0 {
			match[i] = max(least, from+offset)
		}
	}
	return match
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

// matchAt returns the match that starts at an offset, or nil.
func (p *Pattern) matchAt(text []byte, start int, find finder) []int {
	if start == 0 {
		return find(p.atStart, text)
	}
	_, size := utf8.DecodeLastRune(text[:start])
	from := start - size
	return shift(find(p.afterRune, text[from:]), from, start) // The character before is no part of it.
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
