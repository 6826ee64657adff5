package inventory

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// A link score has shifted if it moved by this many points and by this factor.
const scoreShiftPoints, scoreShiftFactor = 2, 1.25

// noteShifts tells of depths and link scores. One link can shift thousands, so they are grouped by direction.
func (c *comparison) noteShifts() {
	doubt := cmp.Or(c.after.blind, c.before.blind)
	if c.before.Minimal != c.after.Minimal {
		doubt = cmp.Or(doubt, "one crawl did not keep which links are nofollow")
	}
	scale := c.scoreScale()
	for _, pair := range c.pairs {
		was, is := pair.before, pair.after
		if is.Graph.Depth == nil && was.Graph.Depth != nil {
			continue // It is told of as cut off.
		}
		if c.slid[pair.after] {
			continue
		}
		c.noteDepth(pair, doubt)
		before, after := was.Graph.LinkScore, is.Graph.LinkScore
		rose, fell := after > scoreShiftFactor*before*max(1, scale), before*min(1, scale) > scoreShiftFactor*after
		if math.Abs(after-before) < scoreShiftPoints || !rose && !fell {
			continue
		}
		subject := c.subject(pair, fmt.Sprintf("%.1f", before), fmt.Sprintf("%.1f", after))
		switch values := fmt.Sprintf(", from %s to %s", subject.Before, subject.After); {
		case doubt != "":
			c.noteUnknown(ChangeLinkScore, subject, "shifted in link score", doubt)
		case fell:
			c.note(ChangeLinkScore, tierSignal, subject, "fell in link score"+values, "fell in link score")
		default:
			c.note(ChangeLinkScore, tierDetail, subject, "rose in link score"+values, "rose in link score")
		}
	}
}

// scoreScale returns the factor by which the mean score moved. Scores are relative to the best page's, so
// when that alone gains or loses, all others move by this much.
func (c *comparison) scoreScale() float64 {
	mean := func(s *comparedSide) (sum float64) {
		for _, page := range s.Pages {
			sum += page.Graph.LinkScore
		}
		return sum / float64(len(s.Pages))
	}
	return mean(c.after) / mean(c.before)
}

func (c *comparison) noteDepth(pair pagePair, doubt string) {
	was, is := pair.before, pair.after
	before, after := was.Graph.Depth, is.Graph.Depth
	if after == nil || before != nil && *before == *after {
		return
	}
	subject := c.subject(pair, clicksFromHome(was), clicksFromHome(is))
	switch values := fmt.Sprintf(", from %s to %s", subject.Before, subject.After); {
	case doubt != "":
		c.noteUnknown(ChangeDepth, subject, "shifted in depth", doubt)
	case before == nil:
		c.note(ChangeDepth, tierSignal, subject, "became reachable from the homepage")
	case *after > *before:
		c.note(ChangeDepth, tierSignal, subject, "went deeper"+values, "went deeper")
	default:
		c.note(ChangeDepth, tierDetail, subject, "came nearer the homepage"+values, "came nearer the homepage")
	}
}

func clicksFromHome(page *model.Row) string {
	if page.Graph.Depth == nil {
		return "unreachable"
	}
	return textutil.Plural(*page.Graph.Depth, "click")
}
