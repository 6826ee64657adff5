package classify

// Vocabulary says which way words point: above zero to main content, and below it away, by at most [MaxCue].
type Vocabulary map[string]int8

// MaxCue is the strongest that a word can point.
const MaxCue = 31

// cue sums up the known words of something.
type cue struct{ least, most, sum, known int16 }

func cueOf(value int8) cue { return cue{int16(value), int16(value), int16(value), 1} }

// compoundCue splits an unknown word into two that are known, if it can, such as "navheader".
func (v Vocabulary) compoundCue(word []byte) cue {
	const shortest = 3
	found := v.cue(word)
	for at := shortest; found.known == 0 && at <= len(word)-shortest; at++ {
		if first := v.cue(word[:at]); first.known > 0 && v.cue(word[at:]).known > 0 {
			found = first.and(v.cue(word[at:]))
		}
	}
	return found
}

func (v Vocabulary) cue(word []byte) cue {
	value, ok := v[string(word)]
	if !ok {
		return cue{}
	}
	return cueOf(value)
}

func (c cue) and(other cue) cue {
	const mostKnown = 500 // which keeps the sum in range
	switch {
	case c.known == 0:
		return other
	case other.known == 0:
		return c
	case c.known+other.known > mostKnown:
		other.sum, other.known = 0, 0
	}
	return cue{min(c.least, other.least), max(c.most, other.most), c.sum + other.sum, c.known + other.known}
}

func (c cue) mean() int16 { return c.sum / max(c.known, 1) }
