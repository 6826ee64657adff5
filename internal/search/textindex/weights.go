package textindex

// The weights were chosen on the sets named "tuning" in inventory/testdata.

// What a match counts for, where one of the very word that was typed counts 1.
const (
	otherFormWeight = 0.85
	synonymWeight   = 0.6
	pieceWeight     = 0.3
	respelledWeight = 0.7
	// borrowedDiscount is what a passage loses if all of it is borrowed.
	borrowedDiscount = 0.7
	// asideWeight is the score for a word that a page has only outside its main content.
	asideWeight = 0.1
)

// The parameters of BM25, k1 and b.
const (
	saturation       = 1.2
	pageSaturation   = 1.5
	passageLengthing = 0.6
	pageLengthing    = 0.6
)

// What a word in each field counts for, where one in a text of the mean length counts 1.
const (
	headingInPassage = 1.0
	contextInPassage = 0.7
	linkInPassage    = 0.5
	titleInPassage   = 0.7

	titleInPage   = 8.0
	headingInPage = 1.0
	linkInPage    = 2.0
	openingInPage = 2.0
)

// The most that other evidence adds to BM25's score, which is below 1.
const (
	nearWeight = 0.4
	pairWeight = 0.2
	// These are for a name that is exactly the search. A link's, or for a page a heading's, gets a share of that.
	namedPassage  = 0.4
	namedPage     = 0.5
	linkAsName    = 0.8
	headingAsName = 0.5
	// These are shares of the other's score.
	pageInPassage = 0.4
	passageInPage = 0.6
)

// These are in words.
const (
	// nearby is the distance within which words count as being together.
	nearby = 15.0
	// opening is how much of a page says what it is about.
	opening = 120.0
)
