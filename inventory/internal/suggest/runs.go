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
	// whole has the lower half of each run that is a name. It is sorted once all have been added.
	whole []uint32
}

// newRunSet makes room for so many names.
func newRunSet(names int) *runSet {
	const namesPerWord = 4
	return &runSet{begun: make([]uint64, 1+names/namesPerWord), whole: make([]uint32, 0, names)}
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
	s.whole = append(s.whole, uint32(run))
}

func (s *runSet) finish() { slices.Sort(s.whole) }

// mayBegin is true for every run that begins a name or is one, and for few others.
func (s *runSet) mayBegin(run uint64) bool {
	word, bit := s.bitOf(run)
	return *word&bit != 0
}

// mayBeName is true for every run that is a name, and for hardly any other.
func (s *runSet) mayBeName(run uint64) bool {
	_, found := slices.BinarySearch(s.whole, uint32(run))
	return found
}
