package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxCells bounds an automaton's table and states, at four bytes a cell.
const maxCells = 1 << 20

// edge stands for the character beyond either end of a text, as in [syntax.EmptyOpContext].
const edge = -1

// automaton is a deterministic automaton for a reversed expression, whose states are made as a text reaches them.
// One goroutine uses it at a time.
type automaton struct {
	program *syntax.Prog
	// bounds divide the characters past ASCII into classes, within which the program tells none apart.
	bounds []rune
	// table has a row for each state, with a column for each ASCII character and each class.
	table  []step
	width  int
	states []state
	rows   map[string]int // the offset in table of each state's row
	cells  int
}

// step is the offset of the next state's row, doubled, plus 1 if a match ends before the character. It is 0 until it is
// worked out, as no step leads back to the first row.
type step uint32

// state is the threads that are under way, and a character that is like the last one to an assertion such as \b.
type state struct {
	threads []uint32
	last    rune
}

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, bounds: classBounds(program), rows: map[string]int{}}
	a.width = utf8.RuneSelf + len(a.bounds) + 1
	a.rowOf(state{last: edge})
	return a
}

// classBounds returns, in order, each character past ASCII that an instruction may treat otherwise than the one before it.
func classBounds(program *syntax.Prog) (bounds []rune) {
	for _, inst := range program.Inst {
		if len(inst.Rune) == 1 { // It may stand for its other cases too.
			first := inst.Rune[0]
			bounds = append(bounds, first, first+1)
			for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
				bounds = append(bounds, r, r+1)
			}
			continue
		}
		for pair := range slices.Chunk(inst.Rune, 2) {
			bounds = append(bounds, pair[0], pair[1]+1)
		}
	}
	bounds = slices.DeleteFunc(bounds, func(r rune) bool { return r <= utf8.RuneSelf })
	slices.Sort(bounds)
	return slices.Compact(bounds)
}

// scan returns where matches start in a text. It gives up if the automaton grows too large.
func (a *automaton) scan(text []byte) (starts offsets, ok bool) {
	row := 0
	for end := len(text); ; {
		if row, end = a.skip(text[:end], row); end == 0 {
			break
		}
		r, size := utf8.DecodeLastRune(text[:end])
		cell := row + a.column(r)
		if a.table[cell] == 0 {
			if a.cells > maxCells {
				return nil, false
			}
			next := a.step(row, r) // It may move the table.
			a.table[cell] = next
		}
		if a.table[cell]&1 != 0 {
			starts.add(end)
		}
		row, end = int(a.table[cell]>>1), end-size
	}
	if _, matched := a.advance(a.states[row/a.width], edge); matched {
		starts.add(0)
	}
	return starts, true
}

// skip reads back over ASCII for as long as its steps are known and find no match. Nearly all the time is spent here.
func (a *automaton) skip(text []byte, row int) (next, end int) {
	table := a.table
	for end = len(text); end > 0 && text[end-1] < utf8.RuneSelf; end-- {
		s := table[row+int(text[end-1])]
		if s == 0 || s&1 != 0 {
			break
		}
		row = int(s >> 1)
	}
	return row, end
}

func (a *automaton) column(r rune) int {
	if r < utf8.RuneSelf {
		return int(r)
	}
	class, _ := slices.BinarySearch(a.bounds, r+1)
	return utf8.RuneSelf + class
}

func (a *automaton) step(row int, r rune) step {
	threads, matched := a.advance(a.states[row/a.width], r)
	next := state{threads: threads, last: ' '}
	if r == '\n' {
		next.last = r
	} else if syntax.IsWordChar(r) {
		next.last = 'a'
	}
	s := step(a.rowOf(next)) << 1
	if matched {
		s |= 1
	}
	return s
}

// advance starts a new thread, and moves all of them over a character. It reports whether one had matched before that.
func (a *automaton) advance(from state, r rune) (threads []uint32, matched bool) {
	holds := syntax.EmptyOpContext(from.last, r)
	seen := make([]bool, len(a.program.Inst))
	pending := append(slices.Clone(from.threads), uint32(a.program.Start))
	for i := 0; i < len(pending); i++ {
		if seen[pending[i]] {
			continue
		}
		seen[pending[i]] = true
		switch inst := &a.program.Inst[pending[i]]; inst.Op {
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				pending = append(pending, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(r) {
				threads = append(threads, inst.Out)
			}
		case syntax.InstFail:
		}
	}
	slices.Sort(threads)
	return slices.Compact(threads), matched
}

// rowOf adds a state if it is new.
func (a *automaton) rowOf(s state) int {
	key := []byte{byte(s.last)}
	for _, thread := range s.threads {
		key = binary.AppendUvarint(key, uint64(thread))
	}
	row, known := a.rows[string(key)]
	if !known {
		row = len(a.table)
		a.rows[string(key)] = row
		a.states = append(a.states, s)
		a.table = append(a.table, make([]step, a.width)...)
		a.cells += a.width + 2*len(s.threads)
	}
	return row
}
