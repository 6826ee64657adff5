package suggest

import "strings"

// confidence is how far the words of a candidate can be relied on. The zero value is not at all.
type confidence struct {
	// trust is from 0 to 1 for how surely they mean the target.
	trust float64
	// The source must be among the pages most like the target: so many, or this share of them if that is more.
	pages, share float64
}

// confidenceIn weighs the evidence that the words of a candidate mean its target. A title is often clear only in its own
// part of a site, as "Library Functions" is, so the less a name looks like one, the closer the source has to be.
func confidenceIn(c *Candidate) confidence {
	switch n := c.name; {
	case n.ambiguous || 4*n.otherVotes > n.votes:
		return confidence{}
	case n.origin == namedBySubtitle && n.votes < 2, n.origin == namedByAnchor && (n.votes < 2 || n.own < 2 || c.wordAfter):
		return confidence{}
	case n.shape == shapeIdentifier:
		return confidence{trust: 1, pages: 20, share: 0.1}
	case n.shape == shapePhrase:
		return phraseConfidence(c)
	case n.shape == shapeLabel:
		return labelConfidence(c)
	}
	return wordConfidence(c)
}

// isUsuallyLinked reports whether the site's authors link to the page at least so often when they use its name.
func (n *pageName) isUsuallyLinked(share float64) bool {
	return n.linked >= 2 && float64(n.linked) >= share*float64(n.mentions)
}

// isTitleOfUnreachable reports whether the name is several words that are the title of a page with no path from the
// homepage. Nobody links to such a page, so existing links are no guide, and a link that is missed costs most.
func (n *pageName) isTitleOfUnreachable() bool {
	return n.page.Graph.Depth == nil && n.origin == namedByTitle && n.shape == shapePhrase
}

func phraseConfidence(c *Candidate) confidence {
	const (
		// A page of so many words that is about something says its name, and one of the second length says it often.
		longPage, veryLongPage = 200, 1000
		// A phrase of so many words is not met by chance.
		longName = 5
		// A phrase that so many times more pages use than link or define it is only the site's vocabulary.
		everyday = 5
	)
	n := c.name
	switch {
	case n.origin == namedByTitle && (n.isUsuallyLinked(0.5) && n.own >= 2 || len(strings.Fields(n.text)) >= longName):
		return confidence{trust: 1, pages: 20, share: 0.1}
	case n.isTitleOfUnreachable():
	case n.own == 0 && (c.Target.WordCount >= longPage || n.mentions > everyday), n.mentions > everyday*(n.own+n.linked+1):
		return confidence{}
	case n.own < 3 && c.Target.WordCount >= veryLongPage && n.mentions > 3 && (c.wordAfter || c.wordBefore):
		return confidence{} // "floating point exception handling" is not about the page "Exception Handling".
	}
	return confidence{trust: 0.5 + 0.1*float64(min(n.own, 5)-int(n.origin)), pages: 10, share: 0.025}
}

// labelConfidence is for a name that may as well be an ordinary word or acronym: "the mailbox module" is the page,
// and "the mailbox" is not.
func labelConfidence(c *Candidate) confidence {
	switch n := c.name; {
	case c.introduced && (n.linked > 0 || n.mentions <= max(3, n.own)):
		return confidence{trust: 1, pages: 20, share: 0.1}
	case c.wordAfter:
		return confidence{}
	case n.isUsuallyLinked(0.75) && n.own >= 2, hasCapital(n.text) && (n.isUsuallyLinked(0.33) || n.own >= max(3, n.mentions)):
		return confidence{trust: 0.8, pages: 20, share: 0.1}
	}
	return confidence{}
}

func wordConfidence(c *Candidate) confidence {
	switch n := c.name; {
	case n.origin != namedByTitle:
		return confidence{}
	case c.proper && n.own >= 1, !c.wordAfter && n.own >= 2 && n.isUsuallyLinked(0.5):
		return confidence{trust: 0.7, pages: 10, share: 0.05}
	case !c.wordAfter && n.own >= max(3, n.mentions):
		return confidence{trust: 0.5, pages: 4, share: 0.005}
	}
	return confidence{}
}
