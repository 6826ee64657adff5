package classify

import (
	"math"

	"github.com/sitewalk-go/sitewalk/internal/layout"
)

// stepsPerUnit scales a block's score, which is its odds against the page's threshold.
const stepsPerUnit = 2

// score gives each block its Score, Linked and Place.
func (s *Survey) score(odds []int32) {
	threshold := s.threshold(odds)
	for i := range s.Blocks {
		block, m := &s.Blocks[i], &s.measures[i]
		block.Score = uint8(min(max((odds[i]-threshold)*stepsPerUnit+likely*Unit, 0)/Unit, layout.MaxScore))
		block.Linked = 2*m.linked > m.text
		block.Place = uint16(s.peerSets[s.peers[i]].place)
	}
	s.vouchForTitle()
	s.favorManuals()
	s.vouchForSiblings()
	s.vouchForFlow()
	s.ruleOutControls()
	s.ruleOutSidebars()
	s.ruleOutLinksBeside()
	s.vouchForFootnotes()
}

// The threshold is found on a scale of odds with Levels steps, of which stepsOfOdds make a unit.
const (
	stepsOfOdds = 4
	certain     = 1 << 10
)

// chances has the probability for each step, out of certain.
var chances = func() (chances [Levels]int64) {
	for step := range chances {
		chances[step] = int64(math.Round(certain / (1 + math.Exp(-(float64(step-Levels/2)+0.5)/stepsOfOdds))))
	}
	return chances
}()

// textByOdds returns how much text is at each step.
func (s *Survey) textByOdds(odds []int32) (text [Levels]int64) {
	for i := range s.Blocks {
		text[min(max(odds[i]*stepsOfOdds+Levels/2*Unit, 0)/Unit, Levels-1)] += int64(s.measures[i].text)
	}
	return text
}

func oddsAt(step int) int32 { return int32(step-Levels/2) * Unit / stepsOfOdds }

// threshold returns the odds from which a block raises the F1 that the page can expect: that is where its chance is
// half of that F1. So a page on which nothing looks like main content still gives what looks most like it.
func (s *Survey) threshold(odds []int32) int32 {
	text := s.textByOdds(odds)
	var expected int64
	for step := range text {
		expected += chances[step] * text[step]
	}
	var right, taken, halfF1 int64
	for step := Levels - 1; step >= 0; step-- {
		right += chances[step] * text[step]
		taken += certain * text[step]
		halfF1 = max(halfF1, certain*right/(taken+expected+1))
	}
	step := 0
	for chances[step] < halfF1 {
		step++
	}
	return oddsAt(step)
}
