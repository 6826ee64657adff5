package classify

// belief is how far some text is taken for main content: the sum of each byte's likelihood, out of [Levels].
type belief struct{ sum, text int64 }

func (b belief) mean() uint8 { return uint8(b.sum / max(b.text, 1)) }

// likelihood is roughly the probability for some log-odds, on the scale of a feature.
func likelihood(odds int32) uint8 {
	const surely = 3 * Unit
	return signed(odds * (Levels / 2) / surely)
}

// AddContext adds features for how each block and those around it have been judged so far.
func (s *Survey) AddContext(odds []int32) {
	totals := make([]belief, len(s.Blocks)+1)
	peers := make([]belief, s.peerSets)
	for i := range s.Blocks {
		text := int64(s.measures[i].text)
		sum := text * int64(likelihood(odds[i]))
		totals[i+1] = belief{totals[i].sum + sum, totals[i].text + text}
		peers[s.peers[i]].sum += sum
		peers[s.peers[i]].text += text
	}
	of := func(r run) belief {
		return belief{totals[r.end].sum - totals[r.first].sum, totals[r.end].text - totals[r.first].text}
	}
	whole := totals[len(s.Blocks)]
	closeness, center := s.closenessToCenter(totals)
	top, bulk := s.oddsOfBest(odds, 400), s.oddsOfBest(odds, s.whole.text/5)
	s.add(func(row *rows, i int) {
		row.put(
			signed(top*5/Unit), signed((odds[i]-top)*5/Unit), signed((odds[i]-bulk)*5/Unit),
			signed(odds[i]*5/Unit), of(s.around(i, -1, -1)).mean(), of(s.around(i, 1, 1)).mean(),
			of(s.around(i, -4, -1)).mean(), of(s.around(i, 1, 4)).mean(), of(s.around(i, -16, -1)).mean(), of(s.around(i, 1, 16)).mean(),
			of(s.sections[i]).mean(), peers[s.peers[i]].mean(), share(peers[s.peers[i]].sum, whole.sum),
			share(totals[i].sum, whole.sum), logarithm(int32(whole.sum/Levels)), whole.mean(),
			share(closeness[i], closeness[center]), logarithm(closeness[center]-closeness[i]),
		)
		for _, scope := range s.scopes {
			inScope := of(s.nodes[scope[i]].run)
			row.put(inScope.mean(), share(inScope.sum, whole.sum))
		}
	})
}

// closenessToCenter finds the block in the middle of what is taken for main content, and what depth each shares with it.
func (s *Survey) closenessToCenter(totals []belief) (depths []int32, center int) {
	for center < len(s.Blocks)-1 && 2*totals[center+1].sum < totals[len(s.Blocks)].sum {
		center++
	}
	return s.sharedDepths(center), center
}

// oddsOfBest returns the odds that the likeliest so many bytes of the page all reach, roughly. Every page has main
// content, so on one where nothing looks like it, the least unlike counts.
func (s *Survey) oddsOfBest(odds []int32, bytes int32) int32 {
	text := s.textByOdds(odds)
	step := Levels - 1
	for left := int64(min(bytes, s.whole.text/3)) - text[step]; left > 0; left -= text[step] {
		step--
	}
	return oddsAt(step)
}
