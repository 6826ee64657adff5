package classify

// topic is the words of a page's title and of its description, as a small filter with a few false matches.
type topic [topicSlots]uint8

const topicSlots = 1 << 12

const (
	inTitle uint8 = 1 << iota
	inDescription
)

func (t *topic) add(text string, source uint8, l *lexicon) {
	const mostWords = 50
	for w := range words(text, mostWords, false) {
		t[l.textWord(w).topicSlot] |= source
	}
}

// readWords looks up the first words of a block in the vocabulary and in the page's topic.
func (m *wording) readWords(text string, l *lexicon, topic *topic) {
	const longestShort = 1<<(3*8) - 1 // Words of up to three letters are mostly "the" and its like.
	var c cue
	for w := range words(text, mostTextWords, false) {
		known := l.textWord(w)
		if known.isKnown {
			c = c.and(cueOf(known.cue))
		}
		isLong := flag(w.start > longestShort)
		found := topic[known.topicSlot%topicSlots] * isLong
		m.words += isLong
		m.inTitle += found & inTitle
		m.inDescription += found & inDescription / inDescription
	}
	m.cue = c
}
