package classify

import "github.com/cespare/xxhash/v2"

// topic is the words of a page's title and of its description, as a small filter with a few false matches.
type topic [1 << 12]uint8

const (
	inTitle uint8 = 1 << iota
	inDescription
)

func topicOf(page *Page) *topic {
	const mostWords = 50
	t := new(topic)
	for word := range words(page.Title, mostWords, false) {
		*t.slot(word) |= inTitle
	}
	for word := range words(page.Description, mostWords, false) {
		*t.slot(word) |= inDescription
	}
	return t
}

func (t *topic) slot(word []byte) *uint8 { return &t[xxhash.Sum64(word)%uint64(len(t))] }

// readWords looks up the first words of a block in the vocabulary and in the page's topic.
func (m *measure) readWords(text string, vocabulary Vocabulary, topic *topic) {
	const shortest = 4 // Shorter words are mostly "the" and its like.
	for word := range TextWords(text) {
		m.cue = m.cue.and(vocabulary.cue(word))
		if len(word) >= shortest {
			found := *topic.slot(word)
			m.words++
			m.inTitle += int32(found & inTitle)
			m.inDescription += int32(found & inDescription / inDescription)
		}
	}
}
