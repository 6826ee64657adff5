package classify

import (
	_ "embed"
	"encoding/json"
	"sync"
)

// Model gives the odds that a block is main content.
type Model struct {
	// Names is for the tags and names of boxes, and Words for text.
	Names Vocabulary `json:"names"`
	Words Vocabulary `json:"words"`
	// Kinds says how much each word points to each kind of page; see [Page.KindWords].
	Kinds Kinds `json:"kinds"`
	// Rounds judge in turn. Each but the first also sees how those before it judged the blocks around.
	Rounds []Forest `json:"rounds"`
}

// trained is written by internal/bench/train, from the Web Content eXtraction Benchmark by Murrough Foley (CC-BY-4.0).
//
//go:embed model.json
var trained []byte

var builtIn = sync.OnceValue(func() *Model {
	var model Model
	if err := json.Unmarshal(trained, &model); err != nil {
		panic(err) // It is part of the program.
	}
	return &model
})

// Odds returns the log-odds of each block of a page, which has at least one.
func (m *Model) Odds(s *Survey) []int32 {
	odds := make([]int32, Padded(len(s.Blocks)))
	for round, forest := range m.Rounds {
		if round > 0 {
			s.AddContext(odds)
		}
		forest.Add(odds, s.Features)
	}
	return odds[:len(s.Blocks)]
}
