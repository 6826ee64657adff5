package suggest

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
)

// runSet tells which runs of terms are names, each run by its hash.
type runSet struct {
	// begun has a bit set for each run that begins a name or is one. Some other runs have the same bits.
	begun []uint64
	// whole has the runs that are names. It is sorted once all have been added.
	whole []uint64
}

// newRunSet makes room for so many names.
func newRunSet(names int) *runSet {
	const namesPerWord = 2
	return &runSet{begun: make([]uint64, 1+names/namesPerWord), whole: make([]uint64, 0, names)}
}

func extendRun(run uint64, term string) uint64 { return run*1099511628211 + xxhash.Sum64String(term) }

func (s *runSet) bitOf(run uint64) (word *uint64, bit uint64) {
	return &s.begun[run/64%uint64(len(s.begun))], 1 << (run % 64)
}

func (s *runSet) add(name string) {
	var run uint64
	for token := range stemming.Tokens(name) {
		run = extendRun(run, token.Term)
		word, bit := s.bitOf(run)
		*word |= bit
	}
	s.whole = append(s.whole, run)
}

func (s *runSet) finish() { slices.Sort(s.whole) }

// mayBegin is true for every run that begins a name or is one, and for few others.
func (s *runSet) mayBegin(run uint64) bool {
	word, bit := s.bitOf(run)
	return *word&bit != 0
}

func (s *runSet) isName(run uint64) bool {
	_, found := slices.BinarySearch(s.whole, run)
	return found
}
