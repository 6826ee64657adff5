package worker

import (
	"time"

	"github.com/riverqueue/river"
)

const (
	proofsQueue  = "sitewalk_proofs"
	proofsPeriod = time.Hour
	// proofsOffered is how often a check is offered to the queue, which takes one in each period. A timer of a whole
	// period would start over with each leader, and would not make up for a check that failed.
	proofsOffered = 5 * time.Minute
)

// proofsArgs is one check of the proofs of ownership.
type proofsArgs struct{}

func (proofsArgs) Kind() string { return proofsQueue }

// InsertOpts counts a completed job as a duplicate, unlike the other kinds, and a failed one as none.
func (proofsArgs) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: proofsQueue, MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByPeriod: proofsPeriod}}
}
