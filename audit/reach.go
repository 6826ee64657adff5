package audit

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Reach is which findings a [Fix] or a [Waiver] covers. Where none is given, a rule's ID suggests [ReachFuture], and
// any other [ReachShown]. A rule with one cause shares its ID with it, so a program that offers causes should give the reach.
type Reach string

// The reaches.
const (
	ReachShown  Reach = "shown"  // the findings that its ID had when it was made
	ReachFuture Reach = "future" // those, and any that join its cause or rule later
)

func suggestedReach(id string) Reach {
	if _, isFinding := parseFindingID(id); isFinding || strings.Contains(id, ":") {
		return ReachShown
	}
	return ReachFuture
}

// Coverage is what a [Fix] or a [Waiver] covers.
type Coverage struct {
	Reach Reach `json:"reach"`
	// Shown is how many findings that is, for [ReachShown].
	Shown int `json:"shown,omitempty"`
}

func coverageOf(reach Reach, findings int) Coverage {
	if reach == ReachShown {
		return Coverage{reach, findings}
	}
	return Coverage{Reach: reach}
}

// fillIn gives one that was stored without a reach the reach that it had: all that its ID takes in.
func (c *Coverage) fillIn(id string) {
	if c.Reach != "" {
		return
	}
	c.Reach = ReachFuture
	if _, isFinding := parseFindingID(id); isFinding {
		*c = Coverage{ReachShown, 1}
	}
}

// Covers says it in words, such as "the 3 findings shown, and no later ones".
func (c Coverage) Covers() string {
	if c.Reach == ReachShown {
		return "the " + textutil.Plural(c.Shown, "finding") + " shown, and no later ones"
	}
	return "all its findings, future ones too"
}
