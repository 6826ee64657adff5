package classify

import (
	_ "embed"
	"encoding/json"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/pool"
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

var builtIn = sync.OnceValue(func() *Classifier {
	var model Model
	if err := json.Unmarshal(trained, &model); err != nil {
		panic(err) // It is part of the program.
	}
	return New(model)
})

// Classifier is a model that is ready for use, by many goroutines at once.
type Classifier struct {
	rounds   []compiled
	lexicons sync.Pool
	surveys  pool.SizedSpares[Survey]
}

// New returns the classifier for a model, whose vocabularies must not change afterwards.
func New(model Model) *Classifier {
	c := new(Classifier)
	for _, forest := range model.Rounds {
		c.rounds = append(c.rounds, forest.compile())
	}
	c.lexicons.New = func() any { return &lexicon{model: &model} }
	return c
}

// odds returns the log-odds of each block of a page, which has at least one.
func (c *Classifier) odds(s *Survey) []int32 {
	s.odds = cleared(s.odds, Padded(len(s.Blocks)))
	for round, forest := range c.rounds {
		if round > 0 {
			s.addContext(s.odds)
		}
		for b := range s.batches {
			forest.add(s.odds[b*batchBlocks:], &s.batches[b])
		}
	}
	return s.odds[:len(s.Blocks)]
}
