package main

import (
	"testing"

	"github.com/sitewalk-go/sitewalk/internal/bench/wcxb"
	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func TestMainContentOnWCXB(t *testing.T) {
	examples, err := load(testsite.RealSite(t, "SITEWALK_WCXB"))
	if err != nil {
		t.Fatal(err)
	}
	unseen := crossValidate(examples)
	t.Log("cross-validated:", unseen)
	if got := unseen.mean("all"); got < 0.87 {
		t.Errorf("the mean F1 is %.4f, want 0.87", got)
	}
	for kind, least := range wcxb.Trafilatura {
		if got := unseen.mean(kind); got < least {
			t.Errorf("the F1 for %s is %.3f, and Trafilatura's is %.3f", kind, got, least)
		}
	}

	seen := scores{}
	for _, e := range examples {
		classify.Mark(e.shape)
		seen.add(e)
	}
	if seen.mean("all") <= unseen.mean("all") {
		t.Errorf("the built-in model scores only %.4f on its own pages: train it again", seen.mean("all"))
	}
}
