package classify

// belief is how far some text is taken for main content: the sum of each byte's likelihood, out of [Levels].
type belief struct{ sum, text int64 }

func (b belief) mean() uint8 { return uint8(uint64(b.sum) / uint64(max(b.text, 1))) }

// likelihood is roughly the probability for some log-odds, on the scale of a feature.
func likelihood(odds int32) uint8 {
	const surely = 3 * Unit
	return signed(odds * (Levels / 2) / surely)
}

// AddContext adds features for how each block and those around it have been judged so far.
func (s *Survey) AddContext(odds []int32) {
	s.addContext(odds)
	s.keepColumns()
}

func (s *Survey) addContext(odds []int32) {
	s.beliefs, s.ofPeer = resized(s.beliefs, len(s.Blocks)+1), cleared(s.ofPeer, len(s.peerSets))
	totals, peers := s.beliefs, s.ofPeer
	for i := range s.Blocks {
		text := int64(s.measures[i].text)
		sum := text * int64(likelihood(odds[i]))
		totals[i+1] = belief{totals[i].sum + sum, totals[i].text + text}
		peers[s.peers[i]].sum += sum
		peers[s.peers[i]].text += text
	}
	mean := func(first, end int) uint8 { return between(totals, max(first, 0), min(end, len(totals)-1)).mean() }
	whole := totals[len(s.Blocks)]
	closeness, center := s.closenessToCenter(totals)
	text := s.textByOdds(odds)
	top, bulk := s.oddsOfBest(&text, 400), s.oddsOfBest(&text, s.whole.text/5)
	topOdds, wholeSum, wholeMean := signed(top*5/Unit), logarithm(int32(whole.sum/Levels)), whole.mean()
	var scopes [2 * scopeCount]uint8
	s.add(func(r row, i int) row {
		section, peer := s.sections[i], peers[s.peers[i]]
		r = append(r,
			topOdds, signed((odds[i]-top)*5/Unit), signed((odds[i]-bulk)*5/Unit), signed(odds[i]*5/Unit),
			mean(i-1, i), mean(i+1, i+2), mean(i-4, i), mean(i+1, i+5), mean(i-16, i), mean(i+1, i+17),
			mean(int(section.first), int(section.end)), peer.mean(), share(peer.sum, whole.sum),
			share(totals[i].sum, whole.sum), wholeSum, wholeMean,
			share(closeness[i], closeness[center]), logarithm(closeness[center]-closeness[i]),
		)
		for k, scope := range &s.scopes {
			if i == 0 || scope[i] != scope[i-1] {
				n := &s.nodes[scope[i]]
				inScope := between(totals, int(n.first), int(n.end))
				scopes[2*k], scopes[2*k+1] = inScope.mean(), share(inScope.sum, whole.sum)
			}
		}
		return append(r, scopes[:]...)
	})
}

// between takes the belief in the blocks before each.
func between(totals []belief, first, end int) belief {
	return belief{totals[end].sum - totals[first].sum, totals[end].text - totals[first].text}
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
func (s *Survey) oddsOfBest(text *[Levels]int64, bytes int32) int32 {
	step := Levels - 1
	for left := int64(min(bytes, s.whole.text/3)) - text[step]; left > 0; left -= text[step] {
		step--
	}
	return oddsAt(step)
}
