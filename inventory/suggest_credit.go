package inventory

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
)

// nameCredit is how far the words of a lead can be relied on. The zero value is not at all.
type nameCredit struct {
	// trust is from 0 to 1 for how surely they mean the target.
	trust float64
	// The source must be among the pages most like the target: so many, or this share of them if that is more.
	pages, share float64
}

// creditOf weighs the evidence that the words of a lead mean its target. A title is often clear only in its own
// part of a site, as "Library Functions" is, so the less a name looks like one, the closer the source has to be.
func creditOf(lead *linkLead, target *model.Row) nameCredit {
	switch n := lead.name; {
	case n.disputed || 4*n.strays > n.votes:
		return nameCredit{}
	case n.origin == namedByGloss && n.votes < 2, n.origin == namedByAnchor && (n.votes < 2 || n.own < 2 || lead.crowded):
		return nameCredit{}
	case n.shape == shapeCoined:
		return nameCredit{trust: 1, pages: 20, share: 0.1}
	case n.shape == shapePhrase:
		return phraseCredit(lead, target)
	case n.shape == shapeLabel:
		return labelCredit(lead)
	}
	return wordCredit(lead)
}

// isCustomary reports whether the site's authors link to the page at least so often when they use its name.
func (n *pageName) isCustomary(share float64) bool {
	return n.linked >= 2 && float64(n.linked) >= share*float64(n.mentions)
}

// isTitleOfStranded reports whether the name is several words that are the title of a page with no path from the
// homepage. Nobody links such a page, so custom says nothing of it, and a link that is missed costs most.
func (n *pageName) isTitleOfStranded(target *model.Row) bool {
	return target.Graph.Depth == nil && n.origin == namedByTitle && n.shape == shapePhrase
}

func phraseCredit(lead *linkLead, target *model.Row) nameCredit {
	const (
		// A page of so many words that is about something says its name, and one of the second length says it often.
		longPage, veryLongPage = 200, 1000
		// A phrase of so many words is not met by chance.
		longName = 5
		// A phrase that so many more pages use than make anything of it is just the site's language.
		everyday = 5
	)
	n := lead.name
	switch {
	case n.origin == namedByTitle && (n.isCustomary(0.5) && n.own >= 2 || len(strings.Fields(n.text)) >= longName):
		return nameCredit{trust: 1, pages: 20, share: 0.1}
	case n.isTitleOfStranded(target):
	case n.own == 0 && (target.WordCount >= longPage || n.mentions > everyday), n.mentions > everyday*(n.own+n.linked+1):
		return nameCredit{}
	case n.own < 3 && target.WordCount >= veryLongPage && n.mentions > 3 && (lead.crowded || lead.qualified):
		return nameCredit{} // "floating point exception handling" is not about the page "Exception Handling".
	}
	return nameCredit{trust: 0.5 + 0.1*float64(min(n.own, 5)-int(n.origin)), pages: 10, share: 0.025}
}

// labelCredit is for a name that may as well be an ordinary word or acronym: "the mailbox module" is the page,
// and "the mailbox" is not.
func labelCredit(lead *linkLead) nameCredit {
	switch n := lead.name; {
	case lead.introduced && (n.linked > 0 || n.mentions <= max(3, n.own)):
		return nameCredit{trust: 1, pages: 20, share: 0.1}
	case lead.crowded:
		return nameCredit{}
	case n.isCustomary(0.75) && n.own >= 2, hasCapital(n.text) && (n.isCustomary(0.33) || n.own >= max(3, n.mentions)):
		return nameCredit{trust: 0.8, pages: 20, share: 0.1}
	}
	return nameCredit{}
}

func wordCredit(lead *linkLead) nameCredit {
	switch n := lead.name; {
	case n.origin != namedByTitle:
		return nameCredit{}
	case lead.proper && n.own >= 1, !lead.crowded && n.own >= 2 && n.isCustomary(0.5):
		return nameCredit{trust: 0.7, pages: 10, share: 0.05}
	case !lead.crowded && n.own >= max(3, n.mentions):
		return nameCredit{trust: 0.5, pages: 4, share: 0.005}
	}
	return nameCredit{}
}
