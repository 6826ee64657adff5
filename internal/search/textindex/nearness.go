package textindex

import "slices"

// sighting is an occurrence of one of a search's clues.
type sighting struct {
	occurrence
	clue int
}

// nearness returns what a passage gains from having several clues close together, and in a text that says more than just those.
func (e *evidence) nearness(passage int) float64 {
	body := int(e.index.passages[passage].body)
	if len(e.clues) < 2 || body < 0 {
		return 0
	}
	const short = 40 // words
	seen, substance := e.sightings(body), saturated(float64(e.index.lengthOf(body)), short)
	return nearWeight*e.together(seen) + pairWeight*e.inPairs(seen) + substanceWeight*substance
}

func (e *evidence) sightings(run int) (seen []sighting) {
	start, end := e.index.runs[run].start, e.index.runs[run+1].start
	for i, c := range e.clues {
		for _, o := range between(c.found, start, end) {
			seen = append(seen, sighting{o, i})
		}
		for _, o := range between(c.synonyms, start, end) {
			seen = append(seen, sighting{occurrence{o.position, o.weight * synonymWeight}, i})
		}
	}
	slices.SortStableFunc(seen, func(a, b sighting) int { return a.position - b.position })
	return seen
}

// together returns the greatest share of the search that lies within a few words.
func (e *evidence) together(seen []sighting) (best float64) {
	weights := make([]float64, len(e.clues))
	for i, first := range seen {
		clear(weights)
		share := 0.0
		for _, s := range seen[i:] {
			if s.position-first.position >= nearby {
				break
			}
			share += e.worths[s.clue] * max(s.weight-weights[s.clue], 0)
			weights[s.clue] = max(weights[s.clue], s.weight)
		}
		best = max(best, share)
	}
	return best
}

// inPairs returns the share of the search that is in pairs of clues which follow each other here as they do there.
func (e *evidence) inPairs(seen []sighting) (share float64) {
	const gap = 2 // words such as "of the"
	paired := make([]float64, len(e.clues))
	for i, first := range seen {
		reach := first.position + len(e.clues[first.clue].pattern)
		for _, s := range seen[i+1:] {
			if s.position > reach+gap {
				break
			}
			if s.position >= reach && s.clue == e.clues[first.clue].next {
				weight := min(first.weight, s.weight)
				paired[first.clue], paired[s.clue] = max(paired[first.clue], weight), max(paired[s.clue], weight)
			}
		}
	}
	for clue, weight := range paired {
		share += weight * e.worths[clue]
	}
	return share
}
